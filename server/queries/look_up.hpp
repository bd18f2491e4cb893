// The settings for a kernel, problem and platform: its own best, or else a fall-back.
#pragma once

#include "server/queries/settings_files/summaries.hpp"

namespace crosstune::queries {

struct LookUpAnswer {
    /// A `LookUpReport`.
    std::string json;
    /// Unset if the answer may change with no new results.
    store::Freshness freshness;
};

/// In microseconds, and with no wait. Nothing if the answer needs more than that.
/// Throws InputError.
std::optional<LookUpAnswer> look_up_in_memory(const Summaries& summaries,
                                              const LookUpRequest& request);

/// With `is_kept_up`, a `SummaryKeeper` does the long work on large kernels, and the answer does
/// not wait for it. Throws NotFound for an unknown kernel, and where no settings can be given.
LookUpAnswer look_up_best(store::Connection& db, Summaries& summaries, const LookUpRequest& request,
                          bool is_kept_up);

} // namespace crosstune::queries
