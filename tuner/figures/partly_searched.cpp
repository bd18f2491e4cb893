#include "tuner/figures/partly_searched.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::figures {

std::string partly_searched(const MatrixReport& matrix) {
    std::vector<std::string> partial;
    for (const Cell& cell : matrix.cells) {
        const double searched = cell.source_searched.value_or(1);
        const std::string share = fmt::format("{:.2g}% on {}", 100 * searched, cell.source);
        if (searched < 0.995 && !contains(partial, share)) {
            partial.push_back(share);
        }
    }
    return join(partial);
}

} // namespace crosstune::figures
