// Results as CSV, from any tool. Its reader and writer are in csv/.
#include "tuner/exchange/csv/csv_results.hpp"
#include "tuner/exchange/detail/result_format.hpp"

namespace crosstune::exchange {
namespace {

/// All but XML, and JSON after a comment or a Markdown fence.
bool may_be_csv(std::string_view start) {
    return !start.starts_with('<') &&
           (start.find("\n{") == std::string::npos || !contains(std::string_view("#/`"), start[0]));
}

} // namespace

ResultFormat csv_format() {
    return {.name = "csv",
            .tool = "CSV",
            .title = "CSV",
            .text = TextReading{.is_recognised = may_be_csv, .read = read_csv_results},
            .content_type = "text/csv; charset=utf-8",
            .make_writer = make_csv_writer};
}

} // namespace crosstune::exchange
