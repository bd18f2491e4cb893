// The parts of a report that compare kernels with each other.
#pragma once

#include "clients/cli/output/document.hpp"
#include "schema/protocol/transport.hpp"
#include "schema/reports/reports.hpp"

namespace crosstune::cli {

/// For the kernels of the suite that have been swept: their share of the peak, and what `collapse`
/// and each directive form do to them. With no `platforms`, all are shown.
Document report_pictures(Transport& server, const std::vector<KernelEntry>& kernels,
                         const std::vector<std::string>& platforms, const std::stop_token& stop);

} // namespace crosstune::cli
