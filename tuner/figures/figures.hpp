// Reports as SVG figures, for the command line, `report` and the dashboard's downloads alike.
// Each stands alone, and has no id or style sheet that could clash with another's in a page.
#pragma once

#include "schema/reports/advice.hpp"
#include "schema/reports/efficiency.hpp"
#include "schema/reports/explanation.hpp"
#include "schema/reports/reports.hpp"
#include "schema/reports/summary.hpp"

namespace crosstune::figures {

struct Figure {
    std::string title;
    std::string svg;

    /// From the title, in lower case and with hyphens.
    [[nodiscard]] std::string file_name() const;
};

Figure matrix_figure(const MatrixReport& matrix);

/// How each platform's best, and the most portable settings, hold up on more and more platforms.
Figure cascade_figure(const PortableReport& portable, const MatrixReport& matrix);

/// Energy against time, along the front of a best that has one.
Figure front_figure(const BestReport& best);

/// A panel for each device.
Figure roofline_figure(const RooflineReport& roofs, const RatesReport& rates);

/// `limits` says which points were explained, if not all were.
Figure importance_figure(const ExplanationReport& report, const std::string& limits = "");

/// Safe in an element or an attribute of XML or HTML.
std::string markup_text(std::string_view text);

} // namespace crosstune::figures
