#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/manifest/manifest_node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::manifest {
namespace {

constexpr std::size_t max_values = 2'000'000;

std::vector<Value> read_values(const ManifestNode& node) {
    std::vector<Value> values;
    if (node.json().is_string()) {
        values = node.expression({}).list({});
    } else {
        for (const ManifestNode& item : node.items()) {
            values.push_back(item.value());
        }
    }
    if (values.empty()) {
        node.fail("has no values, so the space is empty");
    }
    std::set<std::string> seen;
    for (const Value& value : values) {
        const std::string text = to_text(value);
        if (text.find_first_of(std::string_view("\0\r\n", 3)) != std::string::npos ||
            text.ends_with('\\')) {
            node.fail("a value must fit on one line, since it becomes a macro");
        }
        if (!seen.insert(text).second) {
            node.fail(fmt::format("the value {} is listed twice", text));
        }
    }
    return values;
}

void read_default(const ManifestNode& node, Kernel& kernel) {
    for (const auto& [name, given] : node.members()) {
        const auto parameter = std::ranges::find(kernel.parameters, name, &Parameter::name);
        if (parameter == kernel.parameters.end()) {
            node.fail(fmt::format(R"(unknown parameter "{}" ({}))", name,
                                  suggest(name, names_of(kernel.parameters), "parameters")));
        }
        const Value value = given.value();
        parameter->preferred = given.guard([&] { return listed_value(*parameter, value); });
        kernel.stated_default[name] = parameter->preferred;
    }
}

} // namespace

Parameter read_parameter(const std::string& name, const ManifestNode& values,
                         const Kernel& kernel) {
    if (!is_identifier(name)) {
        values.fail("a parameter needs a name of letters, digits and _");
    }
    if (kernel.problem.contains(name)) {
        values.fail("a problem size has the same name");
    }
    Parameter parameter{.name = name, .values = read_values(values)};
    parameter.preferred = parameter.values.front();
    if (is_portable(kernel)) {
        values.guard([&] { adopt_if_portable(parameter); });
    }
    return parameter;
}

void read_space(const ManifestNode& root, Kernel& kernel, Backend backend) {
    std::size_t values = 0;
    for (const auto& [name, node] : root.members_at("parameters")) {
        kernel.parameters.push_back(read_parameter(name, node, kernel));
        if ((values += kernel.parameters.back().values.size()) > max_values) {
            node.fail(fmt::format("the parameters have over {} values in all", max_values));
        }
    }
    if (is_portable(kernel)) {
        add_portable_parameters(root, backend, kernel);
    }
    if (const auto stated = root.find("default")) {
        read_default(*stated, kernel);
    }
    if (const auto constraints = root.find("constraints")) {
        const expression::Scope scope{keys_of(kernel.problem), names_of(kernel.parameters)};
        for (const ManifestNode& node : constraints->items()) {
            kernel.constraints.push_back(node.expression(scope));
        }
    }
}

} // namespace crosstune::manifest
