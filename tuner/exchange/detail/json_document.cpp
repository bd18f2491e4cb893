// Walks the outer object of a JSON results file, and finds out which format it is.
#include "system/text.hpp"
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/result_format.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {
namespace {

std::string formats_read() {
    std::vector<std::string> titles;
    for (const ResultFormat& format : format_table()) {
        titles.emplace_back(format.title);
    }
    return "results are read from " + join_last(titles, "and");
}

/// The members that hold rows in some format, of those whose value starts with one of `openings`.
std::vector<std::string> rows_keys(std::string_view openings) {
    std::vector<std::string> keys;
    for (const char opening : openings) {
        for (const ResultFormat& format : format_table()) {
            const std::string_view key = format.json.rows_key;
            if (format.json.rows_opening == opening && !key.empty() && !contains(keys, key)) {
                keys.emplace_back(key);
            }
        }
    }
    return keys;
}

void read_rows(JsonStream& stream, RowSink& sink, const EntryReader& reader) {
    JsonTree entry;
    std::string key;
    for (auto rows = stream.open(); stream.next(rows, key);) {
        const std::int64_t line = stream.line();
        stream.read(entry);
        if (reader) {
            sink.start_row(line);
            reader(key, JsonValue(entry));
        }
    }
}

class JsonResultsFile {
public:
    JsonResultsFile(const ByteSource& source, RowSink& sink) : stream_(source, 1), sink_(sink) {}

    const ResultFormat& read() {
        if (stream_.peek() != '{') {
            throw BadFile(
                fmt::format("this is a JSON list, not a results file; {}", formats_read()));
        }
        try {
            read_members();
        } catch (const CutOff& cut) {
            const ResultFormat* format = format_so_far();
            if (format == nullptr || !format->may_be_cut_off) {
                throw BadFile(fmt::format("{}; copy or write it again", cut.what()));
            }
            read_held_rows();
            sink_.warn(fmt::format("{}, as an interrupted run leaves it; its whole rows are read",
                                   cut.what()));
            return *format;
        }
        if (rows_key_.empty()) {
            return read_without_rows();
        }
        if (!stream_.at_end()) {
            stream_.refuse_next("the end of the file");
        }
        read_held_rows();
        return *format_so_far();
    }

private:
    [[nodiscard]] bool is_recognised(const ResultFormat& format) const {
        return format.json.is_recognised != nullptr && format.json.is_recognised(header_);
    }

    /// Never null once the rows have begun.
    [[nodiscard]] const ResultFormat* format_so_far() const {
        const ResultFormat* first_with_key = nullptr;
        for (const ResultFormat& format : format_table()) {
            const bool has_key = !rows_key_.empty() && format.json.rows_key == rows_key_;
            if ((has_key || rows_key_.empty()) && is_recognised(format)) {
                return &format;
            }
            if (has_key && first_with_key == nullptr) {
                first_with_key = &format;
            }
        }
        return first_with_key;
    }

    void read_members() {
        std::string key;
        for (auto members = stream_.open(); stream_.next(members, key);) {
            if (!contains(rows_keys(std::string(1, stream_.peek())), key)) {
                header_.read_member(key, stream_);
            } else if (rows_key_.empty()) {
                rows_key_ = key;
                read_or_hold_rows();
            } else {
                throw BadFile(fmt::format(R"(line {}: "{}" is a second list of results)",
                                          stream_.line(), key));
            }
        }
    }

    void read_or_hold_rows() {
        const JsonReading& json = format_so_far()->json;
        const auto is_read = [this](std::string_view key) { return header_[key].exists(); };
        if (!json.header_keys.empty() && std::ranges::all_of(json.header_keys, is_read)) {
            read_rows(stream_, sink_, json.make_reader(header_, sink_));
            return;
        }
        held_from_line_ = stream_.line();
        stream_.copy_to(&held_);
        read_rows(stream_, sink_, nullptr);
        stream_.copy_to(nullptr);
    }

    void read_held_rows() {
        if (!held_from_line_) {
            return;
        }
        JsonStream again(
            [this](char* buffer, std::size_t size) { return held_.read(buffer, size); },
            *held_from_line_);
        try {
            read_rows(again, sink_, format_so_far()->json.make_reader(header_, sink_));
        } catch (const CutOff&) {
            // The first pass met the same cut, and reports it.
            return;
        }
    }

    const ResultFormat& read_without_rows() {
        for (const ResultFormat& format : format_table()) {
            if (format.json.read_lines != nullptr && is_recognised(format)) {
                format.json.read_lines(header_, stream_, sink_);
                return format;
            }
        }
        const bool is_t1 =
            header_["ConfigurationSpace"].exists() || header_["KernelSpecification"].exists();
        throw BadFile(fmt::format("{}; {}",
                                  is_t1 ? "this is a T1 tuning problem, which holds no results"
                                        : "this JSON has no " + quoted_choices(rows_keys("[{")),
                                  formats_read()));
    }

    JsonStream stream_;
    RowSink& sink_;
    JsonHeader header_;
    std::string rows_key_;
    /// Rows that came before the whole header wait here.
    ReplayBuffer held_;
    std::optional<std::int64_t> held_from_line_;
};

} // namespace

const ResultFormat& read_json_results(const ByteSource& source, RowSink& sink) {
    return JsonResultsFile(source, sink).read();
}

} // namespace crosstune::exchange
