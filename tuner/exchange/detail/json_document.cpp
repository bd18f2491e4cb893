// Walks the outer object of a JSON results file, and finds out which format it is.
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/json_format.hpp"

#include <fmt/core.h>

namespace crosstune::exchange {
namespace {

constexpr std::string_view formats_read =
    "results are read from T4, Kernel Tuner caches, KTT JSON, CLBlast tuner JSON, "
    "Kernel Launcher wisdom and CSV";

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

class Document {
public:
    Document(const ByteSource& source, RowSink& sink) : stream_(source, 1), sink_(sink) {}

    std::string_view read() {
        if (stream_.peek() != '{') {
            throw BadFile(fmt::format("this is a JSON list, not a results file; {}", formats_read));
        }
        try {
            read_members();
        } catch (const CutOff& cut) {
            if (!is_cache()) {
                throw BadFile(fmt::format("{}; copy or write it again", cut.what()));
            }
            read_held_rows();
            sink_.warn(fmt::format("{}, as an interrupted run leaves it; its whole rows are read",
                                   cut.what()));
            return kernel_tuner_format.name;
        }
        if (rows_key_.empty()) {
            return read_without_rows();
        }
        if (!stream_.at_end()) {
            stream_.refuse_next("the end of the file");
        }
        read_held_rows();
        return format().name;
    }

private:
    [[nodiscard]] bool is_cache() const {
        return rows_key_.empty()
                   ? header_["device_name"].exists() || header_["tune_params_keys"].exists()
                   : rows_key_ == "cache";
    }

    [[nodiscard]] const JsonFormat& format() const {
        if (rows_key_ != "results") {
            return is_cache() ? kernel_tuner_format : ktt_format;
        }
        return header_["kernel_family"].exists() ? clblast_format : t4_format;
    }

    void read_members() {
        std::string key;
        for (auto members = stream_.open(); stream_.next(members, key);) {
            const bool holds_rows =
                stream_.peek() == '{'
                    ? key == "cache"
                    : stream_.peek() == '[' && (key == "results" || key == "Results");
            if (!holds_rows) {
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
        if (format().is_complete(header_)) {
            read_rows(stream_, sink_, format().make_reader(header_, sink_));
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
            read_rows(again, sink_, format().make_reader(header_, sink_));
        } catch (const CutOff&) {
            // The first pass met the same cut, and reports it.
            return;
        }
    }

    std::string_view read_without_rows() {
        if (header_["tunable_parameters"].is(JsonKind::array)) {
            read_wisdom(header_, stream_, sink_);
            return "wisdom";
        }
        const bool is_t1 =
            header_["ConfigurationSpace"].exists() || header_["KernelSpecification"].exists();
        throw BadFile(fmt::format("{}; {}",
                                  is_t1 ? "this is a T1 tuning problem, which holds no results"
                                        : R"(this JSON has no "results", "Results" or "cache")",
                                  formats_read));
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

std::string_view read_json_results(const ByteSource& source, RowSink& sink) {
    return Document(source, sink).read();
}

} // namespace crosstune::exchange
