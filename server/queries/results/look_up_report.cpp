#include "server/queries/results/look_up_report.hpp"

#include "server/queries/results/best.hpp"
#include "tuner/kernel/command_lines.hpp"
#include "tuner/lookup/look_up.hpp"

namespace crosstune::queries {
namespace {

/// With no platform, or a device, the placeholders that a host fills stay as they are.
void add_command(LookUpReport& report, const Kernel& whole, const Platform* platform) {
    const Kernel& kernel = kernel_on(whole, platform != nullptr ? platform->backend : host_backend);
    if (!kernel.command || is_application(kernel)) {
        return;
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
}

} // namespace

LookUpReport exact_report(BestReport best, const store::StoredKernel& stored,
                          const Platform& platform) {
    Provenance provenance{.from_platforms = {best.platform},
                          .from_problem = best.problem,
                          .expected_loss = 0,
                          .worst_loss = 0,
                          .library_settings = lookup::library_settings_of(
                              kernel_on(stored.kernel, platform.backend))};
    LookUpReport report{std::move(best), std::move(provenance)};
    add_command(report, stored.kernel, &platform);
    return report;
}

LookUpReport fall_back_report(Choice choice, Problem problem, const store::StoredKernel& stored,
                              const Platform* platform) {
    LookUpReport report = lookup::report_of(std::move(choice), std::move(problem));
    report.verified_by = verified_by(stored);
    add_command(report, stored.kernel, platform);
    return report;
}

} // namespace crosstune::queries
