#include "tuner/exchange/csv/csv_table.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace crosstune::exchange {
namespace {

constexpr std::size_t npos = std::string_view::npos;

struct Record {
    /// Without the empty ones at the end.
    std::vector<std::string> cells;
    std::size_t written = 0;
    std::size_t bytes = 0;
    std::size_t lines = 0;
    /// The first fault, if there is one, and its column.
    std::string fault;
    std::size_t fault_column = 0;

    void fail(const std::string& why) {
        if (fault.empty()) {
            fault = why;
            fault_column = written;
        }
    }
};

std::size_t count_line_ends(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        count += text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n") ? 1 : 0;
    }
    return count;
}

/// Moves `at` from an opening quote to just past the closing one.
std::string take_quoted(std::string_view text, std::size_t& at, Record& record) {
    std::string cell;
    while (true) {
        const std::size_t quote = text.find('"', ++at);
        if (quote == npos) {
            record.fail("this cell's opening quote is never closed");
            at = text.size();
            return cell;
        }
        cell += text.substr(at, quote - at);
        at = quote + 1;
        if (text.substr(at, 1) != "\"") {
            return cell;
        }
        cell += '"';
    }
}

/// The record that `text` starts with.
Record parse_record(std::string_view text, char separator) {
    text = text.substr(0, most_csv_row_bytes + 2);
    const std::string ends{separator, '\r', '\n'};
    const std::string_view padding = separator == '\t' ? " " : " \t";
    Record record;
    std::size_t at = 0;
    for (bool more = true; more;) {
        at = std::min(text.find_first_not_of(padding, at), text.size());
        const bool quoted = text.substr(at, 1) == "\"";
        std::string cell = quoted ? take_quoted(text, at, record) : "";
        const std::size_t end = std::min(text.find_first_of(ends, at), text.size());
        if (std::string rest = trim(text.substr(at, end - at)); !quoted) {
            cell = std::move(rest);
        } else if (!rest.empty()) {
            record.fail("text follows the closing quote; write a quote within a cell twice");
        }
        if (const std::string plain = plain_text(cell); plain != cell) {
            cell = trim(plain);
        }
        at = end;
        if (at > most_csv_row_bytes) {
            record.fail(fmt::format("a row may have at most {}", bytes_text(most_csv_row_bytes)));
        } else if (!cell.empty() && record.written >= most_csv_columns) {
            record.fail(fmt::format("a table may have at most {} columns", most_csv_columns));
        } else if (!cell.empty()) {
            record.cells.resize(record.written);
            record.cells.push_back(std::move(cell));
        }
        ++record.written;
        more = at < text.size() && text[at] == separator;
        at = std::min(at + 1, text.size());
    }
    record.bytes = at > 0 && text.substr(at - 1, 2) == "\r\n" ? at + 1 : at;
    record.lines = count_line_ends(text.substr(0, record.bytes));
    return record;
}

/// The start of a file as one separator would divide it.
struct Sample {
    char separator = 0;
    std::vector<Record> records;
    std::size_t header = 0;
    bool header_is_known = false;
    /// Rows that suit the header, less a penalty for those that do not.
    std::ptrdiff_t fit = 0;
};

std::optional<std::size_t> known_header(const std::vector<Record>& records,
                                        const CsvTable::HeaderTest& is_header) {
    for (std::size_t i = 0; is_header && i < records.size(); ++i) {
        std::vector<std::string> cells;
        for (const std::string& cell : records[i].cells) {
            cells.push_back(lower_case(trim(cell)));
        }
        if (!cells.empty() && is_header(cells)) {
            return i;
        }
    }
    return std::nullopt;
}

std::size_t header_by_shape(const std::vector<Record>& records) {
    std::map<std::size_t, std::size_t> rows_of_width;
    std::size_t usual = 0;
    for (const Record& record : records) {
        if (const std::size_t width = record.cells.size(); width > 1) {
            const std::size_t count = ++rows_of_width[width];
            usual = count >= rows_of_width[usual] ? width : usual;
        }
    }
    const auto header = std::ranges::find_if(records, [usual](const Record& record) {
        const auto filled = record.cells.size() - std::ranges::count(record.cells, "");
        return !record.fault.empty() ||
               (record.cells.size() >= usual && filled >= (usual > 1 ? 2U : 1U) &&
                !record.cells.front().starts_with("# "));
    });
    return header == records.end() ? 0 : header - records.begin();
}

Sample take_sample(std::string_view text, char separator, const CsvTable::HeaderTest& is_header) {
    Sample sample{.separator = separator};
    while (!text.empty() && sample.records.size() < csv_sample_rows) {
        text.remove_prefix(sample.records.emplace_back(parse_record(text, separator)).bytes);
    }
    const std::optional<std::size_t> known = known_header(sample.records, is_header);
    sample.header_is_known = known.has_value();
    sample.header = known ? *known : header_by_shape(sample.records);
    for (std::size_t i = sample.header; i < sample.records.size(); ++i) {
        if (const Record& record = sample.records[i]; !record.cells.empty()) {
            const bool fits = record.written > 1 && record.fault.empty() &&
                              record.cells.size() <= sample.records[sample.header].cells.size();
            sample.fit += fits ? 1 : -2;
        }
    }
    return sample;
}

std::tuple<bool, bool, std::ptrdiff_t> likelihood(const Sample& sample) {
    const bool divides = sample.records[sample.header].cells.size() > 1;
    return {divides, sample.header_is_known, sample.fit};
}

bool needs_apostrophe(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of("' \n"), text.size()));
    const bool is_number =
        text.find_first_not_of("+-.0123456789eE") == npos && read_number(text).with_point;
    return !text.empty() && contains(std::string_view("=+-@\t\r"), text.front()) && !is_number;
}

std::string excerpt(const std::string& cell) {
    constexpr std::size_t longest = 60;
    return cell.size() > longest ? cell.substr(0, longest) + "..." : cell;
}

} // namespace

CsvTable::CsvTable(std::string file_name, Source source, const HeaderTest& is_header)
    : file_name_(std::move(file_name)), source_(std::move(source)) {
    refill();
    read_preamble();
    const std::string_view text = std::string_view(buffer_).substr(position_);
    if (text.empty()) {
        throw InputError(file_name_ + ": the file is empty");
    }
    // A comma comes last and so loses ties, because it is also a decimal mark.
    std::vector<Sample> samples;
    for (const char separator : separator_ != 0 ? std::string{separator_} : "\t;,") {
        samples.push_back(take_sample(text, separator, is_header));
    }
    const auto best = std::ranges::max_element(samples, {}, likelihood);
    separator_ = best->separator;
    for (std::size_t i = 0; i < best->header; ++i) {
        position_ += best->records[i].bytes;
        line_ += best->records[i].lines;
    }
    if (CsvRow header; read_row(header)) {
        header_ = std::move(header);
    } else {
        throw InputError(file_name_ + ": the file is empty");
    }
    column_marks_.resize(header_.cells.size());
    // The last record may be cut short by the end of the buffer.
    const std::size_t whole = best->records.size() - (source_ended_ ? 0 : 1);
    for (std::size_t i = best->header + 1; i < whole; ++i) {
        CsvRow row{.cells = std::move(best->records[i].cells)};
        note_marks(row);
        if (!row.cells.empty() && row.cells != header_.cells) {
            first_rows_.push_back(std::move(row.cells));
        }
    }
}

/// Keeps a row of the greatest length ahead of the position.
void CsvTable::refill() {
    if (source_ended_ || buffer_.size() - position_ >= most_csv_row_bytes + 2) {
        return;
    }
    buffer_.erase(0, position_);
    position_ = 0;
    std::size_t filled = buffer_.size();
    while (!source_ended_ && filled < 2 * most_csv_row_bytes) {
        // In steps, since most files are far smaller than the longest row.
        buffer_.resize(std::min(filled + 16 * 1024, 2 * most_csv_row_bytes));
        const std::size_t count = source_(buffer_.data() + filled, buffer_.size() - filled);
        filled += count;
        source_ended_ = count == 0;
    }
    buffer_.resize(filled);
    if (const std::size_t zero = buffer_.find('\0'); zero != npos) {
        throw InputError(fmt::format("{}: line {}: this is not UTF-8 text; save it as CSV UTF-8",
                                     file_name_, line_ + count_line_ends(buffer_.substr(0, zero))));
    }
}

void CsvTable::read_preamble() {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    position_ = buffer_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    std::string_view text = std::string_view(buffer_).substr(position_);
    text.remove_prefix(text.starts_with('"') ? 1 : 0);
    if (text.size() > 4 && lower_case(text.substr(0, 4)) == "sep=" &&
        contains(std::string_view(",;\t|"), text[4])) {
        separator_ = text[4];
        position_ += parse_record(std::string_view(buffer_).substr(position_), separator_).bytes;
        ++line_;
    }
}

bool CsvTable::read_row(CsvRow& row) {
    for (refill(); position_ < buffer_.size(); refill()) {
        Record record = parse_record(std::string_view(buffer_).substr(position_), separator_);
        if (!record.fault.empty()) {
            throw InputError(place(line_, record.fault_column) + ": " + record.fault);
        }
        row = {line_, std::move(record.cells), record.written};
        position_ += record.bytes;
        line_ += record.lines;
        if (!row.cells.empty() && row.cells != header_.cells) {
            return true;
        }
    }
    return false;
}

bool CsvTable::next(CsvRow& row) {
    if (!read_row(row)) {
        return false;
    }
    if (row.cells.size() > header_.cells.size()) {
        refuse(row, row.cells.size() - 1,
               fmt::format(R"("{}" lies beyond the {} columns of the header on line {}; )"
                           "quote a cell that holds the separator",
                           excerpt(row.cells.back()), header_.cells.size(), header_.line));
    }
    row.cells.resize(header_.cells.size());
    note_marks(row);
    return true;
}

std::optional<std::size_t> CsvTable::column(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
        const std::string key = csv_key(name);
        std::optional<std::size_t> found;
        for (std::size_t i = 0; i < header_.cells.size(); ++i) {
            if (csv_key(header_.cells[i]) != key) {
                continue;
            }
            if (found) {
                refuse(header_, i, fmt::format("column {} has the same heading", *found + 1));
            }
            found = i;
        }
        if (found) {
            return found;
        }
    }
    return std::nullopt;
}

void CsvTable::note_marks(const CsvRow& row) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), column_marks_.size()); ++i) {
        if (row.cells[i].find_first_of(".,") == npos) {
            continue;
        }
        const auto [with_point, with_comma] = read_number(row.cells[i]);
        if (with_point.has_value() != with_comma.has_value()) {
            column_marks_[i].insert(with_point ? '.' : ',');
            file_marks_.insert(with_point ? '.' : ',');
        }
    }
}

/// For a number whose one mark, `mark`, could be of either kind; 0 if nothing settles it.
char CsvTable::decimal_mark_for(std::size_t column, char mark) const {
    if (const DecimalMarks& own = column_marks_.at(column); !own.empty()) {
        return own.size() == 1 ? *own.begin() : '\0';
    }
    // Other columns may hold versions or lists, so they can confirm a decimal mark but cannot
    // turn one into a thousands separator.
    const bool is_confirmed = file_marks_.contains(mark) || (separator_ == ',' && mark == '.');
    return is_confirmed && !file_marks_.contains(mark == '.' ? ',' : '.') ? mark : '\0';
}

std::optional<double> CsvTable::reading(std::string_view cell, std::size_t column) const {
    const auto [with_point, with_comma] = read_number(cell);
    if (!with_point || !with_comma || *with_point == *with_comma) {
        return with_point ? with_point : with_comma;
    }
    const char decimal_mark = decimal_mark_for(column, contains(cell, '.') ? '.' : ',');
    return decimal_mark == '.' ? with_point : decimal_mark == ',' ? with_comma : std::nullopt;
}

double CsvTable::number(const CsvRow& row, std::size_t column) const {
    const std::string& cell = row.cells.at(column);
    if (const auto value = reading(cell, column)) {
        return *value;
    }
    const auto [with_point, with_comma] = read_number(cell);
    if (!with_point) {
        refuse(row, column, fmt::format(R"("{}" is not a finite number)", excerpt(cell)));
    }
    const auto [small, large] = contains(cell, '.') ? std::pair(*with_point, *with_comma)
                                                    : std::pair(*with_comma, *with_point);
    refuse(row, column,
           fmt::format(R"("{0}" is ambiguous: it could be {1} or {2}; write {0}0 for the )"
                       "first, or save the file without thousands separators",
                       cell, small, large));
}

std::string CsvTable::place(std::size_t line, std::size_t column) const {
    const bool named = column < header_.cells.size() && !header_.cells[column].empty();
    return fmt::format("{}: line {}, column {}{}", file_name_, line, column + 1,
                       named ? " (" + excerpt(header_.cells[column]) + ")" : "");
}

void CsvTable::refuse(const CsvRow& row, std::size_t column, const std::string& why) const {
    throw InputError(place(row.line, column) + ": " + why);
}

void CsvTable::refuse_header(const std::string& why) const {
    throw InputError(fmt::format("{}: line {}: {}", file_name_, header_.line, why));
}

std::string csv_key(std::string_view heading) {
    std::string key = name_key(heading);
    std::ranges::replace_if(key, [](char c) { return c == '_' || c == '-'; }, ' ');
    return plain_name(key);
}

std::string csv_cell(std::string_view text) {
    std::string cell = (needs_apostrophe(text) ? "'" : "") + std::string(text);
    if (cell.find_first_of(",;\t\"\r\n") == npos && trim(cell) == cell) {
        return cell;
    }
    return '"' + join(split(cell, '"'), R"("")") + '"';
}

std::string csv_text(std::string_view cell) {
    return std::string(cell.substr(cell.starts_with('\'') && needs_apostrophe(cell) ? 1 : 0));
}

} // namespace crosstune::exchange
