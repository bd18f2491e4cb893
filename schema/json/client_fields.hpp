// The field lists of what the client library reads and writes.
#pragma once

#include "schema/json/json_mapping.hpp"
#include "schema/json/range_fields.hpp"
#include "schema/reports/look_up.hpp"

namespace crosstune::inline schema {

#define CROSSTUNE_PROVENANCE_FIELDS                                                                \
    from_platforms, from_problem, expected_loss, worst_loss, trials, platform_known,               \
        library_settings, note

CROSSTUNE_FIELDS(PlatformDescription, name, backend, device, compiler, compiler_major, cores,
                 labelled, aliases)
CROSSTUNE_FIELDS(ParameterDescription, name, values, preferred, is_macro, at_launch, is_used)
CROSSTUNE_FIELDS(Need, resource, amount, steps)
CROSSTUNE_FIELDS(SpaceDescription, backends, parameters, constraints, stated_default, needs)
CROSSTUNE_FIELDS(Outcome, platform, measured_at, ranked, efficiency)
CROSSTUNE_FIELDS(ProblemOutcomes, problem, outcomes)
CROSSTUNE_FIELDS(LossEstimate, mean, worst, trials)
CROSSTUNE_FIELDS(SettingsFile, crosstune_settings, kernel, version, changed_at, problem, forms,
                 variants, platforms, settings, problems, wrong, wrong_on, losses, trusted, ranges)
CROSSTUNE_FIELDS(Choice, kernel, version, platform, match, settings, measured_at, variant,
                 CROSSTUNE_PROVENANCE_FIELDS)
CROSSTUNE_FIELDS(Miss, kernel, problem, platform)
CROSSTUNE_FIELDS(MissBatch, misses)

} // namespace crosstune::inline schema
