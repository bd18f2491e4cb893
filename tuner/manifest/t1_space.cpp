// The space and the expressions of a T1 file.
#include "tuner/expression/arithmetic.hpp"
#include "tuner/expression/tokens.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace crosstune::manifest {
namespace {

using expression::Token;

const std::array<std::string, 3> axes{"x", "y", "z"};

std::vector<ManifestNode> problem_sizes(const ManifestNode& root) {
    const auto specification = root.find("KernelSpecification");
    const auto sizes = specification ? specification->given("ProblemSize") : std::nullopt;
    if (!sizes) {
        return {};
    }
    if (sizes->items().size() > axes.size()) {
        sizes->fail("has more than three entries");
    }
    return sizes->items();
}

/// What stands for each entry of `ProblemSize`: a size's name, or the entry's own expression.
std::vector<std::string> size_spellings(const ManifestNode& root, const Kernel& kernel) {
    std::vector<std::string> spellings;
    for (const ManifestNode& size : problem_sizes(root)) {
        const std::string& axis = axes.at(spellings.size());
        spellings.push_back(kernel.problem.contains(axis) ? axis
                                                          : "(" + to_text(size.value()) + ")");
    }
    return spellings;
}

struct Replacement {
    std::string text;
    std::size_t tokens = 0;
};

Replacement replace_size(std::span<const Token> rest, const std::vector<std::string>& sizes) {
    if (sizes.empty()) {
        throw InputError("ProblemSize is used, but KernelSpecification does not give it");
    }
    if (rest.size() > 3 && rest[1].text == "[" && rest[3].text == "]") {
        if (const auto axis = parse_integer(rest[2].text); axis && *axis < std::ssize(sizes)) {
            return {sizes[*axis], 4};
        }
    }
    return {"[" + join(sizes) + "]", 1};
}

Replacement replace_extreme(std::span<const Token> rest, const Kernel& kernel) {
    const Parameter* parameter = rest.size() > 3 && rest[1].text == "(" && rest[3].text == ")"
                                     ? find_parameter(kernel, rest[2].text)
                                     : nullptr;
    if (parameter == nullptr) {
        return {};
    }
    const auto [least, most] = std::ranges::minmax(parameter->values, {}, expression::as_real);
    return {"(" + to_text(rest[0].text == "max" ? most : least) + ")", 4};
}

std::string in_plain_names(const std::string& text, const std::vector<std::string>& sizes,
                           const Kernel& kernel) {
    const std::vector<Token> tokens = expression::tokenize(text);
    std::string plain;
    std::size_t copied = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const auto rest = std::span(tokens).subspan(i);
        const std::string& word = tokens[i].text;
        const Replacement found = word == "ProblemSize"            ? replace_size(rest, sizes)
                                  : word == "max" || word == "min" ? replace_extreme(rest, kernel)
                                                                   : Replacement{};
        if (found.tokens > 0) {
            plain += text.substr(copied, tokens[i].column - 1 - copied) + found.text;
            i += found.tokens - 1;
            copied = tokens[i].column - 1 + tokens[i].text.size();
        }
    }
    return plain + text.substr(copied);
}

/// The listed value that `wanted` spells, else the closest number, else the first value.
Value nearest_listed(const Parameter& parameter, const Value& wanted) {
    const auto distance = [&wanted](const Value& value) {
        if (to_text(value) == to_text(wanted)) {
            return 0.0;
        }
        return std::holds_alternative<std::string>(value) ||
                       std::holds_alternative<std::string>(wanted)
                   ? HUGE_VAL
                   : std::abs(expression::as_real(value) - expression::as_real(wanted));
    };
    return std::ranges::min(parameter.values, {}, distance);
}

/// Returns the default as the file states it.
Settings read_parameters(const ManifestNode& list, Kernel& kernel) {
    Settings stated;
    for (const ManifestNode& node : list.items()) {
        const std::string name = node.at("Name").identifier();
        if (find_parameter(kernel, name) != nullptr) {
            node.fail(fmt::format(R"(the parameter "{}" is listed twice)", name));
        }
        Parameter parameter = read_parameter(name, node.at("Values"), kernel);
        const auto given = node.given("Default");
        if (given && !given->items().empty()) {
            stated[name] = given->items().front().value();
            parameter.preferred = nearest_listed(parameter, stated[name]);
            kernel.stated_default[name] = parameter.preferred;
        }
        kernel.parameters.push_back(std::move(parameter));
    }
    return stated;
}

std::vector<std::string> settle_default(const Settings& stated, Kernel& kernel) {
    Settings valid;
    try {
        valid = space::default_settings(kernel, kernel.problem);
    } catch (const InputError&) {
        // The space is empty or faulty, which those who use it report in full.
        return {};
    }
    Settings asked;
    Settings taken;
    for (Parameter& parameter : kernel.parameters) {
        const auto found = stated.find(parameter.name);
        if (found == stated.end()) {
            continue;
        }
        const Value& value = valid.at(parameter.name);
        kernel.stated_default[parameter.name] = parameter.preferred = value;
        if (to_text(value) != to_text(found->second) &&
            !expression::loosely_equal(value, found->second)) {
            asked.insert(*found);
            taken[parameter.name] = value;
        }
    }
    if (asked.empty()) {
        return {};
    }
    return {fmt::format("{}: the default is outside the space, so {} stands in for {}",
                        kernel.origin, to_text(taken), to_text(asked))};
}

} // namespace

expression::Expression t1_expression(const ManifestNode& node, const ManifestNode& root,
                                     const Kernel& kernel) {
    const std::string text = to_text(node.value());
    const std::vector<std::string> sizes = size_spellings(root, kernel);
    return {node.guard([&] { return in_plain_names(text, sizes, kernel); }),
            expression::Scope{keys_of(kernel.problem), names_of(kernel.parameters)}, node.place()};
}

std::vector<std::string> read_t1_space(const ManifestNode& root, Kernel& kernel) {
    const std::vector<ManifestNode> sizes = problem_sizes(root);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (const auto size = parse_integer(to_text(sizes[i].value()))) {
            kernel.problem[axes.at(i)] = *size;
        }
    }
    const ManifestNode space = root.at("ConfigurationSpace");
    const Settings stated = read_parameters(space.at("TuningParameters"), kernel);
    if (const auto conditions = space.given("Conditions")) {
        for (const ManifestNode& condition : conditions->items()) {
            kernel.constraints.push_back(t1_expression(condition.at("Expression"), root, kernel));
        }
    }
    return settle_default(stated, kernel);
}

} // namespace crosstune::manifest
