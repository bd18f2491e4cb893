#include "agent/backends/runner.hpp"

namespace crosstune::backends {

std::string scalar_bytes(ElementType type, const Value& value) {
    return with_element_type(type, [&]<class T>(T) {
        using Held = std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t>;
        return launch_value(static_cast<T>(std::get<Held>(value))).bytes;
    });
}

} // namespace crosstune::backends
