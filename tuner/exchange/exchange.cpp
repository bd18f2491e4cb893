#include "tuner/exchange/exchange.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/result_format.hpp"
#include "tuner/exchange/detail/unpacker.hpp"

#include <fmt/core.h>

namespace crosstune::exchange {
namespace {

const ResultFormat& read_any_format(Unpacker& file, const std::string& name, RowSink& sink) {
    std::string_view start = file.start();
    if (contains(start, '\0')) {
        throw BadFile("this is not UTF-8 text; save it as UTF-8");
    }
    if (std::string mark = "\xEF\xBB\xBF"; start.starts_with(mark)) {
        start.remove_prefix(file.read(mark.data(), mark.size()));
    }
    const std::string text = trim(start);
    const ByteSource source = [&file](char* buffer, std::size_t size) {
        return file.read(buffer, size);
    };
    if (text.starts_with('{') || text.starts_with('[')) {
        return read_json_results(source, sink);
    }
    for (const ResultFormat& format : format_table()) {
        if (format.text.is_recognised != nullptr && format.text.is_recognised(text)) {
            format.text.read(source, name, sink);
            return format;
        }
    }
    throw BadFile(text.starts_with('<')
                      ? "this is XML or HTML, which is not read; have KTT write OutputFormat::JSON"
                      : "line 1: JSON has no comments or fences; remove what comes before the '{'");
}

} // namespace

ReadSummary read_results(const ByteSource& source, const std::string& name,
                         const std::function<void(const ResultRow&)>& sink,
                         const std::vector<ColumnUse>& choices) {
    try {
        Unpacker file(source);
        RowSink rows(name, sink, choices);
        const ResultFormat& format = read_any_format(file, name, rows);
        if (file.was_cut()) {
            if (!format.may_be_cut_off) {
                throw BadFile("the gzip data is cut off; copy or pack it again");
            }
            rows.warn("the gzip data is cut off");
        }
        return rows.finish(format.name);
    } catch (const BadFile& fault) {
        throw InputError(name + ": " + fault.what());
    }
}

std::vector<std::string> imported_tools() {
    std::vector<std::string> tools;
    for (const ResultFormat& format : format_table()) {
        tools.emplace_back(format.tool);
    }
    return tools;
}

std::vector<ExportFormat> export_formats() {
    std::vector<ExportFormat> formats;
    for (const ResultFormat& format : format_table()) {
        if (format.make_writer != nullptr) {
            formats.push_back({format.name, format.content_type, format.make_writer});
        }
    }
    return formats;
}

ExportFormat export_format(std::string_view name) {
    for (const ExportFormat& format : export_formats()) {
        if (format.name == name) {
            return format;
        }
    }
    throw InputError(fmt::format(R"(results cannot be written as "{}")", name));
}

} // namespace crosstune::exchange
