#include "server/queries/portability/efficiency.hpp"

#include "server/queries/portability/records.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/selection.hpp"
#include "tuner/analysis/roofline.hpp"
#include "tuner/analysis/scores/scores.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {
namespace {

/// By name: the latest version of each kernel that implements the application.
using Implementations = std::map<std::string, store::StoredKernel>;

Implementations implementations_of(store::Connection& db, const std::string& application) {
    Implementations found;
    for (const std::string& name :
         db.texts("SELECT DISTINCT name FROM kernels WHERE application = ?", application)) {
        store::StoredKernel latest = store::find_kernel(db, name);
        if (store::application_of(db, latest.id) == application) {
            found.emplace(name, std::move(latest));
        }
    }
    return found;
}

void check_names(const std::vector<std::string>& names, const Implementations& implementations,
                 const char* also) {
    for (const std::string& name : names) {
        if (!implementations.contains(name)) {
            throw InputError(fmt::format(R"(unknown implementation "{}" ({}{}))", name,
                                         suggest(name, keys_of(implementations), "implementations"),
                                         also));
        }
    }
}

Performance performance_of(const Attempt& attempt, double value) {
    return {attempt.kernel, device_name(attempt.platform), value, device_class(attempt.platform)};
}

std::map<std::string, double> fastest_by_device(const std::vector<Attempt>& attempts) {
    std::map<std::string, double> rates;
    for (const Attempt& attempt : attempts) {
        double& rate = rates[device_name(attempt.platform)];
        rate = std::max(rate, 1 / attempt.time_ns);
    }
    return rates;
}

std::map<std::string, Roofs> stated_peaks(const std::vector<std::string>& peaks,
                                          const std::vector<Attempt>& attempts) {
    std::vector<Platform> devices;
    for (const auto& [name, rate] : fastest_by_device(attempts)) {
        devices.push_back({.name = name});
    }
    std::map<std::string, Roofs> stated;
    for (const std::string& peak : peaks) {
        const auto [device, roofs] = analysis::parse_peak(peak);
        stated[choose_platform(device, devices).name] = roofs;
    }
    if (stated.empty()) {
        throw InputError(
            "the baseline `peak` needs DEVICE:bandwidth=GB/s,fp64=GFLOP/s for each of " +
            join(names_of(devices)) + " (--peak)");
    }
    return stated;
}

ScoreReport against_roofs(const std::vector<Attempt>& attempts,
                          const Implementations& implementations, const Problem& problem,
                          const std::map<std::string, Roofs>& roofs, const std::string& work,
                          std::vector<Performance> performances, const std::string& baseline) {
    std::map<std::string, double> whole;
    for (const Attempt& attempt : attempts) {
        const Kernel& kernel = implementations.at(attempt.kernel).kernel;
        if (work.empty() && !kernel.work_bytes && !kernel.work_flops) {
            throw InputError(fmt::format(
                R"({} declares no "work", so give it as bytes=N,fp32=N (--work))", kernel.name));
        }
        const auto device = roofs.find(device_name(attempt.platform));
        const auto bound_ns =
            device == roofs.end() ? std::nullopt
            : work.empty()        ? analysis::roofline_time_ns(kernel, problem, device->second)
                           : analysis::roofline_time_ns(analysis::parse_work(work), device->second);
        performances.push_back(performance_of(attempt, bound_ns.value_or(1) / attempt.time_ns));
        if (bound_ns) {
            whole[device->first] = 1;
        }
    }
    if (whole.empty()) {
        throw NotFound("no device here has a roof for this work; `crosstune roofline` measures "
                       "them, or you can state them (--peak)");
    }
    return analysis::score_against_values(performances, whole, baseline);
}

bool is_asked_about(const EfficiencyQuestion& question, const Platform& platform) {
    return question.platforms.empty() || contains(question.platforms, platform.name);
}

/// Where an implementation was tried and nothing worked, it is unsupported.
std::vector<Performance> failures_of(store::Connection& db, const EfficiencyQuestion& question,
                                     const Implementations& implementations,
                                     const Problem& problem) {
    std::vector<Performance> failures;
    for (const auto& [name, stored] : implementations) {
        if (!question.implementations.empty() && !contains(question.implementations, name)) {
            continue;
        }
        for (const store::Series& series : store::series_of(db, stored.id, problem)) {
            if (is_asked_about(question, series.platform) &&
                db.integer(
                    "SELECT max(status = 'ok') = 0 FROM current_measurements WHERE series = ?",
                    series.id) != 0) {
                failures.push_back({name, device_name(series.platform), std::nullopt,
                                    device_class(series.platform)});
            }
        }
    }
    return failures;
}

ScoreReport score(store::Connection& db, const EfficiencyQuestion& question,
                  const EfficiencyReport& heading, const Implementations& implementations) {
    std::vector<Attempt> all = attempts_at(db, heading.application, heading.problem);
    std::erase_if(all, [&](const Attempt& one) { return !is_asked_about(question, one.platform); });
    const auto is_latest = [&](const Attempt& attempt) {
        return implementations.contains(attempt.kernel) &&
               implementations.at(attempt.kernel).id == attempt.kernel_id;
    };
    std::vector<Attempt> compared;
    std::vector<Performance> performances;
    for (const Attempt& attempt : all) {
        if (is_latest(attempt) && (question.implementations.empty() ||
                                   contains(question.implementations, attempt.kernel))) {
            compared.push_back(attempt);
            performances.push_back(performance_of(attempt, 1 / attempt.time_ns));
        }
    }
    if (compared.empty()) {
        throw NotFound(trim(fmt::format("no implementation of {} has a best for the problem {}",
                                        heading.application, to_text(heading.problem))));
    }
    const std::vector<Performance> failures =
        failures_of(db, question, implementations, heading.problem);
    performances.insert(performances.end(), failures.begin(), failures.end());
    const std::string& baseline = question.baseline;
    if (baseline == "best") {
        return analysis::score_against_best(performances);
    }
    if (baseline == "known") {
        return analysis::score_against_values(
            performances, fastest_by_device(all),
            "the best known in the database, of any implementation and version");
    }
    if (baseline == "roofline") {
        return against_roofs(compared, implementations, heading.problem,
                             measured_rooflines(db).devices, question.work, failures,
                             "the roofline that agents measured");
    }
    if (baseline == "peak") {
        return against_roofs(compared, implementations, heading.problem,
                             stated_peaks(question.peaks, compared), question.work, failures,
                             "the stated peaks (" + join(question.peaks, "; ") + ")");
    }
    const std::vector<std::string> native = split(baseline, ',');
    check_names(native, implementations, "; other baselines are best, known, roofline and peak");
    std::erase_if(all, [&](const Attempt& attempt) {
        return !is_latest(attempt) || !contains(native, attempt.kernel);
    });
    return analysis::score_against_values(performances, fastest_by_device(all),
                                          "the fixed implementation " + join(native, " or "));
}

} // namespace

EfficiencyReport efficiency_of(store::Connection& db, const EfficiencyQuestion& question) {
    EfficiencyReport report;
    report.application = question.application;
    Implementations implementations = implementations_of(db, report.application);
    std::string first =
        implementations.empty() ? question.application : implementations.begin()->first;
    if (implementations.empty()) {
        report.application = store::application_of(db, store::find_kernel(db, first).id);
        implementations = implementations_of(db, report.application);
    } else if (implementations.contains(question.application)) {
        first = question.application;
    }
    check_names(question.implementations, implementations, "");
    const Selection selection = find_selection(db, first, question.problem);
    report.problem = selection.problem;
    EfficiencyQuestion resolved = question;
    for (std::string& platform : resolved.platforms) {
        platform = resolve_platform(db, selection, platform);
    }
    static_cast<ScoreReport&>(report) = score(db, resolved, report, implementations);
    report.records = list_records(db, report.application, report.problem);
    return report;
}

RooflineReport measured_rooflines(store::Connection& db) {
    RooflineReport report;
    for (const std::string& name : store::kernel_names(db)) {
        const store::StoredKernel stored = store::find_kernel(db, name);
        const Kernel& kernel = stored.kernel;
        if (!kernel.roof) {
            continue;
        }
        const Roof roof = *kernel.roof;
        const Instance instance = instantiate(kernel, kernel.problem);
        const double work =
            (roof == Roof::bandwidth ? instance.work_bytes : instance.work_flops).value_or(0);
        for (const store::Series& series : store::series_of(db, stored.id, kernel.problem)) {
            if (const auto best = best_of(db, stored, series); best && best->time_ns && work > 0) {
                for (const std::string& key :
                     {to_text(roof), roof == Roof::bandwidth
                                         ? analysis::bandwidth_name_for(kernel, kernel.problem)
                                         : to_text(roof)}) {
                    double& rate = report.devices[device_name(series.platform)][key];
                    rate = std::max(rate, work / *best->time_ns * 1e9);
                }
            }
        }
    }
    return report;
}

} // namespace crosstune::queries
