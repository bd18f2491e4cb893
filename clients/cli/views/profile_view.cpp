#include "clients/cli/views/profile_view.hpp"

#include "agent/profiler/report.hpp"
#include "schema/json/wire.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::cli {
namespace {

using Number = std::optional<double>;

/// A line of the table, or a column.
struct Figure {
    std::string name;
    std::function<Number(const Profile&)> of;
    std::function<std::string(double)> text;
};

Number over(Number above, Number below) {
    return above && below > 0.0 ? Number(*above / *below) : std::nullopt;
}

Number count_of(const Profile& profile, const std::string& metric) {
    const auto found = profile.counts.find(metric);
    return found == profile.counts.end() ? std::nullopt : Number(found->second);
}

std::string brief(double value) { return fmt::format("{:.3g}", value); }

std::vector<Figure> measured_figures(const ProfileReport& report) {
    std::vector<Figure> figures{{"time", &Profile::time_ns, time_text}};
    for (const std::string& metric : report.metrics) {
        figures.push_back({metric, [metric](const Profile& one) { return count_of(one, metric); },
                           [](double value) {
                               return value == std::floor(value) ? profiler::count_text(value)
                                                                 : brief(value);
                           }});
    }
    return figures;
}

std::vector<Figure> roofline_figures() {
    const auto rate = [](double value) { return fmt::format("{:.2f}", value); };
    return {
        {"declared GB/s", [](const Profile& p) { return over(p.bytes, p.time_ns); }, rate},
        {"declared GFLOP/s", [](const Profile& p) { return over(p.flops, p.time_ns); }, rate},
        {"declared flops a byte", [](const Profile& p) { return over(p.flops, p.bytes); }, brief},
        {"counted flops a DRAM byte",
         [](const Profile& p) { return over(count_of(p, "flops"), count_of(p, "dram_bytes")); },
         brief},
        {"share of the roofline",
         [](const Profile& p) { return over(p.roofline_time_ns, p.time_ns); },
         [](double share) { return fmt::format("{:.1f}%", 100 * share); }}};
}

/// Nothing if no profile has the figure.
Number largest(const ProfileReport& report, const Figure& figure) {
    Number most;
    for (const Profile& profile : report.profiles) {
        most = std::max(most, figure.of(profile));
    }
    return most;
}

std::string cell(const Figure& figure, const Profile& profile) {
    if (const Number value = figure.of(profile)) {
        return figure.text(*value);
    }
    if (profile.status != Status::ok) {
        return figure.name != "time" ? "-" : profile.status ? to_text(*profile.status) : "not run";
    }
    return profile.unavailable.contains(figure.name) ? "unavailable" : "-";
}

template <class Cell>
TableRow row_of(const ProfileReport& report, const std::string& name, Cell cell_of) {
    TableRow row{name};
    for (const Profile& profile : report.profiles) {
        row.emplace_back(cell_of(profile));
    }
    return row;
}

/// With several profiles, only the settings in which they differ.
std::vector<TableRow> settings_rows(const ProfileReport& report) {
    Settings all;
    for (const Profile& profile : report.profiles) {
        all.insert(profile.settings.begin(), profile.settings.end());
    }
    std::vector<TableRow> rows;
    for (const std::string& name : keys_of(all)) {
        const TableRow row = row_of(report, name, [&](const Profile& one) {
            return one.settings.contains(name) ? to_text(one.settings.at(name)) : "-";
        });
        if (row.size() == 2 ||
            std::ranges::any_of(row.begin() + 1, row.end(),
                                [&](const TableCell& one) { return one.text != row[1].text; })) {
            rows.push_back(row);
        }
    }
    return rows;
}

std::string number_json(Number value) { return value ? fmt::format("{}", *value) : "null"; }

} // namespace

std::string profile_json(const ProfileReport& report) {
    std::vector<std::string> entries;
    for (const Profile& profile : report.profiles) {
        std::vector<profiler::Reading> readings;
        for (const std::string& metric : report.metrics) {
            readings.push_back({metric, count_of(profile, metric)});
        }
        const std::vector<std::string> members{
            profiler::metrics_member(readings, profile.time_ns),
            R"("unavailable": )" + encode(profile.unavailable),
            R"("platform": )" + profiler::json_string(profile.platform),
            R"("label": )" + profiler::json_string(profile.label),
            R"("settings": )" + encode(profile.settings),
            R"("status": )" +
                (profile.status ? profiler::json_string(to_text(*profile.status)) : "null"),
            R"("message": )" + profiler::json_string(profile.message),
            R"("bytes": )" + number_json(profile.bytes),
            R"("flops": )" + number_json(profile.flops),
            R"("roofline_time_ns": )" + number_json(profile.roofline_time_ns)};
        entries.push_back("    {\n      " + join(members, ",\n      ") + "\n    }");
    }
    return fmt::format("{{\n  {}: [\n{}\n  ]\n}}", profiler::json_string(report.kernel),
                       join(entries, ",\n"));
}

Document side_by_side(const ProfileReport& report) {
    std::vector<TableRow> rows{
        row_of(report, "", [](const Profile& one) { return one.label; }),
        row_of(report, "platform", [](const Profile& one) { return one.platform; })};
    std::ranges::copy(settings_rows(report), std::back_inserter(rows));
    std::vector<Figure> figures = measured_figures(report);
    std::ranges::copy_if(roofline_figures(), std::back_inserter(figures),
                         [&](const Figure& figure) { return largest(report, figure).has_value(); });
    const bool is_pair = report.profiles.size() == 2;
    for (TableRow& row : rows) {
        row.resize(row.size() + (is_pair ? 1 : 0), &row == rows.data() ? "second over first" : "");
    }
    for (const Figure& figure : figures) {
        rows.push_back(
            row_of(report, figure.name, [&](const Profile& one) { return cell(figure, one); }));
        if (is_pair) {
            const Number ratio = over(figure.of(report.profiles[1]), figure.of(report.profiles[0]));
            rows.back().emplace_back(ratio ? fmt::format("{:.2f}", *ratio) : "-");
        }
    }
    Document document = table_document(rows);
    const auto unplaced = std::ranges::find_if(report.profiles, [](const Profile& one) {
        return one.status == Status::ok && !one.roofline_time_ns;
    });
    if (unplaced != report.profiles.end()) {
        document.paragraph(unplaced->bytes || unplaced->flops
                               ? "For the share of the roofline, run `crosstune roofline` first."
                               : R"(For a place on the roofline, give kernel.json its "work".)");
    }
    return document;
}

Document curves(const ProfileReport& report) {
    constexpr double bar_width = 16;
    std::vector<TableRow> rows{{"platform", "settings"}};
    for (const Profile& profile : report.profiles) {
        rows.push_back({profile.platform, profile.label});
    }
    for (const Figure& figure : measured_figures(report)) {
        const Number most = largest(report, figure);
        rows[0].insert(rows[0].end(), {figure.name, ""});
        for (std::size_t i = 0; i < report.profiles.size(); ++i) {
            const Profile& profile = report.profiles[i];
            const double share = std::max(over(figure.of(profile), most).value_or(0), 0.0);
            rows[i + 1].insert(
                rows[i + 1].end(),
                {cell(figure, profile), std::string(std::lround(bar_width * share), '#')});
        }
    }
    return table_document(rows);
}

} // namespace crosstune::cli
