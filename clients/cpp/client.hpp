#pragma once

#include "clients/cpp/answer.hpp"
#include "clients/cpp/settings_sources.hpp"

#include <atomic>
#include <set>
#include <span>

namespace crosstune::client {

/// A look-up as the application made it.
struct Call {
    enum class Kind : std::uint8_t { whole, for_launch, among_variants };

    Kind kind = Kind::whole;
    const char* kernel = "";
    /// Empty for the one that this process runs on.
    const char* platform = "";
    /// Set for `among_variants`. It is told from others by its address.
    const char* settings_file = nullptr;
    std::span<const crosstune_size> sizes;
};

/// Rises whenever the same call could get another answer.
inline std::atomic<std::uint64_t> generation = 0;

struct Reply {
    const Answer* answer = nullptr;
    /// It holds for as long as this is the `generation`.
    std::uint64_t generation = 0;
};

/// The process's one client. It is never destroyed, since exit handlers may still look up.
class Client {
public:
    static Client& instance();

    Reply reply(const Call& call);
    /// Starts the refresh that the call would.
    void prepare(const Call& call);
    bool wait(std::chrono::duration<double> limit);
    /// Throws InputError.
    void configure(const std::string& option, const std::string& value);
    void set_compiler(const std::string& family, int major);

private:
    Client();
    const node::Config& config();
    Refresher& refresher();
    const std::shared_ptr<SettingsSources>& sources_for(const Call& call);
    void keep_fresh(const std::shared_ptr<SettingsSources>& sources);
    void note_miss(const SettingsSources& sources, const Problem& sizes,
                   const SettingsSources::Found& found);
    void finish();
    void after_fork();

    std::mutex mutex_;
    std::optional<node::Config> config_;
    std::optional<SettingsIndexes> shipped_;
    node::ThisPlatform here_;
    std::map<std::string, std::shared_ptr<SettingsSources>, std::less<>> by_reference_;
    std::map<const char*, std::shared_ptr<SettingsSources>> by_header_;
    /// The first header that was used for each kernel.
    std::map<std::string, std::shared_ptr<SettingsSources>, std::less<>> header_by_name_;
    std::shared_ptr<Refresher> refresher_;
    /// Closed, but perhaps not yet ended.
    std::vector<std::shared_ptr<Refresher>> retired_;
    std::set<const SettingsSources*> watched_;
    std::set<std::string> missed_;
    AnswerPool answers_;
};

} // namespace crosstune::client
