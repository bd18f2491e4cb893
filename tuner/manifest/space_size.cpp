#include "tuner/manifest/space_size.hpp"

#include "tuner/manifest/manifest.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"
#include "tuner/space/diagram.hpp"
#include "tuner/space/walk.hpp"

#include <cmath>
#include <ctime>

namespace crosstune::manifest {
namespace {

/// A few seconds' worth.
constexpr std::uint64_t max_steps = 200'000'000;

PointCount count_points(const space::Constraints& constraints) {
    if (const auto diagram = space::Diagram::of(constraints)) {
        return {diagram->count(), diagram->count() < 0x1p53};
    }
    const double estimate = std::round(space::estimate_count(constraints));
    if (estimate > max_steps / 2.0) {
        return {estimate, false};
    }
    space::Walk walk(constraints);
    double seen = 0;
    while (walk.next(max_steps) != nullptr) {
        ++seen;
    }
    return {walk.has_ended() ? seen : std::max(seen, estimate), walk.has_ended()};
}

Json count_json(PointCount count) {
    // A search that found nothing says little about a space that it did not cover.
    if (count.points == 0 && !count.exact) {
        return nullptr;
    }
    return count.points < 0x1p63 ? Json(static_cast<std::int64_t>(count.points))
                                 : Json(count.points);
}

} // namespace

PointCount SpaceSize::removed(std::size_t constraint) const {
    const PointCount& before = constraint == 0 ? cartesian : left[constraint - 1];
    return {std::max(before.points - left[constraint].points, 0.0),
            before.exact && left[constraint].exact};
}

std::string space_size_json(const Kernel& kernel, const SpaceSize& size) {
    Json json;
    json["cartesian"] = count_json(size.cartesian);
    json["valid"] = count_json(size.valid);
    json["exact"] = size.valid.exact;
    json["build_s"] = size.build_s;
    json["parameters"] = Json::object();
    json["values"] = Json::object();
    for (const Parameter& parameter : kernel.parameters) {
        json["parameters"][parameter.name] = parameter.values.size();
        for (const Value& value : parameter.values) {
            std::visit([&](const auto& one) { json["values"][parameter.name].push_back(one); },
                       value);
        }
    }
    json["constraints"] = Json::array();
    for (std::size_t i = 0; i < size.left.size(); ++i) {
        Json& entry = json["constraints"].emplace_back();
        entry["expression"] = kernel.constraints[i].text();
        entry["removed"] = count_json(size.removed(i));
        entry["left"] = count_json(size.left[i]);
    }
    return dump_json(json, 2);
}

SpaceSize count_space(const Kernel& kernel, const Problem& problem) {
    SpaceSize size;
    for (const Parameter& parameter : kernel.parameters) {
        size.cartesian.points *= static_cast<double>(parameter.values.size());
    }
    size.cartesian.exact = size.cartesian.points < 0x1p53;
    const std::clock_t start = std::clock();
    size.valid = count_points({kernel.constraints, problem, kernel.parameters});
    size.build_s = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const std::span<const expression::Expression> constraints(kernel.constraints);
    for (std::size_t count = 1; count < constraints.size(); ++count) {
        space::Constraints first(constraints.first(count), problem, kernel.parameters);
        first.overlook_faults();
        size.left.push_back(count_points(first));
    }
    size.left.resize(constraints.size(), size.valid);
    return size;
}

Kernel parse_space(std::string_view text, const std::string& origin,
                   std::vector<std::string>& warnings) {
    const Json json = parse_document(text, origin);
    const ManifestNode root(json, origin);
    Kernel kernel{.origin = origin};
    if (root.find("ConfigurationSpace")) {
        warnings = read_t1_space(root, kernel);
        return kernel;
    }
    // The space of a portable kernel also depends on its arguments.
    if (const auto language = root.find("language"); language && language->json() == "portable") {
        return parse_kernel(text, origin);
    }
    if (!root.find("language") && !root.find("source")) {
        root.allow_only({"name", "description", "problem", "parameters", "constraints", "default"});
        static_cast<void>(root.at("parameters"));
    }
    for (const auto& [name, size] : root.members_at("problem")) {
        kernel.problem[name] = size.expression({}).integer({});
    }
    read_space(root, kernel);
    return kernel;
}

} // namespace crosstune::manifest
