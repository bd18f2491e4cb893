#include "agent/arrays/interleaving.hpp"

#include "agent/arrays/element.hpp"

#include <cstring>

namespace crosstune::arrays {
namespace {

/// The steps are in bytes, since a packed struct's fields need not be aligned.
void copy_strided(ElementType type, std::int64_t count, const std::byte* from,
                  std::int64_t from_step, std::byte* to, std::int64_t to_step) {
    with_element_type(type, [&]<class T>(T) {
        for (std::int64_t i = 0; i < count; ++i) {
            std::memcpy(to + i * to_step, from + i * from_step, sizeof(T));
        }
    });
}

} // namespace

InterleavedField::InterleavedField(const Kernel& kernel, std::size_t position, std::int64_t count)
    : field_(kernel.arguments[position]), position_(position), count_(count),
      stride_(kernel.arguments[field_.field->owner].record->bytes) {}

void InterleavedField::extract(const std::byte* structs, std::byte* values) const {
    copy_strided(field_.type, count_, structs + field_.field->offset, stride_, values,
                 element_bytes(field_.type));
}

void InterleavedField::insert(const std::byte* values, std::byte* structs) const {
    copy_strided(field_.type, count_, values, element_bytes(field_.type),
                 structs + field_.field->offset, stride_);
}

void InterleavedField::poison(std::byte* structs) const {
    with_element_type(field_.type, [&]<class T>(T) {
        const T value = marker<T>(position_, false);
        copy_strided(field_.type, count_, reinterpret_cast<const std::byte*>(&value), 0,
                     structs + field_.field->offset, stride_);
    });
}

} // namespace crosstune::arrays
