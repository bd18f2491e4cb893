#pragma once

#include "server/queries/settings_files/summaries.hpp"
#include "server/scheduler/completion/job_completer.hpp"

namespace crosstune::routes {

/// What a service remembers between requests.
struct Memory {
    queries::Summaries summaries;
    scheduler::JobCompleter job_completer;
    /// Whether a `SummaryKeeper` is at work on `summaries`.
    bool is_kept_up = false;
};

} // namespace crosstune::routes
