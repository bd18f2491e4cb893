// Moves one field between an array of structs and a dense array of its own.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::arrays {

class InterleavedField {
public:
    /// `position` is the field's among the arguments, and `count` that of the structs.
    InterleavedField(const Kernel& kernel, std::size_t position, std::int64_t count);

    void extract(const std::byte* structs, std::byte* values) const;
    void insert(const std::byte* values, std::byte* structs) const;
    void poison(std::byte* structs) const;

private:
    const Argument& field_;
    std::size_t position_;
    std::int64_t count_;
    std::int64_t stride_;
};

} // namespace crosstune::arrays
