#include "clients/translator/rewrite/redirections.hpp"

#include "clients/translator/rewrite/subscripts.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::translator {
namespace {

constexpr const char* routine = "#ifdef _OPENACC\n#pragma acc routine seq\n#endif\n";

/// The subscripts of the original. An expanded struct's member is the last.
std::size_t subscripts_of(const Array& array) {
    return array.clause.kind == Clause::Kind::redim ? 1 : array.clause.rank();
}

std::string index_name(std::size_t d) { return fmt::format("crosstune_i{}", d + 1); }

/// Within the copy, from indices that count from the section's start.
std::string offset_in_copy(const Array& array) {
    if (array.clause.kind == Clause::Kind::redim) {
        return flat_offset(array, index_name(0));
    }
    std::vector<std::string> terms;
    for (std::size_t d = 0; d < array.clause.rank(); ++d) {
        terms.push_back(index_name(d) + " * " + Names{array}.stride(d));
    }
    return join(terms, " + ");
}

std::string is_inside(const Array& array, std::size_t d) {
    return fmt::format("(unsigned long){} < (unsigned long){}", index_name(d),
                       Names{array}.length(d));
}

std::string parameters_of(const Array& array) {
    std::string text = "char *crosstune_copy, long crosstune_size";
    for (const std::string& name : Names{array}.scalars()) {
        text += ", long " + name + " __attribute__((unused))";
    }
    return text;
}

/// From an address in the original to the same byte in the copy, if the section holds it.
std::string searching_function(const Array& array) {
    const Names names{array};
    std::string indices;
    std::vector<std::string> inside;
    for (std::size_t d = 0; d < subscripts_of(array); ++d) {
        const std::string start = d == 0 || names.start(d).empty() ? "" : " - " + names.start(d);
        indices += fmt::format("    const long {0} = crosstune_rest / {1}{2};\n"
                               "    crosstune_rest %= {1};\n",
                               index_name(d), names.step(d), start);
        inside.push_back(is_inside(array, d));
    }
    return fmt::format(
        R"({routine}CROSSTUNE_SELDOM char *{copy}_search(long crosstune_at, long crosstune_bytes, int crosstune_writes,
        const char *crosstune_stop, {parameters}) {{
    long crosstune_rest = crosstune_at - {begin};
    if (crosstune_rest + crosstune_bytes <= 0 || crosstune_at >= {end})
        return (char *)crosstune_at;
    if (crosstune_rest < 0 || crosstune_rest % crosstune_size + crosstune_bytes > crosstune_size)
        crosstune_halt(crosstune_stop);
{indices}    if (!({inside}))
        return (char *)crosstune_at;
    if (crosstune_writes)
        *(volatile char *){copy}_mark = 1;
    return crosstune_copy + ({offset}) * crosstune_size + crosstune_rest;
}}
)",
        fmt::arg("routine", routine), fmt::arg("copy", array.copy),
        fmt::arg("parameters", parameters_of(array)), fmt::arg("begin", names.begin()),
        fmt::arg("end", names.end()), fmt::arg("indices", indices),
        fmt::arg("inside", join(inside, " && ")), fmt::arg("offset", offset_in_copy(array)));
}

/// For another name. Addresses on a device with its own memory say nothing about the host's.
std::string redirecting_function(const Array& array, const std::string& passed) {
    const Names names{array};
    return fmt::format(
        R"({routine}CROSSTUNE_ALWAYS char *{copy}_redirect(long crosstune_at, long crosstune_bytes, int crosstune_writes,
        long crosstune_shared, const char *crosstune_stop, {parameters}) {{
    if (__builtin_expect((unsigned long)(crosstune_at + crosstune_bytes - 1 - {begin}) <
                         (unsigned long)({end} + crosstune_bytes - 1 - {begin}) && crosstune_shared, 0))
        return {copy}_search(crosstune_at, crosstune_bytes, crosstune_writes, crosstune_stop, {passed});
    return (char *)crosstune_at;
}}
)",
        fmt::arg("routine", routine), fmt::arg("copy", array.copy),
        fmt::arg("parameters", parameters_of(array)), fmt::arg("begin", names.begin()),
        fmt::arg("end", names.end()), fmt::arg("passed", passed));
}

/// For the array's own subscripts. Each bit of `crosstune_checked` stands for one of them.
std::string element_function(const Array& array, const std::string& passed) {
    const Names names{array};
    std::string indices;
    std::string address = names.begin();
    std::vector<std::string> inside;
    for (std::size_t d = 0; d < subscripts_of(array); ++d) {
        const std::string start = d == 0 || names.start(d).empty() ? "" : " + " + names.start(d);
        indices += "long " + index_name(d) + ", ";
        address += fmt::format(" + ({}{}) * {}", index_name(d), start, names.step(d));
        inside.push_back(
            fmt::format("(!(crosstune_checked & {}) || {})", 1 << d, is_inside(array, d)));
    }
    return fmt::format(
        R"({routine}CROSSTUNE_ALWAYS char *{copy}_element({indices}int crosstune_checked,
        long crosstune_shared, const char *crosstune_stop, {parameters}) {{
    if (__builtin_expect({inside}, 1))
        return crosstune_copy + ({offset}) * crosstune_size;
    const long crosstune_at = {address};
    char *const crosstune_found = {copy}_search(crosstune_at, crosstune_size, 0, crosstune_stop, {passed});
    if (!crosstune_shared && crosstune_found == (char *)crosstune_at)
        crosstune_halt(crosstune_stop);
    return crosstune_found;
}}
)",
        fmt::arg("routine", routine), fmt::arg("copy", array.copy), fmt::arg("indices", indices),
        fmt::arg("parameters", parameters_of(array)), fmt::arg("inside", join(inside, " && ")),
        fmt::arg("offset", offset_in_copy(array)), fmt::arg("address", address),
        fmt::arg("passed", passed));
}

std::string last_arguments(const File& file, const Array& array, std::size_t offset, bool on_device,
                           const std::string& stop) {
    const std::string message =
        fmt::format("{}:{}: {}\n", file.source.name, file.source.line_of(offset), stop);
    return fmt::format("{}, {}, {}_SHAPE", on_device ? Names{array}.shared() : "1",
                       in_quotes(message), array.copy);
}

} // namespace

std::string locating_functions(const Array& array) {
    if (!array.locates_elements()) {
        return "";
    }
    const std::string scalars = join(Names{array}.scalars());
    const std::string passed = "crosstune_copy, crosstune_size, " + scalars;
    return fmt::format(
               "#define {0}_SHAPE (char *)(unsigned long){0}, (long)sizeof({0}_type), {1}\n",
               array.copy, scalars) +
           searching_function(array) +
           (array.redirections.empty() ? "" : redirecting_function(array, passed)) +
           (array.has_checked_access() ? element_function(array, passed) : "");
}

std::string declare_locating(const Array& array) {
    if (!array.locates_elements()) {
        return "";
    }
    const Names names{array};
    std::string code = fmt::format(
        "    volatile char {0}_changed = 0;\n    const long {0}_mark = (long)&{0}_changed;\n",
        array.copy);
    for (std::size_t d = 0; d < subscripts_of(array); ++d) {
        code += fmt::format("    const long {} = (long)sizeof({});\n", names.step(d),
                            d < array.clause.sections.size() ? first_of(array, d + 1)
                                                             : array.copy + "_type");
    }
    // Beyond a declared array lies nothing that the original could use.
    return code + fmt::format("    const long {}_partial = {};\n", array.copy,
                              array.has_extent(0)
                                  ? names.length(0) + " != " + declared_extent(array, 0)
                                  : "1");
}

void rewrite_checked(const File& file, const Array& array, const Access& access, Edits& edits) {
    const Names names{array};
    const std::size_t count = access.subscripts.size();
    unsigned checked = 0;
    for (const std::size_t d : access.checked) {
        checked |= d > 0 ? 1U << d : 0;
    }
    std::vector<std::string> indices;
    // A function's arguments are evaluated in any order, and subscripts from left to right.
    const bool in_order = access.has_effects && count > 1;
    const std::string call = array.copy + "_element(";
    edits.replace(*access.name, fmt::format("(*({}_type *)(void *){}", array.copy,
                                            in_order ? "__extension__({ " : call));
    for (std::size_t d = 0; d < count; ++d) {
        const Tokens inside = access.subscripts[d];
        const std::string start = names.start(d).empty() ? "" : " - " + names.start(d);
        indices.push_back(fmt::format("crosstune_at{}_{}", access.name->begin, d + 1));
        edits.replace(*(&inside.front() - 1),
                      (in_order ? "const long " + indices[d] + " = " : "") + "(long)(");
        std::string after = ")" + start + (in_order ? "; " : ", ");
        if (d + 1 == count) {
            after += in_order ? call + join(indices) + ", " : "";
            after += access.member != nullptr ? fmt::format("{}, ", access.member_index) : "";
            after += fmt::format(
                "{}{}, {}){})",
                access.checked.contains(0) ? "(int)" + array.copy + "_partial | " : "", checked,
                last_arguments(file, array, access.name->begin, access.on_device,
                               fmt::format("a subscript of {0} leaves its section on a device; "
                                           "widen the section of {0} in the transform directive",
                                           array.name())),
                in_order ? "; })" : "");
        }
        edits.replace(*(&inside.back() + 1), after);
    }
    if (access.member != nullptr) {
        edits.replace(*(access.member - 1), "");
        edits.replace(*access.member, "");
    }
}

void wrap_redirections(const File& file, const Array& array, Edits& edits) {
    for (const Redirection& each : array.redirections) {
        const std::string object = spell(each.object);
        const std::string stop = fmt::format("{} overlaps several elements of {}, which the "
                                             "transform directive has moved apart",
                                             object, array.name());
        edits.wrap(
            {each.object.front().begin, each.object.back().end},
            fmt::format("(*(__typeof__({}) *)(void *){}_redirect((long)&(", object, array.copy),
            fmt::format("), (long)sizeof({}), {}, {}))", object, each.writes ? 1 : 0,
                        last_arguments(file, array, each.object[0].begin, each.on_device, stop)));
    }
}

} // namespace crosstune::translator
