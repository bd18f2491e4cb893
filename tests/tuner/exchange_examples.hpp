#pragma once

#include "tests/schema/refusal.hpp"
#include "tuner/exchange/column_choices.hpp"
#include "tuner/exchange/exchange.hpp"

#include <algorithm>

namespace crosstune::testing {

struct Imported : exchange::ReadSummary {
    std::vector<exchange::ResultRow> all;

    [[nodiscard]] bool warns(const std::string& part) const {
        return join(warnings, "\n").find(part) != std::string::npos;
    }
};

/// Reads the text as a file named "f" that arrives `step` bytes at a time.
inline Imported import_text(std::string_view text, std::size_t step = 1 << 16,
                            const exchange::ColumnChoices& choices = {}) {
    Imported imported;
    static_cast<exchange::ReadSummary&>(imported) = exchange::read_results(
        [&](char* buffer, std::size_t size) {
            const std::size_t count = text.copy(buffer, std::min(size, step));
            text.remove_prefix(count);
            return count;
        },
        "f", [&](const exchange::ResultRow& row) { imported.all.push_back(row); }, choices);
    return imported;
}

/// `choices` are as `--column` takes them.
inline Imported import_with(std::string_view text, std::string_view choices) {
    return import_text(text, 1 << 16, exchange::parse_column_choices(choices));
}

inline Value integer(std::int64_t value) { return value; }

} // namespace crosstune::testing
