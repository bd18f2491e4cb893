// The input is a file of results in any format. Its rows must be sound, whichever way the bytes
// arrive, and an export of them must read back the same.
#include "system/text.hpp"
#include "tests/fuzz/target.hpp"
#include "tuner/exchange/exchange.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace crosstune::fuzz {
namespace {

using Rows = std::vector<exchange::ResultRow>;

bool is_time(double time_ns) { return std::isfinite(time_ns) && time_ns > 0; }

std::optional<Rows> read(std::string_view text, std::size_t step) {
    const exchange::ByteSource source = [&](char* buffer, std::size_t size) {
        const std::size_t count = text.copy(buffer, std::min(size, step));
        text.remove_prefix(count);
        return count;
    };
    return unless_refused("file: ", [&] {
        Rows rows;
        const exchange::ReadSummary summary =
            exchange::read_results(source, "file", [&](const exchange::ResultRow& row) {
                require(row.status != Status::ok || is_time(row.cost()), "a cost is above 0");
                require(std::ranges::all_of(row.samples_ns, is_time), "a sample is above 0");
                rows.push_back(row);
            });
        require(summary.rows == std::ssize(rows), "the summary counts the rows");
        return rows;
    });
}

bool same_results(const Rows& some, const Rows& others) {
    return std::ranges::equal(
        some, others, [](const exchange::ResultRow& a, const exchange::ResultRow& b) {
            return a.settings == b.settings && a.problem == b.problem && a.status == b.status &&
                   (a.status != Status::ok || (a.time_ns == b.time_ns && a.cost() == b.cost())) &&
                   a.samples_ns == b.samples_ns;
        });
}

std::string exported(const Rows& rows, std::string_view format) {
    std::set<std::string> names;
    for (const exchange::ResultRow& row : rows) {
        std::ranges::copy(keys_of(row.settings), std::inserter(names, names.end()));
    }
    std::string text;
    const auto writer = exchange::export_format(format).make_writer(
        {names.begin(), names.end()}, [&](std::string_view part) { text += part; });
    for (const exchange::ResultRow& row : rows) {
        writer->add(row);
    }
    writer->finish();
    return text;
}

} // namespace

void try_input(std::string_view input) {
    const auto rows = read(input, SIZE_MAX);
    if (!rows || rows->empty()) {
        return;
    }
    const auto trickled = read(input, 7);
    require(trickled && same_results(*rows, *trickled), "pieces read as the whole does");
    const auto from_t4 = read(exported(*rows, "t4"), SIZE_MAX);
    require(from_t4 && same_results(*rows, *from_t4), "a T4 export reads back");
    // CSV is for people too, and does not promise to keep every name.
    read(exported(*rows, "csv"), SIZE_MAX);
}

} // namespace crosstune::fuzz
