// The generated names, and the arithmetic that finds an element in the copy.
#pragma once

#include "clients/transform/array.hpp"
#include "clients/transform/edits.hpp"

namespace crosstune::transform {

/// Variables that the code before the block declares. Dimensions count from 0.
struct Names {
    const Array& array;

    /// Of a section; empty where the directive starts it at 0.
    [[nodiscard]] std::string start(std::size_t dimension) const;
    [[nodiscard]] std::string length(std::size_t dimension) const;
    /// Of a dimension that the rule orders. Only `redim` makes these differ from the sections.
    [[nodiscard]] std::string extent(std::size_t dimension) const;
    [[nodiscard]] std::string stride(std::size_t dimension) const;
    /// Those that rewritten subscripts may use.
    [[nodiscard]] std::vector<std::string> scalars() const;
};

/// The initialiser of a stride. It folds to a constant wherever the extents allow.
std::string stride_value(const Array& array, std::size_t dimension);

/// The function that splits a flat subscript for `redim-transpose`, or nothing if none is needed.
std::string splitting_function(const Array& array);

/// Changes only names, brackets and dots, so each subscript stays in place and is evaluated once.
void rewrite_accesses(const Array& array, bool check_bounds, Edits& edits);

} // namespace crosstune::transform
