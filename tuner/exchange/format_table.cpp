// A new format is a file in formats/ that describes it, and a row here.
#include "tuner/exchange/detail/result_format.hpp"

namespace crosstune::exchange {

using FormatDescription = ResultFormat();
FormatDescription t4_format, kernel_tuner_format, ktt_format, clblast_format, wisdom_format,
    csv_format;

const std::vector<ResultFormat>& format_table() {
    static const std::vector<ResultFormat> table{t4_format(), kernel_tuner_format(), ktt_format(),
                                                 clblast_format(), wisdom_format(),
                                                 // It takes nearly any text, so it comes last.
                                                 csv_format()};
    return table;
}

} // namespace crosstune::exchange
