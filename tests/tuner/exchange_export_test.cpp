#include "tests/tuner/exchange_examples.hpp"

#include <limits>
#include <set>

using namespace crosstune;
using namespace crosstune::testing;

namespace {

std::string exported(std::string_view format, const std::vector<exchange::ResultRow>& rows) {
    std::set<std::string> names;
    for (const exchange::ResultRow& row : rows) {
        for (const auto& setting : row.settings) {
            names.insert(setting.first);
        }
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

std::vector<exchange::ResultRow> awkward_rows() {
    using Integer = std::numeric_limits<std::int64_t>;
    std::vector<Value> values{true,           false, integer(-3), Integer::max(),
                              Integer::min(), 2.0,   0.0,         -1.234,
                              1e300,          1e16,  1e-7};
    for (const char* text : {"unsigned int", "a,b", "32", "1,5", "1.0", "true", "", " x ", "\"q\"",
                             "=1+1", "'=1", "-O3", "a\r\nb", "\\\u00e9", "NaN", "n/a"}) {
        values.emplace_back(text);
    }
    std::vector<exchange::ResultRow> rows;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto status = static_cast<Status>(i % 6);
        const double time_ns = i == 0 ? 1.234 : 1e6 / static_cast<double>(3 * i + 1);
        const bool timed = status == Status::ok || status == Status::wrong_result;
        rows.push_back({.kernel = "k",
                        .platform = i % 2 == 0 ? "GPU; \"one\"" : "@two",
                        .problem = {{"nx", i}, {"ny", 2}},
                        .backend = i % 2 == 0 ? std::optional(Backend::hip) : std::nullopt,
                        .settings = {{"v", values[i]}, {"status", "x"}, {"time_ms", values[i]}},
                        .status = status,
                        .time_ns = timed ? time_ns : 0,
                        .samples_ns = std::vector(timed ? 3 : 0, time_ns / 7),
                        .message = status == Status::ok ? "" : "-error, \"here\"\n\tnext",
                        .measured_at_ms = static_cast<std::int64_t>(i) * 63'000'000'007,
                        .unit = "us"});
    }
    rows.push_back({.time_ns = 1, .unit = "ns"});
    return rows;
}

} // namespace

TEST_CASE("an export reads back unchanged") {
    const std::vector<exchange::ResultRow> rows = awkward_rows();
    for (const std::string& format : names_of(exchange::export_formats())) {
        const Imported file = import_text(exported(format, rows));
        CAPTURE(file.format);
        CHECK(file.format == to_text(format));
        CHECK(file.warnings.empty());
        REQUIRE(file.all.size() == rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i) {
            CAPTURE(i);
            const exchange::ResultRow& back = file.all[i];
            CHECK(back.kernel == rows[i].kernel);
            CHECK(back.platform == rows[i].platform);
            CHECK(back.problem == rows[i].problem);
            CHECK(back.backend == rows[i].backend);
            CHECK(back.settings == rows[i].settings);
            CHECK(back.status == rows[i].status);
            CHECK(back.time_ns == rows[i].time_ns);
            CHECK(back.samples_ns == rows[i].samples_ns);
            CHECK(back.message == rows[i].message);
            CHECK(back.measured_at_ms == rows[i].measured_at_ms);
            CHECK(back.unit == rows[i].unit);
        }
        CHECK(import_text(exported(format, {})).rows == 0);
    }
}

TEST_CASE("other tools find milliseconds in exported T4") {
    std::string text = exported("t4", {{.time_ns = 1.5e6, .samples_ns = {2e6}}});
    text.replace(text.find("crosstune"), 1, "_");
    const exchange::ResultRow row = import_text(text).all.at(0);
    CHECK(row.unit == "ms");
    CHECK(row.time_ns == 1.5e6);
    CHECK(row.samples_ns == std::vector{2e6});
}

TEST_CASE("no exported CSV cell is a formula") {
    const std::string text = exported("csv", {{.kernel = "=k",
                                               .platform = "@p",
                                               .problem = {{"=n", 1}},
                                               .settings = {{"=a", "+b"}},
                                               .status = Status::crash,
                                               .message = "-m"}});
    for (const std::string& line : split(text, '\n')) {
        for (const std::string& cell : split(line, ',')) {
            CHECK(cell.find_first_of("=+-@") != 0);
        }
    }
}
