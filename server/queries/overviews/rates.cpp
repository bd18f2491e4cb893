#include "schema/json/wire.hpp"
#include "server/queries/overviews/overviews.hpp"
#include "server/queries/portability/efficiency.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/settings_files/summaries.hpp"
#include "tuner/analysis/roofline.hpp"
#include "tuner/kernel/instance.hpp"

namespace crosstune::queries {
namespace {

struct TimedBest {
    const Platform* platform = nullptr;
    std::string settings;
    double time_ns = 0;
};

void add_rates(store::Connection& db, const store::StoredKernel& stored, KernelSummary& summary,
               const RooflineReport& roofs, std::vector<Rate>& rates) {
    summary.note_changes(db, stored);
    summary.update_series(db);
    std::shared_ptr<const Outline> outline;
    std::map<std::string, std::vector<TimedBest>> by_problem;
    {
        const KernelSummary::View view = summary.view();
        outline = view.table().outline();
        for (const SummaryTable::ProblemPart& problem : view.table().problems()) {
            for (const auto& [name, series] : problem.series) {
                if (series.summary.time_ns) {
                    by_problem[problem.text].push_back(
                        {&outline->platforms.at(series.platform).platform, series.summary.best,
                         *series.summary.time_ns});
                }
            }
        }
    }
    for (const Problem& problem : store::problems_of(db, stored.id)) {
        for (const auto& [platform, settings, time_ns] : by_problem[to_text(problem)]) {
            const Instance instance = instantiate(kernel_on(stored.kernel, platform->backend),
                                                  problem, store::settings_from(db, settings));
            const std::string device = device_name(*platform);
            rates.push_back({stored.kernel.name, stored.kernel.application, problem, platform->name,
                             device, time_ns, instance.work_bytes, instance.work_flops});
            if (const auto found = roofs.devices.find(device); found != roofs.devices.end()) {
                rates.back().roofline_time_ns =
                    analysis::roofline_time_ns(stored.kernel, problem, found->second);
            }
        }
    }
}

} // namespace

RatesReport list_rates(store::Connection& db, Summaries& summaries) {
    RatesReport report;
    const RooflineReport roofs = measured_rooflines(db);
    for (const std::string& name : store::kernel_names(db)) {
        const store::StoredKernel stored = store::find_kernel(db, name);
        if (!stored.kernel.roof && (stored.kernel.work_bytes || stored.kernel.work_flops)) {
            add_rates(db, stored, *summaries.of(stored), roofs, report.rates);
        }
    }
    return report;
}

} // namespace crosstune::queries
