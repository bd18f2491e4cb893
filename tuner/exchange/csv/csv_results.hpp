// Results as CSV: one measurement a row, one parameter a column.
#pragma once

#include "tuner/exchange/detail/row_sink.hpp"

namespace crosstune::exchange {

/// Whether a parameter's cell with this text is read as that very string.
bool reads_as_string(std::string_view text);

void read_csv_results(const ByteSource& source, const std::string& name, RowSink& sink);

std::unique_ptr<ResultWriter> make_csv_writer(const std::vector<std::string>& parameter_names,
                                              ByteSink out);

} // namespace crosstune::exchange
