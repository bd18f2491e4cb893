#include "tuner/exchange/exchange.hpp"

#include "tuner/exchange/csv/csv_results.hpp"
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/json_format.hpp"
#include "tuner/exchange/detail/unpacker.hpp"
#include "tuner/exchange/formats/t4.hpp"

namespace crosstune {
namespace {

using namespace exchange;

std::string_view read_any_format(Unpacker& file, const std::string& name, RowSink& sink) {
    std::string_view start = file.start();
    if (contains(start, '\0')) {
        throw BadFile("this is not UTF-8 text; save it as UTF-8");
    }
    if (std::string mark = "\xEF\xBB\xBF"; start.starts_with(mark)) {
        start.remove_prefix(file.read(mark.data(), mark.size()));
    }
    const std::string text = trim(start);
    if (text.starts_with('<')) {
        throw BadFile("this is XML or HTML, which is not read; have KTT write OutputFormat::JSON");
    }
    const ByteSource source = [&file](char* buffer, std::size_t size) {
        return file.read(buffer, size);
    };
    if (text.starts_with('{') || text.starts_with('[')) {
        return read_json_results(source, sink);
    }
    if (text.find("\n{") != std::string::npos && contains(std::string_view("#/`"), text[0])) {
        throw BadFile("line 1: JSON has no comments or fences; remove what comes before the '{'");
    }
    read_csv_results(source, name, sink);
    return "csv";
}

} // namespace

ReadSummary read_results(const ByteSource& source, const std::string& name,
                         const std::function<void(const ResultRow&)>& sink,
                         const std::vector<ColumnUse>& choices) {
    try {
        Unpacker file(source);
        RowSink rows(name, sink, choices);
        const std::string_view format = read_any_format(file, name, rows);
        if (file.was_cut()) {
            if (format != kernel_tuner_format.name) {
                throw BadFile("the gzip data is cut off; copy or pack it again");
            }
            rows.warn("the gzip data is cut off");
        }
        return rows.finish(format);
    } catch (const BadFile& fault) {
        throw InputError(name + ": " + fault.what());
    }
}

std::unique_ptr<ResultWriter> make_result_writer(ExportFormat format,
                                                 std::vector<std::string> parameter_names,
                                                 std::function<void(std::string_view)> out) {
    return format == ExportFormat::t4 ? make_t4_writer(std::move(out))
                                      : make_csv_writer(std::move(parameter_names), std::move(out));
}

} // namespace crosstune
