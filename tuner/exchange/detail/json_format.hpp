// The JSON formats share a shape: one object, with the rows under one key and a header around them.
#pragma once

#include "tuner/exchange/detail/json_stream.hpp"
#include "tuner/exchange/detail/row_sink.hpp"
#include "tuner/exchange/detail/time_units.hpp"

namespace crosstune::exchange {

/// The members of the outer object, its rows aside.
class JsonHeader {
public:
    /// Reads the value that the stream is at.
    void read_member(const std::string& key, JsonStream& stream);

    JsonValue operator[](std::string_view key) const;
    [[nodiscard]] std::vector<std::string> keys() const { return keys_of(members_); }

private:
    std::map<std::string, JsonTree, std::less<>> members_;
    std::uint64_t bytes_ = 0;
};

/// `key` is the row's name where the rows are an object's members.
using EntryReader = std::function<void(std::string_view key, JsonValue entry)>;

struct JsonFormat {
    std::string_view name;
    /// Whether nothing that follows these members could change the meaning of a row.
    bool (*is_complete)(const JsonHeader& header);
    EntryReader (*make_reader)(const JsonHeader& header, RowSink& sink);
};

extern const JsonFormat t4_format;
extern const JsonFormat kernel_tuner_format;
extern const JsonFormat ktt_format;
extern const JsonFormat clblast_format;

/// Reads the lines that follow a wisdom file's header.
void read_wisdom(const JsonHeader& header, JsonStream& stream, RowSink& sink);

/// Reads any of these formats, and returns its name.
std::string_view read_json_results(const ByteSource& source, RowSink& sink);

/// An element that is no number becomes 0, for RowSink to drop and report.
void read_samples(JsonValue list, TimeUnit unit, std::vector<double>& samples_ns);

/// From a name such as "CUDA"; none for one that we lack.
std::optional<Backend> backend_named(std::string_view name);

} // namespace crosstune::exchange
