#include "server/queries/look_up.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/selection.hpp"
#include "server/queries/results/series_results.hpp"
#include "server/store/platforms.hpp"
#include "tuner/kernel/command_lines.hpp"
#include "tuner/lookup/look_up.hpp"

#include <algorithm>

namespace crosstune::queries {
namespace {

/// With no platform, or a device, the placeholders that a host fills stay as they are.
LookUpReport with_command(LookUpReport report, const Kernel& whole, const Platform* platform) {
    const Kernel& kernel = kernel_on(whole, platform != nullptr ? platform->backend : host_backend);
    if (!kernel.command || is_application(kernel)) {
        return report;
    }
    static const std::map<std::string, std::string> drivers{
        {"gcc", "g++"}, {"clang", "clang++"}, {"icx", "icpx"}};
    const bool is_host = platform != nullptr && platform->backend == host_backend &&
                         drivers.contains(platform->compiler);
    report.command =
        fill_lines(kernel, report.problem, report.settings,
                   is_host ? PlatformWords{drivers.at(platform->compiler), platform->flags,
                                           std::int64_t{platform->cores}}
                           : PlatformWords{});
    if (report.command->environment.at("OMP_NUM_THREADS") == "{cores}") {
        report.command->environment.erase("OMP_NUM_THREADS");
    }
    return report;
}

LookUpReport exact_report(BestReport best, const Selection& selection,
                          const store::Series& series) {
    Provenance provenance{.from_platforms = {best.platform},
                          .from_problem = best.problem,
                          .expected_loss = 0,
                          .worst_loss = 0,
                          .library_settings = lookup::library_settings_of(
                              kernel_on(selection.stored.kernel, series.platform.backend))};
    return with_command({std::move(best), std::move(provenance)}, selection.stored.kernel,
                        &series.platform);
}

/// Settings files hold no messages, so the reason is added here. Empty if it has not failed.
std::string default_failure(store::Connection& db, const Selection& selection,
                            const store::Series& series) {
    const auto usual = measured_default(selection.stored, series);
    const auto reason =
        usual ? results_of(db, selection.stored, series)->compare(encode(*usual), true).reason
              : std::nullopt;
    return reason ? ": " + *reason : "";
}

/// Replaces the best with the point of its front that takes the least energy within that time.
void choose_frugal(BestReport& best, double within) {
    const double longest_ns = best.front.front().time_ns * (1 + within);
    const FrontPoint& chosen =
        *(std::ranges::upper_bound(best.front, longest_ns, {}, &FrontPoint::time_ns) - 1);
    if (chosen.settings != best.settings) {
        best.settings = chosen.settings;
        best.time_ns = chosen.time_ns;
        best.gain = best.default_time_ns = std::nullopt;
        best.time_interval_ns = best.gain_interval = std::nullopt;
        best.conversion.reset();
        best.near_ties.clear();
    }
}

} // namespace

LookUpReport look_up_best(store::Connection& db, SettingsIndexes& indexes,
                          const LookUpRequest& request) {
    const Selection selection =
        find_selection(db, request.kernel, request.problem, {}, request.manifest);
    if (request.platform.empty()) {
        throw InputError("the query needs platform=");
    }
    const std::string name = store::platform_name(db, request.platform);
    const auto series = std::ranges::find(
        selection.series, name, [](const store::Series& one) { return one.platform.name; });
    const bool was_tried = series != selection.series.end();
    // A platform's own best needs none of the other results.
    std::optional<BestReport> own =
        was_tried ? best_of(db, selection.stored, *series) : std::nullopt;
    if (request.within) {
        if (!own || own->front.empty() || !request.limits.empty() || *request.within < 0) {
            throw NotFound(
                R"(within: it takes no limits, and a sweep of this problem and platform with "objective": ["time", "energy"])");
        }
        choose_frugal(*own, *request.within);
    }
    if (own && request.limits.empty()) {
        return exact_report(std::move(*own), selection, *series);
    }

    const PlatformDescription platform{.name = name.empty() ? request.platform : name,
                                       .backend = request.backend.value_or(Backend::unknown),
                                       .device = request.device};
    const Choice choice = lookup::look_up(*indexes.of(db, selection.stored),
                                          {platform, selection.problem, request.limits});
    if (!choice.match) {
        throw NotFound(*choice.note + (was_tried ? default_failure(db, selection, *series) : ""));
    }
    if (own && own->settings == choice.settings) {
        return exact_report(std::move(*own), selection, *series);
    }
    LookUpReport report = lookup::report_of(choice, selection.problem);
    report.verified_by = verified_by(selection.stored);
    return with_command(std::move(report), selection.stored.kernel,
                        was_tried ? &series->platform : nullptr);
}

} // namespace crosstune::queries
