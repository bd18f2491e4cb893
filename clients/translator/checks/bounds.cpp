#include "clients/translator/checks/bounds.hpp"

#include "clients/translator/rewrite/subscripts.hpp"
#include "clients/translator/syntax/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {

std::pair<Polynomial, Polynomial> values_of(Values& values, const Array& array,
                                            std::size_t dimension, const Section& section) {
    const Polynomial start = values.number(section.start);
    return {start, section.length.empty()
                       ? values.prover().on_entry(declared_extent(array, dimension)) - start
                       : values.number(section.length)};
}

void check_subscripts(Values& values, Array& array, bool on_entry) {
    Prover& prover = values.prover();
    for (Access& access : array.accesses) {
        for (const Node* element : access.elements) {
            const Site site{element, values.calls().block_frame()};
            const Facts facts = is_unevaluated(*element) ? Facts() : values.facts_at(site);
            const Node* level = element;
            for (std::size_t d = access.subscripts.size(); d-- > 0 && !is_unevaluated(*element);) {
                const auto [base, subscript] = parts_of_subscript(*level);
                level = &without_conversions(*base);
                const Polynomial index = values.number(site.at(subscript));
                const auto [start, length] = values_of(values, array, d, array.clause.sections[d]);
                const Condition inside =
                    both(prover.never_negative(index - start, facts),
                         prover.never_negative(start + length - 1 - index, facts));
                if (inside.is_never() || (!inside.is_always() && !on_entry)) {
                    access.checked.insert(d);
                    access.seems_outside |= inside.is_never() && prover.follows_loops(index) &&
                                            values.is_unguarded(site) &&
                                            std::ranges::all_of(facts, [&](const Fact& fact) {
                                                return prover.follows_loops(fact.value);
                                            });
                } else {
                    array.require(inside, access.name->begin,
                                  fmt::format("subscript {} here may leave its section", d + 1));
                }
            }
        }
    }
}

} // namespace crosstune::translator
