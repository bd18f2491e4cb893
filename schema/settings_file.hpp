// All that a look-up needs to know of one kernel version. Applications ship this as a file, so it
// is a stored format: a key may be added, and any other change raises `settings_format`.
#pragma once

#include "schema/platform.hpp"
#include "schema/sweep.hpp"

namespace crosstune::inline schema {

inline constexpr int settings_format = 1;

/// A platform as far as it is known. What is not known is empty or 0.
struct PlatformDescription {
    std::string name;
    Backend backend = Backend::unknown;
    std::string device;
    std::string compiler;
    int compiler_major = 0;
    int cores = 0;
    /// A config file named it, so it may differ from its node in ways that no program can see.
    bool labelled = false;
    std::vector<std::string> aliases;
};

struct ParameterDescription {
    std::string name;
    std::vector<Value> values;
    Value preferred;
    bool is_macro = true;
    /// The portable library applies it with no recompile.
    bool at_launch = false;
    /// If not, settings may leave it out.
    bool is_used = true;
};

/// How much of something that devices limit a launch takes.
struct Need {
    /// `threads`, `block_x` to `block_z`, `grid_x` to `grid_z`, or `shared_bytes`.
    std::string resource;
    /// Of the sizes, the parameters and `step`.
    std::string amount;
    std::string steps = "1";
};

/// The kernel's space on some back ends.
struct SpaceDescription {
    std::vector<Backend> backends;
    std::vector<ParameterDescription> parameters;
    std::vector<std::string> constraints;
    Settings stated_default;
    std::vector<Need> needs;
};

/// How some of the file's settings did on one platform and problem.
struct Outcome {
    std::string platform;
    std::optional<std::string> measured_at;
    /// Positions in `SettingsFile::settings`, the best first.
    std::vector<std::size_t> ranked;
    /// For each of them, a share of the platform's best; 0 if it fails there.
    std::vector<double> efficiency;
};

struct ProblemOutcomes {
    Problem problem;
    std::vector<Outcome> outcomes;
};

/// What a step lost, as a share of the best, when the results that it stands in for were left out.
struct LossEstimate {
    double mean = 0;
    double worst = 0;
    std::int64_t trials = 0;
};

struct SettingsFile {
    /// The format's number, under a key that tells the file from other JSON.
    int crosstune_settings = settings_format;
    std::string kernel;
    std::string version;
    /// When the version was last submitted or measured. Of two files, the later one holds.
    std::string changed_at;
    /// The default one.
    Problem problem;
    /// The spaces, under the key that stored files have for them. None for imported results.
    std::vector<SpaceDescription> forms;
    /// If set, the file has only settings whose compile-time part is one of these.
    std::optional<std::vector<Settings>> variants;
    std::vector<PlatformDescription> platforms;
    std::vector<Settings> settings;
    std::vector<ProblemOutcomes> problems;
    /// Positions in `settings` of those that no fall-back may give, since some sizes break them:
    /// those that on some problem were wrong and nowhere right, and by platform, those that were
    /// wrong or crashed there on any problem.
    std::vector<std::size_t> wrong;
    std::map<std::string, std::vector<std::size_t>> wrong_on;
    /// By step; that of a similar platform by similarity.
    std::map<std::string, LossEstimate> losses;
    /// The similarities with which a similar platform did better than the portable settings.
    std::vector<std::string> trusted;
    /// What sizes that were not measured get, where a range was swept.
    std::vector<RangeReport> ranges;
};

/// Throws InputError for another kind of file, and for a newer format.
SettingsFile parse_settings_file(std::string_view text);

} // namespace crosstune::inline schema
