// Kernel Launcher's wisdom files: a header line, then one record a line.
#include "system/dates.hpp"
#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/detail/ranking.hpp"
#include "tuner/exchange/detail/result_format.hpp"

#include <fmt/core.h>

namespace crosstune::exchange {
namespace {

bool parse_record(std::string_view text, std::int64_t line, JsonTree& record) {
    try {
        JsonStream stream(text, line);
        stream.read(record);
        return stream.at_end();
    } catch (const BadSyntax&) {
        return false;
    }
}

bool read_config(JsonValue config, const std::vector<std::string>& names, Settings& settings) {
    settings.clear();
    std::size_t count = 0;
    for (const JsonValue value : config) {
        if (count == names.size()) {
            return false;
        }
        settings.emplace(names[count++], value.setting());
    }
    return config.is(JsonKind::array) && count == names.size();
}

void read_wisdom(const JsonHeader& header, JsonStream& stream, RowSink& sink) {
    std::vector<std::string> names;
    for (const JsonValue name : header["tunable_parameters"]) {
        names.emplace_back(name.text());
    }
    const Ranking ranking =
        choose_ranking(sink, "time", milliseconds, {objective_names(header["objective"])});
    ranking.report(sink);
    ResultRow row{.kernel = std::string(header["key"].string())};
    std::string text;
    JsonTree tree;
    while (!stream.at_end()) {
        const std::int64_t line = stream.line();
        stream.read_line(text);
        if (text.starts_with('#')) {
            continue;
        }
        sink.start_row(line);
        if (!parse_record(text, line, tree)) {
            sink.leave_out("the line is not whole JSON");
            continue;
        }
        const JsonValue record(tree);
        if (!read_config(record["config"], names, row.settings)) {
            sink.leave_out(fmt::format(R"("config" is not a list of {} values)", names.size()));
        } else if (!ranking.read(record, row)) {
            sink.leave_out(ranking.lack());
        } else {
            row.platform = trim(record["environment"]["device_name"].string());
            row.problem = read_problem_size(record["problem_size"]);
            row.measured_at_ms = parse_timestamp(record["date"].string()).value_or(0);
            sink.add(row);
        }
    }
}

bool is_wisdom_header(const JsonHeader& header) {
    return header["tunable_parameters"].is(JsonKind::array);
}

} // namespace

ResultFormat wisdom_format() {
    return {.name = "wisdom",
            .tool = "Kernel Launcher",
            .title = "Kernel Launcher wisdom",
            .json = JsonReading{.is_recognised = is_wisdom_header, .read_lines = read_wisdom}};
}

} // namespace crosstune::exchange
