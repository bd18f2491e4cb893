// While the block runs, the original array is out of date, so nothing else may reach it.
#pragma once

#include "clients/translator/checks/array.hpp"
#include "clients/translator/flow/flows.hpp"
#include "clients/translator/flow/origins.hpp"

namespace crosstune::translator {

/// A variable that only the running program can tell apart from the array.
struct Neighbour {
    std::string name;
    /// Else it is an array or a reference, whose size is known.
    bool is_pointer = true;
};

struct Aliasing {
    std::vector<Neighbour> neighbours;
    /// Whether code outside the function, and so another thread, may hold the array.
    bool is_exposed = false;
    /// Whether its address may be where the file does not show it.
    bool is_obscured = false;
    /// Whether such code may have been given this very pointer, which `restrict` allows.
    bool is_handed_out = false;
    /// The variables and members that the file shows may share its memory.
    Entities related;
};

/// Throws InputError if the block, or a function that it calls, may use the array by another name.
Aliasing check_aliases(const File& file, const Flows& flows, const Block& block, const Array& array,
                       const Origin& origin);

} // namespace crosstune::translator
