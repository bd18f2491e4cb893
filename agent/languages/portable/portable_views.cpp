#include "agent/languages/portable/portable_views.hpp"

#include "agent/languages/spelling.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"

#include <crosstune/addressing.hpp>
#include <fmt/format.h>

#include <map>
#include <set>

namespace crosstune::languages {
namespace {

/// Calls `visit(position, argument, layout, placement)` for each array.
template <class Visit>
void each_array(const Variant& variant, Visit visit) {
    const Kernel& kernel = variant.package.kernel;
    const Instance instance = instantiate(kernel, variant.problem, variant.settings);
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        if (const Argument& array = kernel.arguments[i]; !array.value) {
            const Shape& shape = instance.arguments[i].shape;
            const Layout layout = parse_layout(layout_of(array, variant.settings), shape.size());
            visit(i, array, layout, place(layout, shape, element_bytes(array.type)));
        }
    }
}

} // namespace

std::vector<std::string> view_types(const Variant& variant) {
    std::vector<std::string> types(variant.package.kernel.arguments.size());
    std::map<std::string, std::set<Shape>> strides;
    each_array(variant, [&](std::size_t i, const Argument& array, const Layout& layout,
                            const Placement& placement) {
        // Compilers vectorise such short strides with shuffles, if they know them.
        constexpr std::int64_t most_fields = 16;
        const std::int64_t last_stride = placement.strides.back();
        types[i] = fmt::format(
            "crosstune::view<{}{}, {}, {}, {}, {}>", array.role == Role::in ? "const " : "",
            portable_name(array.type), array.shape.size(), layout.order.back(),
            last_stride <= most_fields * layout.lanes ? last_stride : 0, layout.lanes);
        if (array.shape.size() > 1) {
            strides[types[i]].insert(placement.strides);
        }
    });
    // A GPU's code is only ever compiled for the problem at hand.
    if (launches_kernels(variant.backend) || portable_flag(variant.settings, "fixed_strides")) {
        for (std::string& type : types) {
            // Views of one type stay so, since a kernel may swap them or choose between them.
            if (const auto& found = strides[type]; found.size() == 1) {
                type = fmt::format("crosstune::with_strides<{}, {}>", type,
                                   fmt::join(*found.begin(), ", "));
            }
        }
    }
    return types;
}

std::vector<std::string> addressing_flags(const Variant& variant) {
    bool small = true;
    bool is_short = true;
    bool aligned = true;
    each_array(variant, [&](std::size_t /*i*/, const Argument& array, const Layout& layout,
                            const Placement& placement) {
        small = small && placement.elements <= INT32_MAX;
        is_short = is_short && placement.elements <= INT32_MAX / element_bytes(array.type);
        for (std::size_t d = 0; d < placement.strides.size() && array.role == Role::in; ++d) {
            const std::int64_t bytes = placement.strides[d] * element_bytes(array.type);
            const bool is_unit = d == layout.order.back() && layout.lanes == 1;
            aligned = aligned && (is_unit || bytes % detail::wide_load_bytes == 0);
        }
    });
    std::vector<std::string> flags;
    if (small) {
        flags.emplace_back("-DCROSSTUNE_SMALL_ARRAYS");
    }
    if (is_short) {
        flags.emplace_back("-DCROSSTUNE_SHORT_ARRAYS");
    }
    if (portable_flag(variant.settings, "wide_loads")) {
        flags.emplace_back("-DCROSSTUNE_WIDE_LOADS");
        if (aligned) {
            flags.emplace_back("-DCROSSTUNE_ALIGNED_STRIDES");
        }
    }
    return flags;
}

} // namespace crosstune::languages
