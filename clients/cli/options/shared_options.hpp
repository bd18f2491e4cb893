// Single options that several commands have.
#pragma once

#include "clients/cli/options/command.hpp"
#include "system/text.hpp"
#include "tuner/search/strategy.hpp"

namespace crosstune::cli {

inline Option strategy_option(std::string& strategy) {
    const std::vector<std::string> names = names_of(search::strategy_table());
    return {"--strategy", "S", join_last(names, "or"), &strategy, false, names};
}

inline Option log_format_option(std::string& format) {
    return {"--log-format", "text|json", "For standard error (CROSSTUNE_LOG_FORMAT)", &format};
}

} // namespace crosstune::cli
