#include "server/queries/overviews/overviews.hpp"
#include "server/queries/portability/efficiency.hpp"
#include "server/queries/results/best.hpp"
#include "tuner/analysis/roofline.hpp"
#include "tuner/kernel/instance.hpp"

namespace crosstune::queries {
namespace {

void add_rates(store::Connection& db, const store::StoredKernel& stored, const Problem& problem,
               const RooflineReport& roofs, std::vector<Rate>& rates) {
    for (const store::Series& series : store::series_of(db, stored.id, problem)) {
        const auto best = best_of(db, stored, series);
        if (!best || !best->time_ns) {
            continue;
        }
        const Instance instance =
            instantiate(kernel_on(stored.kernel, series.platform.backend), problem, best->settings);
        const std::string device = device_name(series.platform);
        rates.push_back({stored.kernel.name, stored.kernel.application, problem,
                         series.platform.name, device, *best->time_ns, instance.work_bytes,
                         instance.work_flops});
        if (const auto found = roofs.devices.find(device); found != roofs.devices.end()) {
            rates.back().roofline_time_ns =
                analysis::roofline_time_ns(stored.kernel, problem, found->second);
        }
    }
}

} // namespace

RatesReport list_rates(store::Connection& db) {
    RatesReport report;
    const RooflineReport roofs = measured_rooflines(db);
    for (const std::string& name : store::kernel_names(db)) {
        const store::StoredKernel stored = store::find_kernel(db, name);
        if (!stored.kernel.roof && (stored.kernel.work_bytes || stored.kernel.work_flops)) {
            for (const Problem& problem : store::problems_of(db, stored.id)) {
                add_rates(db, stored, problem, roofs, report.rates);
            }
        }
    }
    return report;
}

} // namespace crosstune::queries
