#include "tuner/analysis/scores/results_table.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/analysis/scores/dates.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace crosstune::analysis {
namespace {

constexpr std::size_t longest_name = 200;
/// Between these, no ratio or sum of ratios overflows.
constexpr double least_value = 1e-100;
constexpr double greatest_value = 1e100;

bool is_unsupported(const std::string& cell) {
    constexpr std::array gaps{"",       "x",      "n/a",  "na",          "#n/a",  "-",
                              "\u2013", "\u2014", "null", "unsupported", "failed"};
    return contains(gaps, lower_case(trim(exchange::csv_text(cell))));
}

bool is_peak_row(const std::string& implementation) {
    constexpr std::array names{"peak", "theoretical peak", "roofline"};
    return contains(names, exchange::csv_key(name_in_heading(implementation)));
}

/// A name may be a number, such as a size, which a spreadsheet writes in its own way.
std::string label_key(const std::string& label) {
    const auto [with_point, with_comma] = exchange::read_number(label);
    const auto whole = exchange::as_whole(with_point.value_or(with_comma.value_or(NAN)));
    return whole ? std::to_string(*whole) : exchange::name_key(label);
}

/// Gives every spelling of a name as its first.
class Spellings {
public:
    struct Name {
        std::string text;
        std::size_t first_line = 0;
        std::size_t uses = 0;
    };

    const std::string& use(const std::string& text, std::size_t line) {
        Name& name = names_.try_emplace(label_key(text), Name{text, line}).first->second;
        ++name.uses;
        return name.text;
    }

    [[nodiscard]] std::size_t size() const { return names_.size(); }

    /// The names used once, if most are used more often: a misspelling looks like this.
    [[nodiscard]] std::vector<Name> strays() const {
        std::vector<Name> once;
        for (const auto& [key, name] : names_) {
            if (name.uses == 1) {
                once.push_back(name);
            }
        }
        return 2 * once.size() < names_.size() ? once : std::vector<Name>{};
    }

private:
    std::map<std::string, Name> names_;
};

class ResultsReader {
public:
    ResultsReader(exchange::CsvTable& table, const TableLayout& layout, exchange::Better better)
        : table_(table), layout_(layout), better_(better),
          read_{.file_name = table.file_name(),
                .is_cross_applied = layout.settings_from.has_value(),
                .is_efficiency = layout.is_efficiency} {}

    TableResults read() && {
        while (table_.next(row_)) {
            read_row();
        }
        if (kept_.empty()) {
            throw InputError(fmt::format("{}: no results follow the header on line {}",
                                         table_.file_name(), table_.header().line));
        }
        for (ProblemResults& problem : read_.problems) {
            for (TableResult& result : problem.results) {
                result.device_class = classes_[result.platform];
            }
        }
        note_lines(summaries_, "left out as a summary");
        note_lines(dated_repeats_, "a result is repeated; the one with the latest date counts");
        note_lines(other_repeats_, "a result is repeated with another value; the best counts");
        for (const Spellings* names : {&implementations_, &platforms_}) {
            for (const Spellings::Name& stray : names->strays()) {
                note_lines(
                    {stray.first_line, 1},
                    '"' + stray.text +
                        "\" is in no other row, so it is scored on its own; check its spelling");
            }
        }
        return std::move(read_);
    }

private:
    struct Lines {
        std::size_t first = 0;
        std::size_t count = 0;

        void add(std::size_t line) { first = count++ == 0 ? line : first; }
    };

    struct Kept {
        std::size_t index;
        std::size_t line;
        std::string date;
        std::vector<std::string> other_labels;
    };

    void note_lines(const Lines& lines, const std::string& what) {
        if (lines.count > 0) {
            read_.notes.push_back(fmt::format(
                "{}: line {}{}: {}", table_.file_name(), lines.first,
                lines.count > 1 ? fmt::format(" and {} more", lines.count - 1) : "", what));
        }
    }

    [[nodiscard]] std::string text(TableLayout::Column column) const {
        std::string cell =
            column ? exchange::plain_name(exchange::csv_text(row_.cells[*column])) : "";
        if (cell.size() > longest_name) {
            table_.refuse(row_, *column,
                          fmt::format("a name may have at most {} bytes", longest_name));
        }
        return cell;
    }

    [[nodiscard]] std::string name(std::size_t column) const {
        std::string cell = text(column);
        if (cell.empty()) {
            table_.refuse(row_, column, "the name is missing; fill it in or delete the row");
        }
        return cell;
    }

    [[nodiscard]] double share(std::size_t column) const {
        exchange::CsvRow bare = row_;
        std::string& cell = bare.cells[column];
        const std::string& heading = table_.header().cells[column];
        const bool is_percent = cell.ends_with('%') || contains(heading, '%') ||
                                lower_case(heading).find("percent") != std::string::npos;
        cell.erase(cell.find_last_not_of('%') + 1);
        const double value = table_.number(bare, column) / (is_percent ? 100 : 1);
        if (value < 0 || value > 1) {
            table_.refuse(row_, column,
                          fmt::format("an efficiency is from 0 to 1, or from 0% to 100%, not {}",
                                      row_.cells[column]));
        }
        return value;
    }

    /// Higher is better.
    [[nodiscard]] std::optional<double> value(std::size_t column) const {
        if (is_unsupported(row_.cells[column])) {
            return std::nullopt;
        }
        if (layout_.is_efficiency && column != layout_.peak) {
            const double efficiency = share(column);
            return efficiency > 0 ? std::optional(efficiency) : std::nullopt;
        }
        const double number = table_.number(row_, column);
        if (number <= 0) {
            table_.refuse(row_, column,
                          row_.cells[column] + " is not above zero; write X for unsupported");
        }
        if (number < least_value || number > greatest_value) {
            table_.refuse(row_, column,
                          fmt::format("{} is outside the range from {} to {}", row_.cells[column],
                                      least_value, greatest_value));
        }
        return better_ == exchange::Better::higher ? number : 1 / number;
    }

    ProblemResults& problem_of_row() {
        std::vector<std::string> parts;
        for (const std::size_t column : layout_.problem) {
            parts.push_back(text(column));
        }
        std::erase(parts, "");
        const std::string problem = join(parts, " ");
        std::ranges::transform(parts, parts.begin(), label_key);
        const auto [found, is_new] = problems_.try_emplace(join(parts, " "), problems_.size());
        return is_new ? read_.problems.emplace_back(ProblemResults{problem})
                      : read_.problems[found->second];
    }

    void read_row() {
        if (is_summary(text(layout_.platform)) || is_summary(text(layout_.implementation)) ||
            (is_summary(row_.cells.front()) && text(layout_.platform).empty())) {
            summaries_.add(row_.line);
            return;
        }
        if (row_.written == 1) {
            table_.refuse(row_, 0, "this row has only one cell; fill in the others or delete it");
        }
        ProblemResults& problem = problem_of_row();
        for (const std::size_t column : layout_.values) {
            const auto label = [&](TableLayout::Column own) {
                return own ? name(*own)
                       : layout_.is_wide
                           ? name_in_heading(exchange::csv_text(table_.header().cells[column]))
                           : table_.file_name();
            };
            TableResult result;
            result.implementation = implementations_.use(label(layout_.implementation), row_.line);
            result.platform = platforms_.use(label(layout_.platform), row_.line);
            if (layout_.settings_from) {
                result.settings_from = platforms_.use(name(*layout_.settings_from), row_.line);
            }
            read_platform(problem, result.platform);
            if (layout_.implementation && is_peak_row(result.implementation)) {
                add_peak(problem, result.platform, column);
            } else {
                result.value = value(column);
                add_result(problem, std::move(result));
            }
            check_size(column);
        }
    }

    void read_platform(ProblemResults& problem, const std::string& platform) {
        if (layout_.peak) {
            add_peak(problem, platform, *layout_.peak);
        }
        const std::string given = lower_case(text(layout_.device_class));
        if (!is_unsupported(given) &&
            classes_.try_emplace(platform, given).first->second != given) {
            table_.refuse(row_, *layout_.device_class,
                          fmt::format(R"({} is "{}" here but "{}" in an earlier row)", platform,
                                      given, classes_[platform]));
        }
    }

    void add_peak(ProblemResults& problem, const std::string& platform, std::size_t column) {
        const std::optional<double> peak = value(column);
        if (peak && problem.peaks.try_emplace(platform, *peak).first->second != *peak) {
            table_.refuse(row_, column, "an earlier row gives another peak for " + platform);
        }
    }

    void add_result(ProblemResults& problem, TableResult result) {
        series_.emplace(problem.name, result.implementation);
        const std::string date = text(layout_.date);
        std::vector<std::string> labels;
        for (const std::size_t column : layout_.other_labels) {
            labels.push_back(label_key(row_.cells[column]));
        }
        const auto [found, is_new] = kept_.try_emplace(
            {problem.name, result.implementation, result.platform, result.settings_from},
            Kept{problem.results.size(), row_.line, date, labels});
        if (is_new) {
            problem.results.push_back(std::move(result));
            return;
        }
        Kept& kept = found->second;
        if (const auto other = std::ranges::mismatch(labels, kept.other_labels).in1;
            other != labels.end()) {
            table_.refuse(row_, layout_.other_labels[other - labels.begin()],
                          fmt::format(R"(only this column tells the row from line {}; head it )"
                                      R"("platform" or "problem", or remove it if both rows )"
                                      "measure the same thing",
                                      kept.line));
        }
        std::optional<double>& earlier = problem.results[kept.index].value;
        const auto order =
            date == kept.date ? std::strong_ordering::equal : compare_dates(date, kept.date);
        if (!order) {
            table_.refuse(row_, *layout_.date,
                          fmt::format(R"(cannot tell whether "{}" is later than "{}" on line {}; )"
                                      "write dates as 2024-01-31",
                                      date, kept.date, kept.line));
        }
        if (result.value != earlier) {
            (std::is_eq(*order) ? other_repeats_ : dated_repeats_).add(row_.line);
        }
        if (std::is_gt(*order) || (std::is_eq(*order) && result.value > earlier)) {
            earlier = result.value;
            kept = {kept.index, row_.line, date, labels};
        }
    }

    void check_size(std::size_t column) const {
        const std::size_t platforms = platforms_.size();
        const std::size_t series =
            std::max({series_.size(), problems_.size(), implementations_.size()});
        if (platforms > most_table_platforms ||
            series * platforms * (layout_.settings_from ? platforms : 1) > most_table_cells) {
            table_.refuse(row_, column,
                          fmt::format("a table may have at most {} platforms and {} cells to score",
                                      most_table_platforms, most_table_cells));
        }
    }

    exchange::CsvTable& table_;
    const TableLayout& layout_;
    exchange::Better better_;
    TableResults read_;
    exchange::CsvRow row_;
    Spellings implementations_;
    Spellings platforms_;
    std::map<std::string, std::size_t> problems_;
    std::set<std::pair<std::string, std::string>> series_;
    std::map<std::array<std::string, 4>, Kept> kept_;
    std::map<std::string, std::string> classes_;
    Lines summaries_;
    Lines dated_repeats_;
    Lines other_repeats_;
};

} // namespace

TableResults read_results(exchange::CsvTable& table, const TableLayout& layout,
                          exchange::Better better) {
    if (layout.peak &&
        exchange::better_by_heading(table.header().cells[*layout.peak]).value_or(better) !=
            better) {
        table.refuse(table.header(), *layout.peak, "the peak must be in the unit of the results");
    }
    return ResultsReader(table, layout, better).read();
}

} // namespace crosstune::analysis
