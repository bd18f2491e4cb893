#include "schema/reports/advice.hpp"
#include "schema/json/json_mapping.hpp"

namespace crosstune {

#define CROSSTUNE_HEADING_FIELDS                                                                   \
    kernel, version, problem, threshold, without_best, missing, can_measure

CROSSTUNE_FIELDS(Wanted, platform, settings)
CROSSTUNE_FIELDS(Cause, parameter, source_value, destination_value, loss, pairs)
CROSSTUNE_FIELDS(Alternative, settings, source_efficiency, efficiency)
CROSSTUNE_FIELDS(Move, destination, action, efficiency, expected_loss, near_tie, destination_best,
                 causes)
CROSSTUNE_FIELDS(AdviceReport, source, settings, moves, CROSSTUNE_HEADING_FIELDS)
CROSSTUNE_FIELDS(PortableChoice, settings, efficiency, mean, worst, unconfirmed)
CROSSTUNE_FIELDS(CoverEntry, settings, efficiency)
CROSSTUNE_FIELDS(PortableReport, platforms, candidates, by_mean, by_worst_case, cover,
                 cover_is_minimal, CROSSTUNE_HEADING_FIELDS)
CROSSTUNE_FIELDS(MeasureRequest, kernel, problem, wanted)

/// A misspelt "problem" must not have another one measured.
template <>
MeasureRequest Mapping<MeasureRequest>::read(const Json& json) {
    return detail::read_known_fields<MeasureRequest>(json);
}

CROSSTUNE_WIRE(AdviceReport)
CROSSTUNE_WIRE(PortableReport)
CROSSTUNE_WIRE(MeasureRequest)

} // namespace crosstune
