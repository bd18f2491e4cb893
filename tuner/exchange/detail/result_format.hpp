// The table of results file formats. Detection, the lists in messages and export derive from it.
#pragma once

#include "tuner/exchange/detail/json_format.hpp"

namespace crosstune::exchange {

/// How a format that starts with a JSON object is recognised and read.
struct JsonReading {
    /// The member that holds the rows. Empty if they follow the object, one a line.
    std::string_view rows_key;
    /// How that member's value starts: `[` for a list, `{` for an object.
    char rows_opening = '[';
    /// Whether these members show that the file is of this format. Where the formats with its
    /// `rows_key` all say no, or lack this, the first of them is taken.
    bool (*is_recognised)(const JsonHeader& header) = nullptr;
    /// Once these members are read, nothing that follows could change the meaning of a row. With
    /// none, rows are held until the object has ended.
    std::vector<std::string_view> header_keys;
    /// For a format with a `rows_key`.
    EntryReader (*make_reader)(const JsonHeader& header, RowSink& sink) = nullptr;
    /// For one without.
    void (*read_lines)(const JsonHeader& header, JsonStream& stream, RowSink& sink) = nullptr;
};

/// The `make_reader` of a class that is constructed so, and is called with each row.
template <class Reader>
EntryReader reader_of(const JsonHeader& header, RowSink& sink) {
    return Reader(header, sink);
}

/// How any other format is recognised and read.
struct TextReading {
    /// Given the start of the file. The first format of the table that says yes is taken.
    bool (*is_recognised)(std::string_view start) = nullptr;
    void (*read)(const ByteSource& source, const std::string& name, RowSink& sink) = nullptr;
};

/// A row of the table. It fills in either `json` or `text`.
struct ResultFormat {
    /// As reports and `export --format` spell it.
    std::string_view name;
    /// What the help calls it.
    std::string_view tool;
    /// What messages call it.
    std::string_view title;
    /// Whether an interrupted run leaves a file that is cut off, whose whole rows are still good.
    bool may_be_cut_off = false;
    JsonReading json;
    TextReading text;
    /// These two are for a format that can be exported.
    std::string_view content_type;
    decltype(ExportFormat::make_writer) make_writer = nullptr;
};

const std::vector<ResultFormat>& format_table();

/// Reads a file that starts as JSON, and returns the format that it turned out to have.
const ResultFormat& read_json_results(const ByteSource& source, RowSink& sink);

} // namespace crosstune::exchange
