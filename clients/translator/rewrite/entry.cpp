#include "clients/translator/rewrite/entry.hpp"

#include "clients/translator/rewrite/subscripts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace crosstune::translator {
namespace {

Condition apart(const Array& array, const std::string& begin, const std::string& end) {
    const Names names{array};
    return {fmt::format("crosstune_apart({}, {}, {}, {})", names.begin(), names.end(), begin, end)};
}

void require_shape(const Block& block, Array& array) {
    const Names names{array};
    const auto add = [&](const std::string& condition, const std::string& otherwise) {
        array.require({condition}, block.directive->begin, otherwise);
    };
    if (array.clause.kind == Clause::Kind::redim) {
        add(array.copy + "_size == " + names.length(0),
            "the new lengths do not multiply to the length of the section");
    }
    for (std::size_t d = 0; d < array.clause.sections.size(); ++d) {
        if (array.has_extent(d)) {
            add(fmt::format("crosstune_fits({}, {}, {})", names.from_start(d, "0"), names.length(d),
                            declared_extent(array, d)),
                fmt::format("the section is outside dimension {}", d + 1));
        }
    }
    for (std::size_t i = 0; i < array.members.size(); ++i) {
        add(fmt::format(
                "__builtin_offsetof(__typeof__({0}), {1}) == {2} * sizeof({3}_type) && "
                "sizeof({0}.{1}) == sizeof({3}_type) && sizeof({0}) == {4} * sizeof({3}_type)",
                first_of(array, array.clause.sections.size()), array.members[i], i, array.copy,
                array.members.size()),
            "its struct is not the one that was translated");
    }
}

} // namespace

void require_on_entry(const Block& block, const Aliasing& aliasing,
                      const std::vector<const Array*>& others, bool offloads, Array& array) {
    const Names names{array};
    const std::size_t place = block.directive->begin;
    Requirements found = std::exchange(array.requirements, {});
    require_shape(block, array);
    for (const Array* other : others) {
        if (other != &array && (other->may_change() || array.may_change())) {
            array.require(apart(array, Names{*other}.begin(), Names{*other}.end()), place,
                          "the section of " + other->name() + " overlaps it");
        }
    }
    for (const auto& [name, is_pointer] : aliasing.neighbours) {
        if (std::ranges::none_of(others,
                                 [&](const Array* other) { return other->name() == name; })) {
            const std::string begin = (is_pointer ? "(long)" : "(long)&") + name;
            array.require(apart(array, begin,
                                begin + (is_pointer ? " + 1" : " + (long)sizeof(" + name + ")")),
                          place, name + " points into it");
        }
    }
    if ((aliasing.is_exposed || aliasing.is_obscured) && array.is_written() && !array.is_restrict) {
        array.require({"crosstune_alone()"}, place,
                      "other threads may be using it; if not, make it restrict");
    }
    if (offloads) {
        array.require({fmt::format("!{}_size || !(crosstune_on_device({}) || "
                                   "crosstune_on_device({} - 1))",
                                   array.copy, names.begin(), names.end())},
                      place, "a device already holds it");
    }
    for (const Access& access : array.accesses) {
        if (access.seems_outside && access.on_device) {
            array.require({names.shared()}, access.name->begin,
                          "a subscript here leaves its section, on a device");
        }
    }
    array.requirements.insert(array.requirements.end(), found.begin(), found.end());
}

std::string test_requirements(const File& file, const std::vector<Array>& arrays,
                              const std::string& fits, bool can_fall_back) {
    std::string code = fmt::format("    int {} __attribute__((unused)) = 1;\n", fits);
    std::set<std::string> tested;
    for (const Array& array : arrays) {
        for (const Requirement& each : array.requirements) {
            if (!tested.insert(each.before + each.condition.text).second) {
                continue;
            }
            const std::string message = fmt::format(
                "{}: cannot transform {}: {}{}", file.source.place(each.place), array.name(),
                each.otherwise, can_fall_back ? ". The block runs in the original layout" : "");
            code += each.before;
            // There is nothing to say where a section is empty.
            code +=
                can_fall_back
                    ? fmt::format("    if ({0}) if (__builtin_expect(!({1}), 0))\n        {0} = "
                                  "crosstune_decline(&{0}_said, {2}_size != 0, {3});\n",
                                  fits, each.condition.text, array.copy, in_quotes(message))
                    : fmt::format("    crosstune_require({},\n        {});\n", each.condition.text,
                                  in_quotes(message));
            code += each.after;
        }
    }
    return code;
}

} // namespace crosstune::translator
