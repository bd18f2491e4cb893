// The `--strategy` of `sweep` and `replay`.
#pragma once

#include "clients/cli/options/command.hpp"
#include "system/join_last.hpp"
#include "tuner/search/strategy.hpp"

namespace crosstune::cli {

inline Option strategy_option(std::string& strategy) {
    const std::vector<std::string> names = names_of(strategy_table());
    return {"--strategy", "S", join_last(names, "or"), &strategy, false, names};
}

} // namespace crosstune::cli
