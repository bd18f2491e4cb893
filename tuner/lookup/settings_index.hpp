#pragma once

#include "tuner/lookup/backend_space.hpp"
#include "tuner/lookup/nearness.hpp"
#include "tuner/lookup/portable_order.hpp"

#include <mutex>
#include <set>

namespace crosstune::lookup {

/// What trials and ranges add to a file's outcomes.
struct Estimates {
    std::map<std::string, LossEstimate> losses;
    std::vector<std::string> trusted;
    std::vector<RangeReport> ranges;
};

/// A settings file that has been checked, and can be asked. Any number of threads may use its
/// const members together.
class SettingsIndex {
public:
    /// Throws InputError, naming the key.
    explicit SettingsIndex(SettingsFile file);

    [[nodiscard]] const SettingsFile& file() const { return file_; }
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
    /// The names of the platforms that have a best for some problem, in order.
    [[nodiscard]] const std::vector<std::string>& tuned() const { return tuned_; }
    /// Of the latest change or result; empty if none has a date.
    [[nodiscard]] const std::string& measured_until() const { return measured_until_; }

    /// `reference` is NAME, or NAME@HASH with the start of a hash.
    [[nodiscard]] bool is_of(const std::string& reference) const;
    /// `given` over the default problem. Throws InputError for a size that the kernel lacks.
    [[nodiscard]] Problem whole_problem(const Problem& given) const;
    /// The settings that an application is compiled with, if they were measured on this back end.
    [[nodiscard]] Settings compiled_part(Backend backend, const Settings& settings) const;

    /// See `SettingsFile::wrong`. An empty name asks only about those that are wrong everywhere.
    [[nodiscard]] bool is_wrong(const std::string& platform, const Settings& settings) const;
    /// Of one of the file's problems.
    [[nodiscard]] std::shared_ptr<const PortableOrder> portable(const ProblemOutcomes& problem,
                                                                const std::string& without) const;

    // A server keeps its index up to date with the rest, which check nothing.

    /// Rises when the spaces, the platforms or `tuned` change.
    [[nodiscard]] std::uint64_t outline_number() const { return outline_number_; }
    /// Takes the default problem, the spaces and the platforms.
    void set_outline(SettingsFile outline);
    /// Returns its position.
    std::size_t add_settings(Settings settings);
    void add_problems(const std::vector<Problem>& problems);
    /// One with no settings removes the platform's.
    void set_outcome(std::size_t problem, Outcome outcome);
    void set_wrong(const std::string& platform, std::size_t settings, bool is_wrong);
    void set_estimates(Estimates estimates);

private:
    struct Tried {
        std::int64_t outcomes = 0;
        std::int64_t bests = 0;
    };

    void read_outline();
    void check(const Outcome& outcome, std::size_t problem) const;
    /// `change` is 1 or -1.
    void count(const Outcome& outcome, int change);

    SettingsFile file_;
    std::vector<BackendSpace> spaces_;
    std::map<std::string, std::size_t> platforms_;
    ProblemMap problem_map_;
    std::map<std::string, Tried> tried_;
    std::vector<std::string> tuned_;
    std::uint64_t outline_number_ = 0;
    std::map<std::string, std::set<Settings>> wrong_;
    mutable std::mutex portable_mutex_;
    /// By problem, over all its platforms. Each is made when it is first asked for.
    mutable std::vector<std::shared_ptr<const PortableOrder>> portable_;
    std::string measured_until_;
};

/// `origin` starts each message. Throws InputError.
std::shared_ptr<const SettingsIndex> read_settings_index(std::string_view text,
                                                         const std::string& origin);

/// Null if the platform has none. The problem must be an index's.
const Outcome* outcome_on(const std::string& platform, const ProblemOutcomes& problem);

/// Whether some settings work there.
inline bool has_best(const Outcome& outcome) {
    return !outcome.efficiency.empty() && outcome.efficiency.front() > 0;
}

/// The seconds since an outcome's `measured_at`; nothing if it is no such text.
std::optional<double> age_s(const std::string& measured_at);

} // namespace crosstune::lookup
