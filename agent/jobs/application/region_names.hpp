#pragma once

#include "system/processes/process.hpp"
#include "tuner/regions/run_record.hpp"

namespace crosstune::jobs {

/// For each region of the run: its label, or else `function:file:line` as far as the program's
/// symbols tell, which takes addr2line. Regions that would share a name get `#2` and so on.
std::vector<std::string> name_regions(const regions::RunRecord& run, const Environment& environment,
                                      const std::stop_token& stop);

} // namespace crosstune::jobs
