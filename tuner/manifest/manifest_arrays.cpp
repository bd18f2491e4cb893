// What kernel.json says of an array, beside its type and shape.
#include "tuner/kernel/instance.hpp"
#include "tuner/manifest/manifest_node.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::manifest {
namespace {

Fill read_bounds(const ManifestNode& node, const Kernel& kernel) {
    const auto bounds = node.items();
    if (bounds.size() == 2 && (bounds[0].json().is_string() || bounds[1].json().is_string())) {
        const expression::Scope sizes{keys_of(kernel.problem)};
        return {.bounds = {bounds[0].expression(sizes), bounds[1].expression(sizes)}};
    }
    if (bounds.size() != 2 || bounds[0].number() >= bounds[1].number()) {
        node.fail("expected [low, high] with low below high");
    }
    return {.low = bounds[0].number(), .high = bounds[1].number()};
}

Fill read_fill_kind(const ManifestNode& node, ElementType type, const Kernel& kernel) {
    if (node.json().is_number() || node.json().is_boolean()) {
        const double constant = node.json().is_number() ? node.number() : node.flag() ? 1 : 0;
        return {.low = constant, .high = constant};
    }
    if (node.json().is_object()) {
        node.allow_only({"random", "formula"});
        if (const auto formula = node.find("formula")) {
            return {.formula = formula->expression({keys_of(kernel.problem), {"i"}})};
        }
        return read_bounds(node.at("random"), kernel);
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

Sampler read_sampler(const ManifestNode& node) {
    node.allow_only({"filter", "address", "normalized_coordinates", "normalized_values"});
    Sampler sampler;
    if (const auto filter = node.find("filter")) {
        sampler.filter = filter->choice<Sampler::Filter>();
    }
    if (const auto address = node.find("address")) {
        sampler.address = address->choice<Sampler::Address>();
    }
    const auto is_set = [&](const char* key) { return node.find(key) && node.at(key).flag(); };
    sampler.normalized_coordinates = is_set("normalized_coordinates");
    sampler.normalized_values = is_set("normalized_values");
    return sampler;
}

} // namespace

Fill random_fill(ElementType type) {
    return {.low = 0, .high = is_floating(type) ? 1.0 : type == ElementType::boolean ? 2.0 : 100.0};
}

Fill read_fill(const ManifestNode& node, ElementType type, const Kernel& kernel) {
    const Fill fill = read_fill_kind(node, type, kernel);
    if (!fits_type(fill, type)) {
        node.fail("does not fit the type " + to_text(type));
    }
    return fill;
}

void check_texture(const ManifestNode& node, const Argument& array) {
    const std::size_t rank = array.shape.size() - (array.lanes > 1 ? 1 : 0);
    const bool has_format = is_floating(array.type)
                                ? array.type == ElementType::f32 || array.type == ElementType::f16
                                : element_bytes(array.type) <= 4;
    if (rank > 3 || array.record || !has_format || !contains(std::array{1, 2, 4}, array.lanes)) {
        node.fail("a texture has 1 to 3 dimensions, and elements of 1, 2 or 4 numbers that are "
                  "f32, f16, or integers of up to 32 bits");
    }
}

void read_memory(const ManifestNode& node, const Kernel& kernel, Argument& array) {
    if (const auto memory = node.find("memory")) {
        array.memory = memory->choice<Memory>();
        if (array.memory == Memory::local && !has_memory_arguments(kernel)) {
            memory->fail(R"(only OpenCL has such arguments; CUDA and HIP take "shared_bytes")");
        }
        if ((array.memory == Memory::constant || array.memory == Memory::texture) &&
            (!is_device_language(kernel.language) || array.role != Role::in)) {
            memory->fail(R"(is for an array with the role "in" of a cuda, hip or opencl kernel)");
        }
        if (array.memory == Memory::local) {
            array.role = Role::scratch;
        } else if (array.memory == Memory::texture) {
            check_texture(*memory, array);
        }
    }
    if (const auto sampler = node.find("sampler")) {
        if (array.memory != Memory::texture || has_memory_arguments(kernel)) {
            sampler->fail(R"(is for a CUDA or HIP array with "memory": "texture"; an OpenCL )"
                          "source declares its own");
        }
        array.sampler = read_sampler(*sampler);
    }
}

void set_usual_tolerances(Argument& array) {
    array.rtol = traits_of(array.type).rtol;
    array.atol = traits_of(array.type).atol;
    array.states_rtol = array.states_atol = !is_floating(array.type);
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

} // namespace crosstune::manifest
