#pragma once

#include "clients/cpp/index_answers.hpp"
#include "clients/cpp/refresher.hpp"
#include "clients/node/this_platform.hpp"

namespace crosstune::client {

using SettingsIndexes = std::vector<std::shared_ptr<const lookup::SettingsIndex>>;

/// All that a process has of one kernel's settings: the server's, shipped files, and a header's.
class SettingsSources {
public:
    /// `reference` is NAME or NAME@HASH. Of `shipped`, it keeps those that are of that kernel.
    SettingsSources(std::string reference, const SettingsIndexes& shipped);
    /// For the version and the variants of a header.
    SettingsSources(const std::shared_ptr<const lookup::SettingsIndex>& compiled,
                    const SettingsIndexes& shipped);

    [[nodiscard]] const std::string& reference() const { return reference_; }
    /// What to ask the server for.
    [[nodiscard]] std::string target() const;
    /// Returns whether a look-up could now give something else.
    bool take(const Update& update);

    /// What a look-up is made with. All of it may change only with the `generation`.
    struct Context {
        node::ThisPlatform& here;
        const node::Config& config;
        AnswerPool& pool;
    };

    struct Found {
        const Answer* answer = nullptr;
        /// It lasts until the next call.
        const PlatformDescription* platform = nullptr;
    };

    /// `platform` is empty for the config's. `for_launch`: the caller can apply only launch
    /// settings. Without a header, its kernel is then taken to be compiled with the defaults.
    Found look_up(const Problem& sizes, std::string_view platform, bool for_launch,
                  const Context& context);

private:
    /// Which variants an answer may have.
    struct Among {
        enum class Kind : std::uint8_t { header, defaults, given, one } kind = Kind::header;
        /// For `one`, its position.
        std::int64_t variant = 0;

        auto operator<=>(const Among&) const = default;
    };

    IndexAnswers& answers_of(const std::shared_ptr<const lookup::SettingsIndex>& index,
                             std::string_view platform, Among among, const Context& context);
    /// The one with the latest results first, and of equals the server's. All are of one version.
    [[nodiscard]] SettingsIndexes sources() const;
    Found nothing(std::string_view platform, const Context& context);

    std::string reference_;
    std::optional<std::vector<Settings>> variants_;
    std::shared_ptr<const lookup::SettingsIndex> fetched_;
    SettingsIndexes local_;
    /// The sources as they were at the first look-up, which go on choosing the variants.
    SettingsIndexes choosing_;
    /// The positions of the variants that `choose` has given the application.
    std::vector<std::int64_t> given_;
    std::string fault_;

    /// The rest is made anew for each `generation`.
    std::optional<std::uint64_t> generation_;
    SettingsIndexes current_;
    std::map<std::tuple<const lookup::SettingsIndex*, Among, std::string>, IndexAnswers,
             std::less<>>
        answers_;
    const Answer* no_answer_ = nullptr;
    std::map<std::string, PlatformDescription, std::less<>> unanswered_;
};

/// Remarks on those that cannot be read, and leaves them out.
SettingsIndexes read_shipped(const node::Config& config);

} // namespace crosstune::client
