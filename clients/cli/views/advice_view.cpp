#include "clients/cli/views/views.hpp"

#include <fmt/core.h>

#include <utility>

namespace crosstune::cli {
namespace {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string verdict(const Move& move) {
    const std::string kept = move.expected_loss
                                 ? "the same settings lose " + percent(*move.expected_loss)
                                 : "these settings have not run there";
    std::string text = fmt::format("to {}: {}; {}", move.destination,
                                   move.action == Action::switch_settings ? "switch to a near-tie"
                                                                          : to_text(move.action),
                                   kept);
    if (move.near_tie && move.action != Action::keep) {
        text += fmt::format(
            "\n  the near-tie that travels best loses {} there, and {} at home:\n    {}",
            percent(1 - move.near_tie->efficiency), percent(1 - move.near_tie->source_efficiency),
            to_text(move.near_tie->settings));
    }
    return move.action == Action::retune
               ? text + "\n  the best there is\n    " + to_text(move.destination_best)
               : text;
}

std::vector<TableRow> cause_table(const Move& move) {
    std::vector<TableRow> rows{
        {"parameter", "here", "best there", "share of the loss", "pairs measured"}};
    const std::uint64_t all_pairs = std::uint64_t{1} << (move.causes.size() - 1);
    for (const Cause& cause : move.causes) {
        rows.push_back(
            {cause.parameter, to_text(cause.source_value), to_text(cause.destination_value),
             cause.loss ? fmt::format("{:.1f} points", 100 * *cause.loss) : "unknown",
             fmt::format("{} of {}{}", cause.pairs, all_pairs,
                         cause.loss && std::cmp_less(cause.pairs, all_pairs) ? ", so an estimate"
                                                                             : "")});
    }
    return rows;
}

void add_missing(Document& document, const AdviceHeading& heading) {
    document.paragraph(heading.without_best.empty()
                           ? ""
                           : "left out, having no best: " + join(heading.without_best));
    if (!heading.missing.empty() && heading.can_measure) {
        document.paragraph(counted(heading.missing.size(), "more measurement") +
                           " could change this; --queue takes " +
                           (heading.missing.size() == 1 ? "it" : "them"));
    }
}

void add_choices(Document& document, const PortableReport& report, const PortableChoice& by_mean,
                 const PortableChoice& by_worst) {
    const bool same = by_mean.settings == by_worst.settings;
    document.paragraph(same ? "best mean and best worst case: " + to_text(by_mean.settings)
                            : fmt::format("best mean:       {}\nbest worst case: {}",
                                          to_text(by_mean.settings), to_text(by_worst.settings)));
    std::vector<TableRow> rows{{"share of the best on", " best mean", " best worst case"}};
    for (const std::string& platform : report.platforms) {
        TableRow& row = rows.emplace_back(TableRow{platform});
        for (const PortableChoice* choice : {&by_mean, &by_worst}) {
            row.push_back(efficiency_cell(choice->efficiency.at(platform)));
            row.back().text += contains(choice->unconfirmed, platform) ? "(unconfirmed)" : "";
        }
    }
    rows.push_back({"mean", efficiency_cell(by_mean.mean), efficiency_cell(by_worst.mean)});
    rows.push_back({"worst", efficiency_cell(by_mean.worst), efficiency_cell(by_worst.worst)});
    for (TableRow& row : rows) {
        row.resize(same ? 2 : 3, "");
    }
    document.table(rows);
}

} // namespace

Document advice_document(const AdviceReport& advice) {
    Document document;
    document.paragraph(fmt::format("{}, from {}, whose best is\n  {}\nlosses are against each "
                                   "destination's own best; {} of it counts as enough",
                                   title_of(advice.kernel, advice.version, advice.problem),
                                   advice.source, to_text(advice.settings),
                                   percent(advice.threshold)));
    for (const Move& move : advice.moves) {
        document.paragraph(verdict(move));
        if (!move.causes.empty()) {
            document.table(cause_table(move));
        }
    }
    add_missing(document, advice);
    return document;
}

Document portable_document(const PortableReport& portable) {
    Document document;
    document.paragraph(fmt::format("{}: {} settings are known to run on all {} platforms",
                                   title_of(portable.kernel, portable.version, portable.problem),
                                   portable.candidates, portable.platforms.size()));
    if (portable.by_mean && portable.by_worst_case) {
        add_choices(document, portable, *portable.by_mean, *portable.by_worst_case);
    }
    std::string cover = fmt::format(
        "{} that keep {} at {} or more: {}",
        portable.cover_is_minimal ? "fewest settings" : "fewest settings found (fewer may exist)",
        portable.without_best.empty() ? "each platform"
                                      : "each platform but " + join(portable.without_best),
        percent(portable.threshold), portable.cover.size());
    for (const CoverEntry& entry : portable.cover) {
        std::vector<std::string> platforms;
        for (const auto& [platform, efficiency] : entry.efficiency) {
            platforms.push_back(fmt::format("{} ({:.2f})", platform, efficiency));
        }
        cover += fmt::format("\n  {}\n    for {}", to_text(entry.settings), join(platforms));
    }
    document.paragraph(cover);
    add_missing(document, portable);
    return document;
}

} // namespace crosstune::cli
