// Whether the other memory that a block uses is apart from an array's section. aliases.hpp refuses
// the names that the file shows to be the array; this deals with all that may be.
#pragma once

#include "clients/translator/checks/aliases.hpp"
#include "clients/translator/checks/touches.hpp"
#include "clients/translator/syntax/constructs.hpp"

namespace crosstune::translator {

/// What the arrays of one directive share.
struct Surroundings {
    Values& values;
    Origins& origins;
    const std::vector<Touch>& touches;
    const std::vector<Construct>& constructs;
    /// Whether a test on entry may fail for a program that is right, as the block can run instead.
    bool on_entry = true;
};

/// Adds to the array a requirement that each touch is apart from it, or else a redirection of it.
/// Where there can be neither, the requirement is one that never holds.
void check_overlaps(const Surroundings& around, const Aliasing& aliasing,
                    const std::vector<Array>& transformed, Array& array);

} // namespace crosstune::translator
