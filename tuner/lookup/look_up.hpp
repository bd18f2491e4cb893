// The one look-up, which the server, the command line and every client library run.
#pragma once

#include "tuner/lookup/steps.hpp"

namespace crosstune::lookup {

/// The platform's own best for this problem or the nearest; a similar platform's, if such did
/// better in trials; the most portable settings; the default. The platform may be named or
/// described, and need not be known. Throws InputError for unknown limits.
Choice look_up(const SettingsIndex& settings_index, const Question& question);

/// The same, for one platform and many problems. It holds while the index's `outline_number` does,
/// and with variants only while the index is unchanged.
class PlatformLookUp {
public:
    /// The question's problem is not used. Throws InputError for unknown limits.
    PlatformLookUp(const SettingsIndex& settings_index, Question question);

    /// Nothing if there are no settings to give, or if `effort` was too little to tell.
    [[nodiscard]] std::optional<Pick> pick(const Problem& problem,
                                           Effort effort = Effort::any) const;
    [[nodiscard]] Choice choice_of(const Pick& pick) const;
    [[nodiscard]] Choice choice(const Problem& problem) const;

private:
    const SettingsIndex& index_;
    bool has_limits_;
    /// What all its choices have.
    Choice heading_;
    Asker asker_;
};

/// `A100, A4000 at n=4096`; empty for the default.
std::string origin_text(const Provenance& provenance);

/// The choice, of which there must be one, in the form that the server answers in.
LookUpReport report_of(Choice choice, Problem problem);

} // namespace crosstune::lookup
