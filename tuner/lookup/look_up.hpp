// The one look-up, which the server, the command line and every client library run.
#pragma once

#include "tuner/lookup/steps.hpp"

namespace crosstune::lookup {

/// The platform's own best for this problem or the nearest; a similar platform's, if such did
/// better in trials; the most portable settings; the default. The platform may be named or
/// described, and need not be known. Throws InputError for unknown limits.
Choice look_up(const SettingsIndex& settings_index, Question question);

/// `A100, A4000 at n=4096`; empty for the default.
std::string origin_text(const Provenance& provenance);

/// The choice, of which there must be one, in the form that the server answers in.
LookUpReport report_of(const Choice& choice, const Problem& problem);

} // namespace crosstune::lookup
