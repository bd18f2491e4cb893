// How large a space is, and what each constraint does to it.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::manifest {

struct PointCount {
    double points = 0;
    /// If not, it is an estimate.
    bool exact = true;
};

struct SpaceSize {
    PointCount cartesian{1};
    PointCount valid;
    /// After each constraint and those before it.
    std::vector<PointCount> left;
    /// The processor time that it took to build the whole space.
    double build_s = 0;

    /// By this constraint, of what those before it leave.
    [[nodiscard]] PointCount removed(std::size_t constraint) const;
};

/// An empty space is a result. Throws InputError where a constraint cannot be evaluated.
SpaceSize count_space(const Kernel& kernel, const Problem& problem);

std::string space_size_json(const Kernel& kernel, const SpaceSize& size);

/// A kernel.json, of which `parameters` and `constraints` are enough, or a T1 file. Only what
/// decides the space is read. Throws InputError, naming `origin`.
Kernel parse_space(std::string_view text, const std::string& origin,
                   std::vector<std::string>& warnings);

} // namespace crosstune::manifest
