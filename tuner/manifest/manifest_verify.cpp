// `verify`: where the right answer comes from.
#include "tuner/manifest/manifest_node.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::manifest {
namespace {

void read_expected(const ManifestNode& expected, Kernel& kernel) {
    std::vector<std::string> unchecked;
    for (const auto& [name, file] : expected.members()) {
        const auto array = std::ranges::find(kernel.arguments, name, &Argument::name);
        if (array == kernel.arguments.end() || !is_output(array->role)) {
            file.fail(R"(there is no argument of this name with the role "out" or "inout")");
        }
        if (is_interleaved(*array)) {
            file.fail("an array of structs has one file, for all its fields");
        }
        if (file.json().is_null()) {
            unchecked.push_back(name);
        } else {
            array->expected = Fill{.file = file.text()};
        }
    }
    for (Argument& array : kernel.arguments) {
        if (is_output(array.role) && is_interleaved(array)) {
            if (kernel.arguments[array.field->owner].expected) {
                array.expected.emplace();
            }
        } else if (is_output(array.role) && !array.expected && !contains(unchecked, array.name)) {
            expected.fail(fmt::format(R"(no file for the output "{}")", array.name));
        }
    }
    const auto has_file = [](const Argument& array) { return array.expected.has_value(); };
    kernel.answer = std::ranges::any_of(kernel.arguments, has_file) ? Answer::files : Answer::none;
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
        read_expected(*expected, kernel);
    }
    if (const auto check = verify.find("check")) {
        read_check(*check, kernel);
    }
}

/// Each shape of the inputs and outputs needs an answer of its own.
void check_varying_shapes(const Kernel& kernel) {
    for (const Argument& array : kernel.arguments) {
        const auto varying =
            std::ranges::find_if(array.shape, [&](const expression::Expression& extent) {
                return extent.names_needed() > kernel.problem.size();
            });
        if (varying != array.shape.end() && array.role != Role::scratch &&
            (kernel.answer != Answer::reference || !array.fill.file.empty())) {
            const std::string& place = varying->place();
            throw InputError(
                place.substr(0, place.rfind("shape")) +
                R"(shape: depends on the settings, so it needs a reference and no file, or the role "scratch")");
        }
    }
}

} // namespace

void read_verification(const ManifestNode& root, Kernel& kernel) {
    if (const auto verify = root.find("verify")) {
        read_answer(*verify, kernel);
    }
    check_varying_shapes(kernel);
}

} // namespace crosstune::manifest
