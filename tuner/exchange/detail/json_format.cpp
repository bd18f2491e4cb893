#include "tuner/exchange/detail/json_format.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/limits.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {

void JsonHeader::read_member(const std::string& key, JsonStream& stream) {
    const std::uint64_t begin = stream.offset();
    if (members_.contains(key)) {
        throw BadFile(fmt::format(R"(line {}: "{:.60}" is given twice)", stream.line(), key));
    }
    JsonTree tree;
    stream.read(tree);
    members_.emplace(key, std::move(tree));
    bytes_ += key.size() + stream.offset() - begin;
    if (bytes_ > max_entry_bytes || members_.size() > max_header_keys) {
        throw BadFile(
            fmt::format("line {}: the header is larger than the limit of {} MiB and {} keys",
                        stream.line(), max_entry_bytes >> 20, max_header_keys));
    }
}

JsonValue JsonHeader::operator[](std::string_view key) const {
    const auto found = members_.find(key);
    return found == members_.end() ? JsonValue() : JsonValue(found->second);
}

void read_samples(JsonValue list, TimeUnit unit, std::vector<double>& samples_ns) {
    samples_ns.clear();
    for (const JsonValue sample : list) {
        samples_ns.push_back(sample.number().value_or(0) * unit.ns);
    }
}

std::optional<Backend> backend_named(std::string_view name) {
    const std::string wanted = name_key(name);
    const auto* found = std::ranges::find(backend_table, wanted, &BackendTraits::name);
    return found == backend_table.end() ? std::nullopt : std::optional(found->backend);
}

} // namespace crosstune::exchange
