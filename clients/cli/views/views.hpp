// Reports as text.
#pragma once

#include "clients/cli/output/document.hpp"
#include "schema/reports/advice.hpp"
#include "schema/reports/efficiency.hpp"
#include "schema/reports/reports.hpp"

namespace crosstune::cli {

/// `blur@1a2b3c4d nx=2000,ny=1500`
std::string title_of(const std::string& kernel, const std::string& version, const Problem& problem);

/// `1.42x (95%: 1.38 to 1.45)`
std::string gain_text(std::optional<double> gain, std::optional<Interval> interval);

/// `3.1 ms from and to row-major, apart from the time; pays after 4 calls (row-major takes 2 ms)`
std::string conversion_text(const ConversionCost& cost);

/// What has become of a best that is measured again, in a few words.
std::string outcome_text(const Recheck& recheck);

/// Settings visited so far.
std::int64_t visited(const Progress& progress);

void show_progress(const SweepReport& sweep, ProgressLine& line);

/// `kernel` and `arguments` go into the command that runs one failed variant again.
void print_sweep(const SweepReport& sweep, const std::string& kernel, const std::string& arguments);

void print_range(const RangeReport& report);
/// A row for each point, under a heading.
std::vector<TableRow> front_rows(const std::vector<FrontPoint>& front);

/// A table of its regions, and the verdict.
void print_application(const ApplicationReport& report, const std::string& name);

/// Two decimals, on a colour that shows how good it is.
TableCell efficiency_cell(std::optional<double> efficiency);

Document matrix_document(const MatrixReport& matrix);
Document advice_document(const AdviceReport& advice);
Document portable_document(const PortableReport& portable);
Document efficiency_document(const EfficiencyReport& efficiency);
Document roofline_document(const RooflineReport& roofline);
/// For a report on one problem.
Document score_document(const ScoreReport& report);

void print_portability_scores(const PortabilityReport& report);

} // namespace crosstune::cli
