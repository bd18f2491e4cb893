// A new strategy is a file in strategies/ that defines its maker, and a row here.
#include "tuner/search/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::search {

using StrategyMaker = std::unique_ptr<Strategy>(const StrategySetup& setup);
StrategyMaker make_exhaustive, make_random, make_local, make_evolution, make_model;

const std::vector<StrategyKind>& strategy_table() {
    static const std::vector<StrategyKind> table{
        {.name = "auto",
         .make = make_model,
         .learns = true,
         .uses_sources = true,
         .when_covered = "exhaustive"},
        {.name = "exhaustive", .make = make_exhaustive, .is_unbounded = true},
        {.name = "random", .make = make_random},
        {.name = "local", .make = make_local, .learns = true},
        {.name = "evolution", .make = make_evolution, .learns = true},
        {.name = "model", .make = make_model, .learns = true, .uses_sources = true},
    };
    return table;
}

const StrategyKind& strategy_named(std::string_view name, bool covers) {
    const auto found = std::ranges::find(strategy_table(), name, &StrategyKind::name);
    if (found == strategy_table().end()) {
        std::vector<std::string> names = names_of(strategy_table());
        std::ranges::sort(names);
        throw InputError(
            fmt::format(R"(unknown strategy "{}" ({}))", name, suggest(name, names, "strategies")));
    }
    return covers && !found->when_covered.empty() ? strategy_named(found->when_covered) : *found;
}

void check_strategy(std::string_view name) { strategy_named(name); }

} // namespace crosstune::search
