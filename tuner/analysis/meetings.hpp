// Which settings must still run beside a platform's best, for the matrix to be whole.
#pragma once

#include "tuner/statistics/platform_results.hpp"

#include <span>

namespace crosstune::analysis {

/// What one platform's rounds mean for cross-application. It is small, so that a server can keep
/// those of every platform while it works on a problem.
class Meetings {
public:
    explicit Meetings(const statistics::PlatformResults& results);

    [[nodiscard]] std::optional<Settings> best() const;
    /// Whether they have failed here, or have run beside the best.
    [[nodiscard]] bool has_met(const Settings& settings) const;
    /// Up to `most` of the other platforms' bests and near-ties that have not, as they run on
    /// `platform`, which is this one. Give it the same kernel and problem each time.
    std::vector<Settings> unpaired(const Kernel& kernel, const Problem& problem,
                                   const Platform& platform, std::span<Meetings* const> all,
                                   std::size_t most = SIZE_MAX);

private:
    /// What a platform asks the others to run.
    struct Offer {
        std::string text;
        std::size_t hash = 0;
    };

    Backend backend_;
    /// The best first, and then its near-ties.
    std::vector<Offer> offers_;
    /// Hashes, in order: of the settings that it has met, and of offers that come to such settings
    /// here or cannot run.
    std::vector<std::size_t> met_;
    std::vector<std::size_t> settled_;
};

} // namespace crosstune::analysis
