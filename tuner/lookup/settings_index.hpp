#pragma once

#include "tuner/lookup/backend_space.hpp"
#include "tuner/lookup/nearness.hpp"

namespace crosstune::lookup {

/// A settings file that has been checked, and can be asked. Safe to share between threads.
class SettingsIndex {
public:
    /// Throws InputError, naming the key.
    explicit SettingsIndex(SettingsFile file);

    [[nodiscard]] const SettingsFile& file() const { return file_; }
    [[nodiscard]] SettingsFile release_file() && { return std::move(file_); }
    /// Of the file's problems.
    [[nodiscard]] const ProblemMap& problem_map() const { return problem_map_; }
    /// Whether any problem has an outcome for it.
    [[nodiscard]] bool was_tried(const std::string& platform) const {
        return tried_.contains(platform);
    }
    [[nodiscard]] const std::vector<BackendSpace>& spaces() const { return spaces_; }
    /// The first space where the kernel has none for the back end; null for imported results.
    [[nodiscard]] const BackendSpace* space_on(Backend backend) const;
    /// By the name that an outcome has.
    [[nodiscard]] const PlatformDescription& platform(const std::string& name) const;
    /// The names of the platforms that have a best for some problem.
    [[nodiscard]] const std::vector<std::string>& tuned() const { return tuned_; }
    /// Of the latest change or result; empty if none has a date.
    [[nodiscard]] const std::string& measured_until() const { return measured_until_; }

    /// `reference` is NAME, or NAME@HASH with the start of a hash.
    [[nodiscard]] bool is_of(const std::string& reference) const;
    /// `given` over the default problem. Throws InputError for a size that the kernel lacks.
    [[nodiscard]] Problem whole_problem(const Problem& given) const;
    /// The settings that an application is compiled with, if they were measured on this back end.
    [[nodiscard]] Settings compiled_part(Backend backend, const Settings& settings) const;

private:
    void adopt(const Outcome& outcome, std::size_t problem);

    SettingsFile file_;
    std::vector<BackendSpace> spaces_;
    std::map<std::string, std::size_t> platforms_;
    ProblemMap problem_map_;
    /// Each with whether it is among `tuned_`.
    std::map<std::string, bool> tried_;
    std::vector<std::string> tuned_;
    std::string measured_until_;
};

/// `origin` starts each message. Throws InputError.
std::shared_ptr<const SettingsIndex> read_settings_index(std::string_view text,
                                                         const std::string& origin);

/// Whether some settings work there.
inline bool has_best(const Outcome& outcome) {
    return !outcome.efficiency.empty() && outcome.efficiency.front() > 0;
}

/// The seconds since an outcome's `measured_at`; nothing if it is no such text.
std::optional<double> age_s(const std::string& measured_at);

} // namespace crosstune::lookup
