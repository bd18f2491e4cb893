#include "clients/translator/rewrite/copies.hpp"

#include "clients/translator/rewrite/subscripts.hpp"
#include "clients/translator/syntax/types.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

/// A negative length, as of the inside of a tiny grid, is an empty section.
std::string declare_length(const std::string& name, const std::string& value) {
    return fmt::format(" const long {0}_given = (long)({1}), {0} = {0}_given < 0 ? 0 : {0}_given;",
                       name, value);
}

std::string index_name(const Array& array, std::size_t d) {
    return fmt::format("{}_i{}", array.copy, d + 1);
}

/// The address of the original's element at the loops' indices.
std::string original_address(const Array& array, const char* bytes) {
    const Clause& clause = array.clause;
    std::string element = array.name();
    if (clause.kind == Clause::Kind::redim) {
        std::string flat = index_name(array, 0);
        for (std::size_t d = 1; d < clause.rank(); ++d) {
            flat =
                fmt::format("({}) * {} + {}", flat, Names{array}.extent(d), index_name(array, d));
        }
        return fmt::format("&{}[{}]", element, Names{array}.from_start(0, flat));
    }
    for (std::size_t d = 0; d < clause.sections.size(); ++d) {
        element += "[" + Names{array}.from_start(d, index_name(array, d)) + "]";
    }
    return clause.kind != Clause::Kind::expand
               ? "&" + element
               : fmt::format("({})&{} + {} * (long)sizeof({}_type)", bytes, element,
                             index_name(array, clause.sections.size()), array.copy);
}

std::string copy_address(const Array& array) {
    std::vector<std::string> terms;
    for (std::size_t d = 0; d < array.clause.rank(); ++d) {
        terms.push_back(index_name(array, d) + " * " + Names{array}.stride(d));
    }
    return fmt::format("{0}_bytes + ({1}) * (long)sizeof({0}_type)", array.copy,
                       join(terms, " + "));
}

std::string tile_length(const Array& array, std::size_t d) {
    const std::size_t rank = array.clause.rank();
    const int edge = rank == 2 ? 64 : rank <= 4 ? 16 : 8;
    const Names names{array};
    // Rows that stay contiguous, and rows of small structs, are copied in long runs.
    if (d + 1 == rank) {
        return fmt::format("({} == 1 ? 4096 : {})", names.stride(d), edge);
    }
    return d + 2 == rank ? fmt::format("({} <= 8 ? 512 : {})", names.extent(d + 1), edge)
                         : std::to_string(edge);
}

/// Goes tile by tile, so that whatever the order, both sides use each cache line that they load.
std::string for_each_element(const Array& array, const std::string& statement) {
    const std::size_t rank = array.clause.rank();
    std::string tiles;
    std::string elements;
    for (std::size_t d = 0; d < rank; ++d) {
        const std::string index = index_name(array, d);
        const std::string extent = Names{array}.extent(d);
        const std::string tile = tile_length(array, d);
        tiles += fmt::format("    for (long {0}_tile = 0; {0}_tile < {1}; {0}_tile += {2})\n",
                             index, extent, tile);
        // A short constant extent then gives a constant loop, which compilers unroll.
        elements +=
            fmt::format("    for (long {0} = {1} <= 8 ? 0 : {0}_tile, {0}_end = {0} + {2} < "
                        "{1} ? {0} + {2} : {1}; {0} < {0}_end; ++{0})\n",
                        index, extent, tile);
    }
    // A shared pointer would be read again after every store.
    return fmt::format(
        "#ifdef _OPENMP\n#pragma omp parallel for collapse({0}) if({1}_size > 32768) "
        "firstprivate({1}_bytes{2})\n#endif\n{3}{4}        {{ {5} }}\n",
        rank, array.copy, is_pointer(array.variable) ? ", " + array.name() : "", tiles, elements,
        statement);
}

/// True at the loops' indices if the block may have written there; empty if it may anywhere.
std::string written_condition(const File& file, const Array& array) {
    std::vector<std::string> conditions;
    for (std::size_t d = 0; array.clause.kind != Clause::Kind::redim && d < array.clause.rank();
         ++d) {
        std::vector<std::string> choices;
        for (const long index : array.written_indices(file.macros, d).value_or(std::set<long>())) {
            choices.push_back(
                fmt::format("{} == {}", Names{array}.from_start(d, index_name(array, d)), index));
        }
        if (!choices.empty()) {
            conditions.push_back("if (" + join(choices, " || ") + ") ");
        }
    }
    return join(conditions, "");
}

} // namespace

std::string declare_shape(const File& file, const Array& array, bool offloads) {
    const Clause& clause = array.clause;
    const Names names{array};
    // The user's expressions share one line, so that an error in them points at the directive.
    std::string code = fmt::format("#line {}\n   ", file.syntax.presumed_line(clause.array.begin));
    for (std::size_t d = 0; d < clause.sections.size(); ++d) {
        const Section& section = clause.sections[d];
        if (!names.start(d).empty()) {
            code +=
                fmt::format(" const long {} = (long)({});", names.start(d), spell(section.start));
        }
        code += declare_length(names.length(d),
                               section.length.empty()
                                   ? fmt::format("{} - ({})", declared_extent(array, d),
                                                 Names{array}.from_start(d, "0"))
                                   : spell(section.length));
    }
    for (std::size_t d = 0; d < clause.lengths.size(); ++d) {
        code += declare_length(names.extent(d), spell(clause.lengths[d]));
    }
    std::string element = first_of(array, clause.sections.size());
    if (clause.kind == Clause::Kind::expand) {
        code += fmt::format(" const long {} = {};", names.extent(clause.sections.size()),
                            array.members.size());
        element += "." + array.members.front();
    }
    code += fmt::format("\n    typedef __typeof__({}) {}_type;\n", element, array.copy);
    std::vector<std::string> extents;
    for (std::size_t d = 0; d < clause.rank(); ++d) {
        code += fmt::format("    const long {} = {};\n", names.stride(d), stride_value(array, d));
        extents.push_back(names.extent(d));
    }
    code += fmt::format("    const long {}_size = {};\n", array.copy, join(extents, " * "));
    // As integers, since the first row of an empty section may be anywhere.
    code += fmt::format("    const long {0} __attribute__((unused)) = (long){2} + ({3}) * "
                        "(long)sizeof({2}[0]);\n"
                        "    const long {1} __attribute__((unused)) = {0} + ({4}_size ? {5} : 0) * "
                        "(long)sizeof({2}[0]);\n",
                        names.begin(), names.end(), array.name(), names.from_start(0, "0"),
                        array.copy, names.length(0));
    const bool asks_device = offloads && array.locates_elements();
    return code + fmt::format("    const long {} __attribute__((unused)) = {};\n", names.shared(),
                              asks_device ? "crosstune_shares_memory()" : "1");
}

std::string copy_in(const File& file, const Block& block, const Array& array) {
    return fmt::format("    char *const {0}_bytes = (char *)__builtin_malloc((unsigned long)"
                       "({0}_size + !{0}_size) * sizeof({0}_type));\n",
                       array.copy) +
           fmt::format(
               "    crosstune_require(!!{}_bytes, {});\n", array.copy,
               in_quotes(fmt::format("{}: cannot transform {}: out of memory",
                                     file.source.place(block.directive->begin), array.name()))) +
           for_each_element(
               array, fmt::format("__builtin_memcpy({}, {}, sizeof({}_type));", copy_address(array),
                                  original_address(array, "const char *"), array.copy));
}

std::string declare_copy(const Array& array) {
    return fmt::format("    {0}_type *{1}{0} __attribute__((unused)) = "
                       "({0}_type *)(void *){0}_bytes;\n",
                       array.copy, array.locates_elements() ? "" : "__restrict ");
}

std::string copy_out(const File& file, const Array& array) {
    const std::string statement =
        fmt::format("__builtin_memcpy((void *)({}), {}, sizeof({}_type));",
                    original_address(array, "char *"), copy_address(array), array.copy);
    std::string code = array.is_written()
                           ? for_each_element(array, written_condition(file, array) + statement)
                           : "";
    if (std::ranges::any_of(array.redirections, &Redirection::writes)) {
        code = fmt::format("    if ({}_changed) {{\n{}    }} else {{\n{}    }}\n", array.copy,
                           for_each_element(array, statement), code);
    }
    return code + fmt::format("    __builtin_free({}_bytes);\n", array.copy);
}

} // namespace crosstune::translator
