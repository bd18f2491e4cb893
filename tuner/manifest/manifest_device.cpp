#include "tuner/kernel/device_program.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::manifest {
namespace {

const std::array<std::string, 3> axis_names{"x", "y", "z"};

std::vector<ManifestNode> per_axis(const ManifestNode& node) {
    std::vector<ManifestNode> items = node.items();
    if (items.empty() || items.size() > axis_names.size()) {
        node.fail("expected one to three entries, for x, y and z");
    }
    return items;
}

/// Reads one launch. What it does not say is taken from the top of the manifest.
class LaunchReader {
public:
    LaunchReader(const ManifestNode& root, const Kernel& kernel, bool repeated)
        : root_(root), kernel_(kernel),
          scope_{keys_of(kernel.problem), names_of(kernel.parameters)} {
        if (repeated) {
            scope_.parameters.emplace_back("step");
        }
    }

    [[nodiscard]] LaunchRule read(const ManifestNode& node) const {
        LaunchRule rule{.entry = (node.find("entry") ? node : root_).at("entry").text(),
                        .arguments = usual_arguments(kernel_)};
        const auto is_given = [this](const std::string& key) {
            return root_.find(key).has_value();
        };
        if (&node.json() == &root_.json() && !has_memory_arguments(kernel_) &&
            std::ranges::none_of(launch_keys(), is_given)) {
            if (std::ranges::count(kernel_.arguments, Memory::constant, &Argument::memory) > 0) {
                node.fail(R"(with no "grid" or "problem_size" the entry is a host function, which )"
                          R"(sets "constant" memory itself)");
            }
            rule.is_host_call = true;
            return rule;
        }
        read_block(node.find("block") || node.find("block_size_names") ? node : root_, rule);
        read_grid(node.find("grid") || node.find("problem_size") ? node : root_, node, rule);
        if (const auto bytes = (node.find("shared_bytes") ? node : root_).find("shared_bytes")) {
            if (has_memory_arguments(kernel_)) {
                bytes->fail(R"(OpenCL has none; give an argument with "memory": "local")");
            }
            rule.shared_bytes = bytes->expression(scope_);
        }
        if (const auto listed = node.find("arguments"); listed && &node.json() != &root_.json()) {
            rule.arguments.clear();
            for (const ManifestNode& item : listed->items()) {
                rule.arguments.push_back(read_argument(item));
            }
        }
        return rule;
    }

private:
    /// With no `block`, Kernel Tuner's rule holds: `block_size_x` and so on, or 256 by 1 by 1.
    void read_block(const ManifestNode& node, LaunchRule& rule) const {
        const auto block = node.find("block");
        if (const auto given = block ? block : node.find("block_size_names")) {
            const std::vector<ManifestNode> items = per_axis(*given);
            for (std::size_t d = 0; d < items.size(); ++d) {
                rule.axes[d].block = items[d].expression(scope_);
            }
            return;
        }
        for (std::size_t d = 0; d < axis_names.size(); ++d) {
            const std::string name = "block_size_" + axis_names[d];
            if (find_parameter(kernel_, name) != nullptr) {
                rule.axes[d].block.emplace(name, scope_, node.place());
            } else if (d == 0) {
                rule.axes[d].block.emplace("256", scope_, node.place());
            }
        }
    }

    void read_grid(const ManifestNode& node, const ManifestNode& launch, LaunchRule& rule) const {
        const auto grid = node.find("grid");
        const auto size = node.find("problem_size");
        if (grid.has_value() == size.has_value()) {
            launch.fail(R"(give either "grid", in blocks, or "problem_size", in points)");
        }
        const std::vector<ManifestNode> items = per_axis(grid ? *grid : *size);
        for (std::size_t d = 0; d < axis_names.size(); ++d) {
            AxisRule& axis = rule.axes[d];
            const std::string key = "grid_div_" + axis_names[d];
            const auto divisors = (launch.find(key) ? launch : node).find(key);
            if (divisors && grid) {
                divisors->fail(R"(divides "problem_size"; "grid" counts blocks already)");
            }
            if (d < items.size()) {
                axis.size = items[d].expression(scope_);
            }
            if (divisors) {
                for (const ManifestNode& divisor : divisors->items()) {
                    axis.divisors.push_back(divisor.expression(scope_));
                }
            } else if (size && axis.block) {
                axis.divisors.push_back(*axis.block);
            }
        }
    }

    [[nodiscard]] ArgumentRule read_argument(const ManifestNode& node) const {
        if (node.json().is_object()) {
            node.allow_only({"type", "value"});
            return {.type = node.at("type").choice<ElementType>(),
                    .value = node.at("value").expression(scope_)};
        }
        const std::vector<std::string> names = names_of(kernel_.arguments);
        const auto found = std::ranges::find(names, node.text());
        if (found == names.end()) {
            node.fail(fmt::format(R"(unknown argument "{}" ({}))", node.text(),
                                  suggest(node.text(), names, "arguments")));
        }
        const auto position = static_cast<std::size_t>(found - names.begin());
        if (is_interleaved(kernel_.arguments[position])) {
            node.fail("a field of an array of structs cannot be passed alone");
        }
        return {.position = position};
    }

    const ManifestNode& root_;
    const Kernel& kernel_;
    expression::Scope scope_;
};

std::vector<std::string> keys_with(std::initializer_list<const char*> more) {
    std::vector<std::string> keys = launch_keys();
    std::erase(keys, "launches");
    keys.insert(keys.end(), more.begin(), more.end());
    return keys;
}

Stage read_stage(const ManifestNode& node, const ManifestNode& root, const Kernel& kernel) {
    Stage stage;
    if (const auto repeat = node.find("repeat")) {
        if (kernel.problem.contains("step") || find_parameter(kernel, "step") != nullptr) {
            repeat->fail(R"(counts with "step", so no size or parameter can have that name)");
        }
        stage.repeat = repeat->expression({keys_of(kernel.problem), names_of(kernel.parameters)});
    }
    const auto inner = node.find("launches");
    node.allow_only(inner ? std::vector<std::string>{"repeat", "launches"}
                          : keys_with({"entry", "arguments", "repeat"}));
    const LaunchReader reader(root, kernel, stage.repeat.has_value());
    for (const ManifestNode& launch : inner ? inner->items() : std::vector{node}) {
        if (inner) {
            launch.allow_only(keys_with({"entry", "arguments"}));
        }
        stage.launches.push_back(reader.read(launch));
    }
    if (stage.launches.empty()) {
        node.fail("has no launch");
    }
    return stage;
}

std::vector<Stage> read_stages(const ManifestNode& list, const ManifestNode& root,
                               const Kernel& kernel) {
    std::vector<Stage> stages;
    for (const ManifestNode& node : list.items()) {
        stages.push_back(read_stage(node, root, kernel));
    }
    if (stages.empty()) {
        list.fail("has no launch");
    }
    return stages;
}

Stage top_level_launch(const ManifestNode& root, const Kernel& kernel) {
    return {.launches = {LaunchReader(root, kernel, false).read(root)}};
}

std::vector<Stage> read_reference(const ManifestNode& node, const ManifestNode& root,
                                  const Kernel& kernel) {
    if (!node.json().is_string()) {
        return read_stages(node, root, kernel);
    }
    Stage stage = top_level_launch(root, kernel);
    stage.launches.front().entry = node.text();
    return {stage};
}

} // namespace

std::vector<std::string> launch_keys() {
    return {"grid",       "block",      "problem_size", "block_size_names", "grid_div_x",
            "grid_div_y", "grid_div_z", "shared_bytes", "launches"};
}

void read_device_program(const ManifestNode& root, Kernel& kernel) {
    DeviceProgram program{.follows_kernel_tuner = root.find("problem_size").has_value()};
    const auto launches = root.find("launches");
    program.stages = launches ? read_stages(*launches, root, kernel)
                              : std::vector{top_level_launch(root, kernel)};
    kernel.entry = program.stages.front().launches.front().entry;
    const bool has_host_source = is_host_source(kernel, kernel.reference_source);
    if (kernel.answer == Answer::reference) {
        const ManifestNode reference = root.at("verify").at("reference");
        if (has_host_source) {
            kernel.reference = reference.identifier();
        } else {
            program.reference = read_reference(reference, root, kernel);
        }
    }
    if (!kernel.init.empty() && !has_host_source) {
        root.at("init").fail(
            "runs on the host, so verify.source must name its C, C++ or Python file");
    }
    if (!kernel.check.empty() && !is_host_source(kernel, kernel.check_source)) {
        root.at("verify").at("check").fail(
            R"(runs on the host, so it needs a C, C++ or Python "source")");
    }
    kernel.device = std::make_shared<DeviceProgram>(std::move(program));
}

} // namespace crosstune::manifest
