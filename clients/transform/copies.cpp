#include "clients/transform/copies.hpp"

#include "clients/transform/subscripts.hpp"
#include "clients/transform/types.hpp"
#include "schema/text.hpp"

#include <fmt/core.h>

namespace crosstune::transform {
namespace {

/// `a[0][0]`
std::string first_of(const Array& array, std::size_t subscripts) {
    std::string text = array.name();
    for (std::size_t d = 0; d < subscripts; ++d) {
        text += "[0]";
    }
    return text;
}

std::string declared_extent(const Array& array, std::size_t d) {
    return fmt::format("(long)(sizeof({}) / (sizeof({}) + !sizeof({})))", first_of(array, d),
                       first_of(array, d + 1), first_of(array, d + 1));
}

std::string from_start(const Array& array, std::size_t d, const std::string& index) {
    const std::string start = Names{array}.start(d);
    return start.empty() ? index : start + " + " + index;
}

std::string require(const File& file, const Block& block, const Array& array,
                    const std::string& condition, const std::string& otherwise) {
    const std::string message =
        fmt::format("{}: cannot transform {}: {}", file.source.place(block.directive->begin),
                    array.name(), otherwise);
    return fmt::format("    crosstune_require({},\n        {});\n", condition, quoted(message));
}

/// A negative length, as of the inside of a tiny grid, is an empty section.
std::string declare_length(const std::string& name, const std::string& value) {
    return fmt::format(" const long {0}_given = (long)({1}), {0} = {0}_given < 0 ? 0 : {0}_given;",
                       name, value);
}

/// The bytes from the array's start to the end of the last row of its section, as two integers.
std::string memory_of(const Array& array) {
    const Names names{array};
    const std::string start = names.start(0);
    return fmt::format("(unsigned long)({0} + {1}), {2}_size ? (unsigned long)({0} + ({3})) : 0",
                       array.name(),
                       start.empty() ? "0" : fmt::format("({0} < 0 ? {0} : 0)", start), array.copy,
                       from_start(array, 0, names.length(0)));
}

std::string memory_of(const Neighbour& neighbour, const std::vector<Array>& transformed) {
    const auto found = std::ranges::find(transformed, neighbour.name, &Array::name);
    if (found != transformed.end()) {
        return memory_of(*found);
    }
    return neighbour.is_pointer
               ? fmt::format("(unsigned long){0}, (unsigned long){0} + 1", neighbour.name)
               : fmt::format("(unsigned long)&{0}, (unsigned long)&{0} + sizeof({0})",
                             neighbour.name);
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
        return fmt::format("&{}[{}]", element, from_start(array, 0, flat));
    }
    for (std::size_t d = 0; d < clause.sections.size(); ++d) {
        element += "[" + from_start(array, d, index_name(array, d)) + "]";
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
                fmt::format("{} == {}", from_start(array, d, index_name(array, d)), index));
        }
        if (!choices.empty()) {
            conditions.push_back("if (" + join(choices, " || ") + ") ");
        }
    }
    return join(conditions, "");
}

} // namespace

std::string declare_shape(const File& file, const Block& block, const Array& array) {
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
        code += declare_length(
            names.length(d),
            section.length.empty()
                ? fmt::format("{} - ({})", declared_extent(array, d), from_start(array, d, "0"))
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
    if (clause.kind == Clause::Kind::redim) {
        code += require(file, block, array, array.copy + "_size == " + names.length(0),
                        "the new lengths do not multiply to the length of the section");
    }
    return code;
}

std::string check_entry(const File& file, const Block& block, const Array& array,
                        const Aliasing& aliasing, const std::vector<Array>& all, bool offloads) {
    const Names names{array};
    std::string code;
    const auto add = [&](const std::string& condition, const std::string& otherwise) {
        code += require(file, block, array, condition, otherwise);
    };
    for (std::size_t d = 0; d < array.clause.sections.size(); ++d) {
        if (array.has_extent(d)) {
            add(fmt::format("crosstune_fits({}, {}, {})", from_start(array, d, "0"),
                            names.length(d), declared_extent(array, d)),
                fmt::format("the section is outside dimension {}", d + 1));
        }
    }
    for (std::size_t i = 0; i < array.members.size(); ++i) {
        add(fmt::format("__builtin_offsetof(__typeof__({0}), {1}) == {2} * sizeof({3}_type) && "
                        "sizeof({0}.{1}) == sizeof({3}_type)",
                        first_of(array, array.clause.sections.size()), array.members[i], i,
                        array.copy),
            "its struct is not the one that was translated");
    }
    for (const Neighbour& neighbour : aliasing.neighbours) {
        add(fmt::format("crosstune_apart({}, {})", memory_of(array), memory_of(neighbour, all)),
            neighbour.name + " points into it");
    }
    if (aliasing.is_exposed && array.is_written() && !array.is_restrict) {
        add("crosstune_alone()", "other threads may be using it; if not, make it restrict");
    }
    if (offloads) {
        add(fmt::format("!{}_size || !crosstune_on_device((unsigned long)({} + ({})))", array.copy,
                        array.name(), from_start(array, 0, "0")),
            "a device already holds it");
    }
    return code;
}

std::string copy_in(const File& file, const Block& block, const Array& array) {
    return fmt::format("    char *const {0}_bytes = (char *)__builtin_malloc((unsigned long)"
                       "({0}_size + !{0}_size) * sizeof({0}_type));\n",
                       array.copy) +
           require(file, block, array, "!!" + array.copy + "_bytes", "out of memory") +
           for_each_element(
               array, fmt::format("__builtin_memcpy({}, {}, sizeof({}_type));", copy_address(array),
                                  original_address(array, "const char *"), array.copy));
}

std::string declare_copy(const Array& array) {
    return fmt::format("    {0}_type *__restrict {0} __attribute__((unused)) = "
                       "({0}_type *)(void *){0}_bytes;\n",
                       array.copy);
}

std::string copy_out(const File& file, const Array& array) {
    const std::string statement = fmt::format(
        "{}__builtin_memcpy((void *)({}), {}, sizeof({}_type));", written_condition(file, array),
        original_address(array, "char *"), copy_address(array), array.copy);
    return (array.is_written() ? for_each_element(array, statement) : "") +
           fmt::format("    __builtin_free({}_bytes);\n", array.copy);
}

} // namespace crosstune::transform
