// The log of a command that runs unattended, on standard error.
#pragma once

#include <string>

namespace crosstune::cli {

/// Shows the log from the level `info` up. `format` is `text` or `json`; if it is empty,
/// CROSSTUNE_LOG_FORMAT decides. Throws InputError.
void start_log(const std::string& format);

/// Tells why the command ends: as `note` does, unless the log is JSON.
void report_fault(const std::string& text);

} // namespace crosstune::cli
