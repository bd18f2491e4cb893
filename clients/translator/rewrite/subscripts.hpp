// The generated names, and the arithmetic that finds an element in the copy.
#pragma once

#include "clients/translator/checks/array.hpp"
#include "clients/translator/syntax/edits.hpp"

namespace crosstune::translator {

/// Variables that the code before the block declares. Dimensions count from 0.
struct Names {
    const Array& array;

    /// Of a section; empty where the directive starts it at 0.
    [[nodiscard]] std::string start(std::size_t dimension) const;
    [[nodiscard]] std::string length(std::size_t dimension) const;
    /// Of a dimension that the rule orders. Only `redim` makes these differ from the sections.
    [[nodiscard]] std::string extent(std::size_t dimension) const;
    [[nodiscard]] std::string stride(std::size_t dimension) const;
    /// An index of the original, from one that counts from the section's start.
    [[nodiscard]] std::string from_start(std::size_t dimension, const std::string& index) const;
    /// The bytes from one index of the original to the next.
    [[nodiscard]] std::string step(std::size_t dimension) const;
    /// The addresses of the original's rows that the section lies in.
    [[nodiscard]] std::string begin() const { return array.copy + "_begin"; }
    [[nodiscard]] std::string end() const { return array.copy + "_end"; }
    /// Whether the device, if there is one, shares the host's memory.
    [[nodiscard]] std::string shared() const { return array.copy + "_shared"; }
    /// Those that rewritten subscripts may use.
    [[nodiscard]] std::vector<std::string> scalars() const;
};

/// `a[0][0]`
std::string first_of(const Array& array, std::size_t subscripts);

/// An expression for the extent that the array's type gives a dimension.
std::string declared_extent(const Array& array, std::size_t dimension);

/// For `redim`: the offset in the copy of an index that counts from the section's start.
std::string flat_offset(const Array& array, const std::string& index);

/// The initialiser of a stride. It folds to a constant wherever the extents allow.
std::string stride_value(const Array& array, std::size_t dimension);

/// The function that splits a flat subscript for `redim-transpose`, or nothing if none is needed.
std::string splitting_function(const Array& array);

/// Changes only names, brackets and dots, so each subscript stays in place and is evaluated once.
void rewrite_accesses(const File& file, const Array& array, bool check_bounds, Edits& edits);

} // namespace crosstune::translator
