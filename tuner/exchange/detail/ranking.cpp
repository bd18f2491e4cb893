#include "tuner/exchange/detail/ranking.hpp"

#include "tuner/exchange/detail/faults.hpp"
#include "tuner/exchange/measure.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::exchange {
namespace {

std::optional<double> figure_named(JsonValue entry, const std::string& name) {
    if (const JsonValue exact = entry[name]; exact.exists()) {
        return exact.number();
    }
    const std::string key = name_key(name);
    for (const JsonValue member : entry) {
        if (name_key(member.key()) == key) {
            return member.number();
        }
    }
    return std::nullopt;
}

ResultObjective stated_objective(const StatedObjective& stated, const std::string& time) {
    if (stated.names.size() > 1) {
        throw BadFile(fmt::format(
            "the file has several objectives, and one must rank its rows: {}; say which with {} "
            "(or highest)",
            quoted_choices(stated.names), column_option(stated.names.front(), "lowest")));
    }
    if (stated.names.empty() || name_key(stated.names.front()) == name_key(time)) {
        return {time, stated.higher_is_better.value_or(false)};
    }
    const std::string& name = stated.names.front();
    const std::optional<Better> suggested = better_by_heading(name);
    if (!stated.higher_is_better && !suggested) {
        throw BadFile(direction_question(name));
    }
    return {name, stated.higher_is_better.value_or(suggested == Better::higher)};
}

} // namespace

bool Ranking::read(JsonValue entry, ResultRow& row) const {
    const std::optional<double> stated = figure_named(entry, time);
    const std::optional<double> value =
        objective.is_time() ? std::nullopt : figure_named(entry, objective.name);
    row.time_ns = stated.value_or(0) * unit->ns;
    row.unit = unit->symbol;
    row.objective = objective;
    row.objective_value = value.value_or(0);
    return objective.is_time() ? stated.has_value() : value.has_value();
}

std::string Ranking::lack() const {
    return objective.is_time()
               ? fmt::format(R"(there is no number in "{:.60}")", time)
               : fmt::format(R"(there is no number in the objective "{:.60}" ({} ranks by time))",
                             objective.name, column_option(time, "lowest"));
}

void Ranking::report(RowSink& sink) const {
    if (unit) {
        sink.note_column(time, role_of(*unit));
    }
    if (!objective.is_time()) {
        sink.note_column(objective.name,
                         objective.higher_is_better ? ColumnRole::highest : ColumnRole::lowest);
    }
}

Ranking choose_ranking(const RowSink& sink, std::string time, std::optional<TimeUnit> unit,
                       const StatedObjective& stated) {
    Ranking ranking{std::move(time), unit};
    std::optional<ResultObjective> chosen;
    for (const ColumnUse& choice : sink.choices()) {
        if (is_time(choice.role)) {
            ranking.time = choice.name;
            ranking.unit = choice.role == ColumnRole::time ? unit : unit_of(choice.role);
        } else if (is_objective(choice.role)) {
            chosen = ResultObjective{choice.name, choice.role == ColumnRole::highest};
        }
    }
    ranking.objective = chosen ? *chosen : stated_objective(stated, ranking.time);
    if (name_key(ranking.objective.name) == name_key(ranking.time) &&
        !ranking.objective.higher_is_better) {
        ranking.objective = {};
    }
    return ranking;
}

std::vector<std::string> objective_names(JsonValue stated) {
    std::vector<std::string> names{plain_name(stated.string())};
    for (const JsonValue name : stated) {
        names.push_back(plain_name(name.string()));
    }
    std::erase(names, "");
    return names;
}

} // namespace crosstune::exchange
