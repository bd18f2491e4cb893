#pragma once

#include "tuner/space.hpp"

namespace crosstune {

/// Proposes points of a space. Given the same seed and the same results it proposes the same
/// points, which is how a sweep resumes: stored results are told as if they were new.
class Strategy {
public:
    Strategy() = default;
    Strategy(const Strategy&) = delete;
    Strategy& operator=(const Strategy&) = delete;
    virtual ~Strategy() = default;

    /// A point not proposed before, or nothing once there are none. It may be asked several times
    /// before it is told, so that compiles overlap.
    virtual std::optional<Settings> ask() = 0;

    /// No time means that the variant failed.
    virtual void tell(const Settings& /*settings*/, std::optional<double> /*time_ns*/) {}
};

/// The space must outlive the strategy.
std::unique_ptr<Strategy> make_exhaustive(const Space& space);
std::unique_ptr<Strategy> make_random(const Space& space, std::uint64_t seed);

} // namespace crosstune
