#include "tuner/manifest/manifest_node.hpp"

#include <crosstune/config.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace crosstune::manifest {
namespace {

/// The parameters that the manifest lists come first among the kernel's.
expression::Scope scope_of(const ManifestNode& root, const Kernel& kernel) {
    expression::Scope scope{.sizes = keys_of(kernel.problem)};
    for (const auto& [name, values] : root.members_at("parameters")) {
        scope.parameters.push_back(name);
    }
    return scope;
}

Fill read_fill_kind(const ManifestNode& node, ElementType type, const Kernel& kernel) {
    if (node.json().is_number()) {
        return {.low = node.number(), .high = node.number()};
    }
    if (node.json().is_object()) {
        node.allow_only({"random", "formula"});
        if (const auto formula = node.find("formula")) {
            return {.formula = formula->expression({keys_of(kernel.problem), {"i"}})};
        }
        const auto bounds = node.at("random").items();
        if (bounds.size() != 2 || bounds[0].number() >= bounds[1].number()) {
            node.at("random").fail("expected [low, high] with low below high");
        }
        return {.low = bounds[0].number(), .high = bounds[1].number()};
    }
    const std::string word = node.text();
    if (word == "random") {
        return random_fill(type);
    }
    if (word == "zero" || word == "zeros") {
        return {};
    }
    if (word.ends_with(".npy") || word.ends_with(".bin")) {
        return {.file = word};
    }
    node.fail(fmt::format(
        R"(unknown fill "{}" (use "random", {{"random": [low, high]}}, a number, or a .npy or .bin file))",
        word));
}

Fill read_fill(const ManifestNode& node, ElementType type, const Kernel& kernel) {
    const Fill fill = read_fill_kind(node, type, kernel);
    const bool fits = with_element_type(type, [&fill]<class T>(T) {
        const auto lowest = static_cast<double>(std::numeric_limits<T>::lowest());
        const double beyond = static_cast<double>(std::numeric_limits<T>::max()) + 1;
        const bool whole = fill.low == std::floor(fill.low) && fill.high == std::floor(fill.high);
        return fill.low >= lowest && fill.low < beyond && fill.high <= beyond &&
               (whole || std::is_floating_point_v<T>);
    });
    if (!fits) {
        node.fail("does not fit the type " + to_text(type));
    }
    return fill;
}

void read_memory(const ManifestNode& node, const Kernel& kernel, Argument& array) {
    array.memory = node.choice<Memory>();
    if (array.memory == Memory::local && !has_memory_arguments(kernel)) {
        node.fail(R"(only OpenCL has such arguments; CUDA and HIP take "shared_bytes")");
    }
    if (array.memory == Memory::constant &&
        (!is_device_language(kernel.language) || array.role != Role::in)) {
        node.fail(R"(is for an array with the role "in" of a cuda, hip or opencl kernel)");
    }
    if (array.memory == Memory::local) {
        array.role = Role::scratch;
    }
}

void read_array(const ManifestNode& node, const std::optional<ManifestNode>& verify,
                const Kernel& kernel, const expression::Scope& scope, Argument& array) {
    const ManifestNode shape = node.at("shape");
    for (const ManifestNode& extent : shape.items()) {
        array.shape.push_back(extent.expression(scope));
    }
    const bool portable = is_portable(kernel);
    if (array.shape.empty() || (portable && array.shape.size() > max_rank)) {
        shape.fail(portable ? "a view has 1 to 4 dimensions" : "needs at least one extent");
    }
    if (const auto role = node.find("role")) {
        array.role = role->choice<Role>();
    }
    if (const auto memory = node.find("memory")) {
        read_memory(*memory, kernel, array);
    }
    if (const auto fill = node.find("fill")) {
        array.fill = read_fill(*fill, array.type, kernel);
    } else if (kernel.init.empty()) {
        array.fill = random_fill(array.type);
    }
    if (!is_input(array.role)) {
        array.fill = {};
    }
    if (const auto layout = node.find("layout")) {
        if (!portable) {
            layout->fail(
                "only portable kernels have layouts; other arrays lie as their language has it");
        }
        array.layout = to_text(layout->value());
    } else if (portable && array.shape.size() > 1) {
        array.layout = "layout";
    } else if (is_fortran(kernel)) {
        array.layout = "column";
    }
    // Integers are exact unless the array itself says otherwise.
    set_usual_tolerances(array);
    if (verify && is_floating(array.type)) {
        read_tolerances(*verify, array.rtol, array.atol);
    }
    read_tolerances(node, array.rtol, array.atol);
    const auto states = [&](const char* key) {
        return !is_floating(array.type) || node.find(key) || (verify && verify->find(key));
    };
    array.states_rtol = states("rtol");
    array.states_atol = states("atol");
}

Argument read_argument(const ManifestNode& node, const std::optional<ManifestNode>& verify,
                       const Kernel& kernel, const expression::Scope& scope) {
    node.allow_only(
        {"name", "type", "shape", "value", "role", "fill", "layout", "memory", "rtol", "atol"});
    Argument argument{.name = node.at("name").identifier(),
                      .type = node.at("type").choice<ElementType>()};
    if (contains(names_of(kernel.arguments), argument.name)) {
        node.at("name").fail(fmt::format(R"(another argument is called "{}")", argument.name));
    }
    if (is_fortran(kernel) && argument.type >= ElementType::u8) {
        node.at("type").fail("Fortran has no unsigned types");
    }
    const auto value = node.find("value");
    if (value.has_value() == node.find("shape").has_value()) {
        node.fail(R"(give either "shape", for an array, or "value", for a scalar)");
    }
    if (!value) {
        read_array(node, verify, kernel, scope, argument);
        return argument;
    }
    for (const auto& [key, member] : node.members()) {
        if (!contains(std::array{"name", "type", "value"}, key) &&
            (key != "role" || member.text() != "in")) {
            member.fail(R"(only arrays have this; for a scalar result use "shape": [1])");
        }
    }
    argument.value = value->expression(scope);
    return argument;
}

void read_expected(const ManifestNode& expected, Kernel& kernel) {
    for (const auto& [name, file] : expected.members()) {
        const auto array = std::ranges::find(kernel.arguments, name, &Argument::name);
        if (array == kernel.arguments.end() || !is_output(array->role)) {
            file.fail(R"(there is no argument of this name with the role "out" or "inout")");
        }
        array->expected = Fill{.file = file.text()};
    }
    for (const Argument& array : kernel.arguments) {
        if (is_output(array.role) && !array.expected) {
            expected.fail(fmt::format(R"(no file for the output "{}")", array.name));
        }
    }
}

void read_check(const ManifestNode& node, Kernel& kernel) {
    if (node.json().is_object()) {
        node.allow_only({"function", "source"});
        kernel.check = node.at("function").identifier();
        kernel.check_source = node.at("source").text();
    } else {
        kernel.check = node.identifier();
        kernel.check_source = kernel.reference_source;
    }
}

void read_answer(const ManifestNode& verify, Kernel& kernel) {
    const auto reference = verify.find("reference");
    const auto expected = verify.find("expected");
    if (reference && expected) {
        verify.fail(R"(give "reference" or "expected", not both)");
    }
    if (const auto source = verify.find("source")) {
        kernel.reference_source = source->text();
        if (!reference && kernel.init.empty() && !verify.find("check")) {
            source->fail(R"(needs "reference" beside it, to name the function)");
        }
    }
    if (reference) {
        kernel.answer = Answer::reference;
        // A device kernel's reference may be a launch, which is read with the others.
        kernel.reference =
            is_device_language(kernel.language) ? "" : read_function(*reference, kernel);
    } else if (expected) {
        kernel.answer = Answer::files;
        read_expected(*expected, kernel);
    }
    if (const auto check = verify.find("check")) {
        read_check(*check, kernel);
    }
}

/// Each shape of the inputs and outputs needs an answer of its own.
void check_varying_shapes(const ManifestNode& list, const Kernel& kernel) {
    const std::vector<ManifestNode> nodes = list.items();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        const bool varies =
            std::ranges::any_of(array.shape, [&](const expression::Expression& extent) {
                return extent.names_needed() > kernel.problem.size();
            });
        if (varies && array.role != Role::scratch &&
            (kernel.answer != Answer::reference || !array.fill.file.empty())) {
            nodes[i].at("shape").fail(
                R"(depends on the settings, so it needs a reference and no file, or the role "scratch")");
        }
    }
}

} // namespace

Fill random_fill(ElementType type) { return {.low = 0, .high = is_floating(type) ? 1.0 : 100.0}; }

void set_usual_tolerances(Argument& array) {
    if (is_floating(array.type)) {
        array.rtol = array.type == ElementType::f32 ? 1e-5 : 1e-10;
        array.atol = array.type == ElementType::f32 ? 1e-6 : 1e-12;
        array.states_rtol = array.states_atol = false;
    }
}

void read_tolerances(const ManifestNode& node, double& rtol, double& atol) {
    for (const auto& [key, tolerance] : {std::pair{"rtol", &rtol}, {"atol", &atol}}) {
        if (const auto given = node.find(key)) {
            *tolerance = given->number();
            if (*tolerance < 0) {
                given->fail("must not be negative");
            }
        }
    }
}

void read_arguments(const ManifestNode& root, Kernel& kernel) {
    const auto verify = root.find("verify");
    if (verify) {
        verify->allow_only({"reference", "source", "expected", "check", "rtol", "atol"});
    }
    const expression::Scope scope = scope_of(root, kernel);
    for (const ManifestNode& node : root.at("arguments").items()) {
        kernel.arguments.push_back(read_argument(node, verify, kernel, scope));
    }
    if (std::ranges::none_of(kernel.arguments, is_output, &Argument::role)) {
        root.at("arguments")
            .fail(R"(no array has the role "out" or "inout", so no variant could be checked)");
    }
    if (verify) {
        read_answer(*verify, kernel);
    }
    check_varying_shapes(root.at("arguments"), kernel);
}

} // namespace crosstune::manifest
