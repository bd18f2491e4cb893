// Hardware counters of profiled runs, as text and tables.
#pragma once

#include "clients/cli/output/document.hpp"
#include "schema/reports/profile.hpp"

namespace crosstune::cli {

/// `{KERNEL: [{"Metrics": {...}}]}`, as an application writes it, with what each profile is of.
std::string profile_json(const ProfileReport& report);

/// A column for each profile, and with two, their ratio.
Document side_by_side(const ProfileReport& report);

/// A row for each profile, with a bar beside each figure.
Document curves(const ProfileReport& report);

/// What the node's CPU and first NVIDIA GPU can count.
void print_counters(bool json);

} // namespace crosstune::cli
