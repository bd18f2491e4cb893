#include "clients/translator/rewrite/subscripts.hpp"

#include "clients/translator/rewrite/redirections.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::translator {
namespace {

bool needs_splitting(const Clause& clause) {
    return clause.kind == Clause::Kind::redim &&
           (clause.order.empty() || !std::ranges::is_sorted(clause.order));
}

/// Whether a dimension comes straight after the one before it in the copy too.
bool stays_adjacent(const Clause& clause, std::size_t dimension) {
    const auto at = std::ranges::find(clause.order, dimension);
    return at != clause.order.end() && at != clause.order.begin() && at[-1] + 1 == dimension;
}

/// The arguments that the splitting function takes after the subscript.
std::vector<std::string> splitting_arguments(const Array& array) {
    std::vector<std::string> arguments;
    bool outermost = true;
    for (std::size_t d = 0; d < array.clause.rank(); ++d) {
        outermost = outermost && (d == 0 || stays_adjacent(array.clause, d));
        if (!outermost) {
            arguments.push_back(Names{array}.extent(d));
        }
        if (d + 1 == array.clause.rank() || !stays_adjacent(array.clause, d + 1)) {
            arguments.push_back(Names{array}.stride(d));
        }
    }
    return arguments;
}

/// What goes before and after the user's subscript to make its share of the offset. `stop` is the
/// message for `--check-bounds`, and else empty.
std::pair<std::string, std::string> wrapping(const Array& array, std::size_t d,
                                             const std::string& stop) {
    const Names names{array};
    std::string before = "(long)(";
    std::string after = ")";
    if (!names.start(d).empty()) {
        before = "(" + before;
        after += " - " + names.start(d) + ")";
    }
    if (!stop.empty()) {
        before = "crosstune_within(" + before;
        after += ", " + names.length(d) + ", " + stop + ")";
    }
    if (needs_splitting(array.clause)) {
        return {array.copy + "_at(" + before,
                after + ", " + join(splitting_arguments(array)) + ")"};
    }
    const bool unit = array.clause.kind == Clause::Kind::redim ||
                      (!array.clause.order.empty() && array.clause.order.back() == d);
    return {before, unit ? after : after + " * " + names.stride(d)};
}

/// `p[4 * i + 1]` needs only an exact division, which compilers cancel, so that they can vectorise.
bool rewrite_exactly(const Array& array, const Access& access, Edits& edits) {
    const std::size_t last = array.clause.rank() - 1;
    const Names names{array};
    bool rest_is_one_run = last > 0;
    for (std::size_t d = 1; d < last; ++d) {
        rest_is_one_run = rest_is_one_run && stays_adjacent(array.clause, d);
    }
    if (!access.last_index || !needs_splitting(array.clause) || !rest_is_one_run ||
        !names.start(0).empty()) {
        return false;
    }
    const auto [length, index] = *access.last_index;
    edits.replace(*access.name, array.copy);
    edits.replace(*(access.name + 1), "[(long)(((");
    edits.replace(*(&access.subscripts[0].back() + 1),
                  fmt::format(") - {0}) / {1}) * {2} + {0} * {3}]", index, length,
                              names.stride(last - 1), names.stride(last)));
    return true;
}

void rewrite_access(const Array& array, const Access& access, const std::string& stop,
                    Edits& edits) {
    if (stop.empty() && rewrite_exactly(array, access, edits)) {
        return;
    }
    // C++ evaluates a[i++][i++] from left to right, which a sum would not: (&p[i++ * n])[i++].
    const std::size_t count = access.subscripts.size();
    std::string name;
    for (std::size_t d = 1; access.has_effects && d < count; ++d) {
        name += "(&";
    }
    edits.replace(*access.name, name + array.copy);
    for (std::size_t d = 0; d < count; ++d) {
        const auto [before, after] = wrapping(array, d, stop);
        const Tokens inside = access.subscripts[d];
        const char* const between = access.has_effects ? "])" : " + ";
        const char* const last = access.member != nullptr ? " + " : "]";
        edits.replace(*(&inside.front() - 1), (d == 0 || access.has_effects ? "[" : "") + before);
        edits.replace(*(&inside.back() + 1), after + (d + 1 < count ? between : last));
    }
    if (access.member != nullptr) {
        edits.replace(*(access.member - 1), "");
        edits.replace(*access.member,
                      fmt::format("{} * {}]", access.member_index, Names{array}.stride(count)));
    }
}

} // namespace

std::string Names::start(std::size_t dimension) const {
    const auto& sections = array.clause.sections;
    const std::string given = dimension < sections.size() ? spell(sections[dimension].start) : "";
    return given.empty() || given == "0" ? "" : fmt::format("{}_from{}", array.copy, dimension + 1);
}

std::string Names::length(std::size_t dimension) const {
    return array.clause.kind == Clause::Kind::redim ? array.copy + "_length" : extent(dimension);
}

std::string Names::extent(std::size_t dimension) const {
    return fmt::format("{}_n{}", array.copy, dimension + 1);
}

std::string Names::stride(std::size_t dimension) const {
    return fmt::format("{}_s{}", array.copy, dimension + 1);
}

std::string Names::from_start(std::size_t dimension, const std::string& index) const {
    return start(dimension).empty() ? index : start(dimension) + " + " + index;
}

std::string Names::step(std::size_t dimension) const {
    return fmt::format("{}_step{}", array.copy, dimension + 1);
}

std::vector<std::string> Names::scalars() const {
    std::set<std::string> names;
    for (std::size_t d = 0; d < array.clause.rank(); ++d) {
        names.insert({start(d), length(d), extent(d), stride(d)});
    }
    if (array.locates_elements()) {
        names.insert({begin(), end(), shared(), array.copy + "_mark", array.copy + "_partial"});
        for (std::size_t d = 0; d < array.clause.rank(); ++d) {
            names.insert(step(array.clause.kind == Clause::Kind::redim ? 0 : d));
        }
    }
    names.erase("");
    return {names.begin(), names.end()};
}

std::string first_of(const Array& array, std::size_t subscripts) {
    std::string text = array.name();
    for (std::size_t d = 0; d < subscripts; ++d) {
        text += "[0]";
    }
    return text;
}

std::string declared_extent(const Array& array, std::size_t dimension) {
    return fmt::format("(long)(sizeof({0}) / (sizeof({1}) + !sizeof({1})))",
                       first_of(array, dimension), first_of(array, dimension + 1));
}

std::string flat_offset(const Array& array, const std::string& index) {
    return needs_splitting(array.clause)
               ? fmt::format("{}_at({}, {})", array.copy, index, join(splitting_arguments(array)))
               : index;
}

std::string stride_value(const Array& array, std::size_t dimension) {
    const Clause& clause = array.clause;
    std::vector<std::string> factors;
    for (std::size_t other = 0; other < clause.rank(); ++other) {
        if (clause.order.empty() && other != dimension) {
            factors.push_back(fmt::format("(CROSSTUNE_INSIDE({}, {}, {}) ? {} : 1)",
                                          clause.parameter, other + 1, dimension + 1,
                                          Names{array}.extent(other)));
        } else if (std::ranges::find(clause.order, other) >
                   std::ranges::find(clause.order, dimension)) {
            factors.push_back(Names{array}.extent(other));
        }
    }
    return factors.empty() ? "1" : join(factors, " * ");
}

std::string splitting_function(const Array& array) {
    if (!needs_splitting(array.clause)) {
        return "";
    }
    const Names names{array};
    // Dimensions that stay adjacent are divided out together, which saves divisions.
    std::string rest = "crosstune_flat";
    std::vector<std::string> terms;
    for (std::size_t d = array.clause.rank(); d-- > 0;) {
        const std::string stride = names.stride(d);
        std::string extent = names.extent(d);
        while (stays_adjacent(array.clause, d)) {
            extent += " * " + names.extent(--d);
        }
        terms.push_back(d == 0 ? fmt::format("{} * {}", rest, stride)
                               : fmt::format("{} % ({}) * {}", rest, extent, stride));
        rest += fmt::format(" / ({})", extent);
    }
    return fmt::format("#ifdef _OPENACC\n#pragma acc routine seq\n#endif\n"
                       "CROSSTUNE_ROUTINE long {}_at(long crosstune_flat, long {}) {{\n"
                       "    return {};\n}}\n",
                       array.copy, join(splitting_arguments(array), ", long "),
                       join(terms, " +\n           "));
}

void rewrite_accesses(const File& file, const Array& array, bool check_bounds, Edits& edits) {
    for (const Access& access : array.accesses) {
        if (!access.checked.empty()) {
            rewrite_checked(file, array, access, edits);
            continue;
        }
        const std::string stop =
            fmt::format("{}:{}: a subscript of {} leaves its section\n", file.source.name,
                        file.source.line_of(access.name->begin), array.name());
        rewrite_access(array, access, check_bounds ? in_quotes(stop) : "", edits);
    }
}

} // namespace crosstune::translator
