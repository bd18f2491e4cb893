#include "clients/cli/views/conversion_view.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::cli {

std::string conversion_text(const ConversionCost& cost) {
    const std::string once =
        time_text(cost.time_ns) + " from and to row-major, apart from the time";
    if (!cost.row_major_time_ns) {
        return once + "; no row-major variant was measured";
    }
    const std::string verdict = cost.pays_after_calls
                                    ? fmt::format("pays after {} call{}", *cost.pays_after_calls,
                                                  *cost.pays_after_calls == 1 ? "" : "s")
                                    : "never pays";
    return fmt::format("{}; {} (row-major takes {})", once, verdict,
                       time_text(*cost.row_major_time_ns));
}

} // namespace crosstune::cli
