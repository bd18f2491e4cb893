#include "tuner/kernel/portable/layout.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/manifest/manifest_node.hpp"

#include <algorithm>

namespace crosstune::manifest {
namespace {

int loop_depth(const ManifestNode& root, const Kernel& kernel) {
    if (const auto loops = root.find("loops")) {
        const std::int64_t depth = loops->expression({}).integer({});
        if (depth < 1 || depth > max_rank) {
            loops->fail("must be 1 to 4");
        }
        return static_cast<int>(depth);
    }
    std::size_t depth = 1;
    for (const Argument& array : kernel.arguments) {
        depth = std::max(depth, array.shape.size());
    }
    return static_cast<int>(depth);
}

void adopt_layouts(const ManifestNode& root, Kernel& kernel) {
    const std::vector<ManifestNode> nodes = root.at("arguments").items();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        std::vector<Value> layouts{array.layout};
        const auto governing = std::ranges::find(kernel.parameters, array.layout, &Parameter::name);
        // Every array without a layout has "row", whatever the parameters are called.
        if (governing != kernel.parameters.end() && array.layout != "row") {
            governing->is_macro = false;
            layouts = governing->values;
        }
        for (const Value& layout : layouts) {
            nodes[i].guard([&] { return parse_layout(to_text(layout), array.shape.size()); });
        }
    }
}

} // namespace

void add_portable_parameters(const ManifestNode& root, Backend backend, Kernel& kernel) {
    const bool has_layout = std::ranges::count(kernel.arguments, "layout", &Argument::layout) > 0;
    for (Parameter& standard : standard_parameters(backend, loop_depth(root, kernel), has_layout)) {
        if (kernel.problem.contains(standard.name)) {
            root.at("problem")
                .at(standard.name)
                .fail("the portable library has a setting of this name");
        }
        if (find_parameter(kernel, standard.name) == nullptr) {
            kernel.parameters.push_back(std::move(standard));
        }
    }
    if (backend != host_backend) {
        // A device needs every iteration to fill it.
        Parameter& collapse = *std::ranges::find(kernel.parameters, "collapse", &Parameter::name);
        collapse.preferred = std::ranges::max(collapse.values);
    }
    for (const std::string& text : standard_constraints(backend)) {
        kernel.constraints.emplace_back(
            text, expression::Scope{keys_of(kernel.problem), names_of(kernel.parameters)},
            root.place());
    }
    adopt_layouts(root, kernel);
}

} // namespace crosstune::manifest
