#include "agent/backends/runner.hpp"

#include "tuner/kernel/element_values.hpp"

#include <cstring>

namespace crosstune::backends {

std::string scalar_bytes(ElementType type, const Value& value) {
    return with_element_type(type, [&]<class T>(T) {
        using Held = std::conditional_t<Floating<T>, double, std::int64_t>;
        return launch_value(static_cast<T>(std::get<Held>(value))).bytes;
    });
}

std::string argument_bytes(const Kernel& kernel, const Instance& instance, std::size_t position,
                           const ArrayBytes& of_array) {
    const Argument& argument = kernel.arguments[position];
    if (!argument.value) {
        return of_array(position);
    }
    if (!argument.record) {
        return scalar_bytes(argument.type, instance.arguments[position].scalar);
    }
    std::string whole(argument.record->bytes, '\0');
    for (std::size_t i = position + 1; i < kernel.arguments.size() && kernel.arguments[i].field;
         ++i) {
        if (const FieldPlace& place = *kernel.arguments[i].field; place.owner == position) {
            const std::string part = argument_bytes(kernel, instance, i, of_array);
            whole.replace(place.offset, part.size(), part);
        }
    }
    return whole;
}

void ArgumentList::add(const std::string& bytes) {
    void* copy = copies_.emplace_back(bytes.size() / sizeof(Block) + 1).data();
    addresses_.push_back(std::memcpy(copy, bytes.data(), bytes.size()));
}

} // namespace crosstune::backends
