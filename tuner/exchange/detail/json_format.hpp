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

/// An element that is no number becomes 0, for RowSink to drop and report.
void read_samples(JsonValue list, TimeUnit unit, std::vector<double>& samples_ns);

/// From a name such as "CUDA"; none for one that we lack.
std::optional<Backend> backend_named(std::string_view name);

} // namespace crosstune::exchange
