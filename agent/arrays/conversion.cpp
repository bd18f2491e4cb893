#include "agent/arrays/conversion.hpp"

#include "agent/platform/node/node.hpp"

#include <crosstune/host/convert.hpp>

#include <algorithm>

namespace crosstune::arrays {
namespace {

/// Below this, starting threads takes longer than converting.
constexpr std::int64_t parallel_conversion_from = 1 << 18;

mapping mapping_of(const Shape& shape, const Placement& placement) {
    mapping map{static_cast<int>(shape.size()),
                static_cast<int>(placement.lanes),
                {},
                {},
                placement.elements};
    std::ranges::copy(shape, map.extent);
    std::ranges::copy(placement.strides, map.stride);
    return map;
}

Placement dense_placement(const Shape& shape) {
    return place(parse_layout("row", shape.size()), shape, 1);
}

void copy(const Conversion& how, const std::byte* from, const Placement& from_placement,
          std::byte* to, const Placement& to_placement) {
    const auto convert_share = how.element_bytes == 8   ? convert_part<8>
                               : how.element_bytes == 4 ? convert_part<4>
                               : how.element_bytes == 2 ? convert_part<2>
                                                        : convert_part<1>;
    const mapping from_map = mapping_of(how.shape, from_placement);
    const mapping to_map = mapping_of(how.shape, to_placement);
    if (to_map.elements < parallel_conversion_from) {
        convert_share(from, from_map, to, to_map, 0, 1);
        return;
    }
    on_each_core(how.cores, [&](std::size_t part) {
        convert_share(from, from_map, to, to_map, static_cast<std::int64_t>(part),
                      std::ssize(how.cores));
    });
}

} // namespace

void Conversion::from_dense(const std::byte* dense, std::byte* array) const {
    copy(*this, dense, dense_placement(shape), array, placement);
}

void Conversion::to_dense(const std::byte* array, std::byte* dense) const {
    copy(*this, array, placement, dense, dense_placement(shape));
}

} // namespace crosstune::arrays
