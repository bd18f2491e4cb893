#include "schema/json/json_mapping.hpp"
#include "schema/reports/explanation.hpp"
#include "schema/reports/fleet.hpp"
#include "schema/reports/summary.hpp"
#include "schema/json/interval_fields.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(ValueOutcome, value, points, failed, best_efficiency)
CROSSTUNE_FIELDS(ParameterEffect, name, importance, distinct_values, values)
CROSSTUNE_FIELDS(PlatformExplanation, platform, points, failed, exact, fit, reason, parameters)
CROSSTUNE_FIELDS(ExplanationReport, kernel, version, problem, platforms)

CROSSTUNE_FIELDS(MeasurementEntry, id, platform, settings, status, time_ns, samples_ns, message,
                 metrics, round, context, measured_at, outdated)
CROSSTUNE_FIELDS(MeasurementPage, total, next, measurements)
CROSSTUNE_FIELDS(BestSummary, settings, time_ns, default_time_ns, gain, gain_interval, metrics,
                 default_metrics)
CROSSTUNE_FIELDS(Improvement, evaluation, time_ns)
CROSSTUNE_FIELDS(SampledPoint, values, status, time_ns)
CROSSTUNE_FIELDS(FailureGroup, status, message, points, settings)
CROSSTUNE_FIELDS(PlatformSummary, platform, points, space, counts, best, histogram, median_time_ns,
                 improvements, sample, failures)
CROSSTUNE_FIELDS(SummaryReport, kernel, version, problem, parameters, platforms)
CROSSTUNE_FIELDS(Rate, kernel, application, problem, platform, device, time_ns, bytes, flops,
                 roofline_time_ns)
CROSSTUNE_FIELDS(RatesReport, rates)

CROSSTUNE_FIELDS(LiveAgent, node, platforms, seen_at, jobs, label, kernels)
CROSSTUNE_FIELDS(AgentsReport, agents)
CROSSTUNE_FIELDS(OpenJob, id, kind, state, kernel, version, problem, platform, sweeps, node, served)
CROSSTUNE_FIELDS(QueueReport, total, jobs)
CROSSTUNE_FIELDS(Revision, results, work, read_only)

CROSSTUNE_WIRE(ExplanationReport)
CROSSTUNE_WIRE(MeasurementPage)
CROSSTUNE_WIRE(SummaryReport)
CROSSTUNE_WIRE(RatesReport)
CROSSTUNE_WIRE(AgentsReport)
CROSSTUNE_WIRE(QueueReport)
CROSSTUNE_WIRE(Revision)

} // namespace crosstune
