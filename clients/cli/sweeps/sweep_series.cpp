#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/sweeps/probes.hpp"
#include "clients/cli/sweeps/workload.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/package/implementations.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

/// A kernel of the series.
struct Application {
    package::Package kernel;
    /// Each runs on those of the kernel's platforms that it is meant for.
    std::vector<package::Package> others;
};

/// Shares a time out among kernels. What each needs beyond its searches, for its final rounds and
/// its other implementations, is learned from those before it.
class TimeShares {
public:
    TimeShares(Seconds total, std::size_t kernels) : left_(total), kernels_left_(kernels) {}

    /// For one platform's search.
    [[nodiscard]] Seconds next() const {
        const Seconds whole = left_ / static_cast<double>(kernels_left_);
        const Seconds extra = done_ == 0 ? whole * 0.75 : extra_ / static_cast<double>(done_);
        return std::max((whole - extra) / static_cast<double>(searches_), Seconds(0.001));
    }

    void spend(Seconds taken) { left_ -= taken; }

    /// The kernel that was given `next()` took this long, with so many searches one after another.
    void finish(Seconds taken, Seconds given, std::size_t searches) {
        searches_ = std::max<std::size_t>(searches, 1);
        extra_ += std::max(taken - given * static_cast<double>(searches_), Seconds(0));
        spend(taken);
        --kernels_left_;
        ++done_;
    }

private:
    Seconds left_;
    std::size_t kernels_left_;
    Seconds extra_{0};
    std::size_t done_ = 0;
    std::size_t searches_ = 1;
};

class SeriesRun {
public:
    SeriesRun(SweepSession& session, const SweepOptions& options)
        : session_(session), options_(options) {}

    /// Returns no results if the kernel was refused.
    std::vector<SweepResult> sweep(const package::Package& package, SweepRequest request) {
        request.bundle = package.bundle;
        SweepReport report;
        try {
            report = session_.submit({"POST", "/v1/sweeps", encode(request)});
        } catch (const InputError& error) {
            // A fault in the options shows at once, and would show for every kernel.
            if (outcome.sweeps.empty()) {
                throw;
            }
            note(fmt::format("{} is left out: {}", package.kernel.name, error.what()));
            outcome.complete = false;
            return {};
        }
        if (!options_.detach) {
            report = session_.finish(report);
            outcome.complete = outcome.complete && report.state == SweepState::done;
        }
        outcome.sweeps.push_back(report);
        return report.results;
    }

    std::vector<Platform> platforms_of(const std::vector<SweepResult>& results) {
        std::vector<Platform> platforms;
        for (const Platform& known :
             fetch<PlatformsReport>(session_.server(), "/v1/platforms").platforms) {
            if (std::ranges::count(results, known.name, &SweepResult::platform) > 0) {
                platforms.push_back(known);
            }
        }
        return platforms;
    }

    void sweep_where_meant(const package::Package& package, SweepRequest request,
                           const std::vector<Platform>& platforms) {
        // Kinds of node are sorted out by the server, as each comes.
        if (!options_.request.node_kinds.empty()) {
            request.node_kinds = options_.request.node_kinds;
            request.platforms = options_.request.platforms;
            sweep(package, std::move(request));
            return;
        }
        request.platforms.clear();
        for (const Platform& platform : platforms) {
            if (is_meant_for(package.kernel, platform)) {
                request.platforms.push_back(platform.name);
            }
        }
        if (!request.platforms.empty()) {
            sweep(package, std::move(request));
        }
    }

    void measure_roofs(std::vector<Platform> platforms) {
        const auto known = fetch<RooflineReport>(session_.server(), "/v1/roofline").devices;
        std::erase_if(platforms, [&](const Platform& p) { return known.contains(device_name(p)); });
        if (!platforms.empty()) {
            note("measuring the roofline");
        }
        for (const package::Package& probe : roofline_probes()) {
            sweep_where_meant(probe, {}, platforms);
        }
    }

    SweepOutcome outcome;

private:
    SweepSession& session_;
    const SweepOptions& options_;
};

const SweepReport* sweep_of(const SweepOutcome& outcome, const package::Package& package) {
    const auto found = std::ranges::find(outcome.sweeps, package.kernel.name, &SweepReport::kernel);
    return found == outcome.sweeps.end() ? nullptr : &*found;
}

std::string others_text(const SweepOutcome& outcome, const Application& application,
                        const SweepResult& own) {
    std::vector<std::string> parts;
    for (const package::Package& other : application.others) {
        const SweepReport* sweep = sweep_of(outcome, other);
        for (std::size_t i = 0; sweep != nullptr && i < sweep->results.size(); ++i) {
            const SweepResult& result = sweep->results[i];
            if (result.platform == own.platform && result.problem == own.problem) {
                parts.push_back(sweep->kernel + " " +
                                (result.time_ns ? time_text(*result.time_ns) : "failed"));
            }
        }
    }
    return join(parts);
}

class KernelSeries : public Workload {
public:
    explicit KernelSeries(const SweepOptions& options) {
        for (const std::string& name :
             options.suite ? package::suite_names() : std::vector{options.kernel}) {
            Application& added = applications_.emplace_back();
            // A folder here may have a suite kernel's name.
            added.kernel =
                options.suite ? package::suite_package(name).value() : local_or_suite_package(name);
            added.others =
                options.suite ? package::suite_implementations(name) : other_implementations(name);
        }
        if (applications_.front().others.empty()) {
            throw InputError(options.kernel + R"( lists no "implementations")");
        }
    }

    SweepOutcome run(SweepSession& session, const SweepOptions& options) const override {
        const std::size_t count = applications_.size();
        const auto& budget = options.request.budget;
        const auto seconds = budget ? parse_budget(to_text(*budget)).seconds : std::nullopt;
        TimeShares shares(Seconds(seconds.value_or(0)), count);
        SeriesRun series(session, options);
        for (std::size_t i = 0; i < count; ++i) {
            const Application& application = applications_[i];
            note(fmt::format("{} ({} of {})", application.kernel.kernel.name, i + 1, count));
            SweepRequest request = options.request;
            // Queued sweeps cannot be watched, so they get equal parts, for their searches alone.
            const Seconds share = options.detach || count == 1
                                      ? Seconds(seconds.value_or(0) / static_cast<double>(count))
                                      : shares.next();
            if (seconds) {
                request.budget = fmt::format("{:.6f}s", share.count());
            }
            if (options.small) {
                request.problems = {package::small_problem_of(application.kernel)};
            }
            auto start = Clock::now();
            const std::vector<Platform> platforms =
                series.platforms_of(series.sweep(application.kernel, request));
            request.only.clear();
            for (const package::Package& other : application.others) {
                series.sweep_where_meant(other, request, platforms);
            }
            shares.finish(Clock::now() - start, share, session.is_local() ? platforms.size() : 1);
            if (i == 0 && options.suite && !options.small) {
                start = Clock::now();
                series.measure_roofs(platforms);
                shares.spend(Clock::now() - start);
            }
        }
        return series.outcome;
    }

    [[nodiscard]] SweepOutcome outcome_of(std::vector<SweepReport> sweeps) const override {
        // An implementation that is meant for none of the nodes has not failed.
        std::erase_if(sweeps, [](const SweepReport& sweep) { return sweep.results.empty(); });
        SweepOutcome outcome{std::move(sweeps)};
        outcome.complete = std::ranges::count(outcome.sweeps, SweepState::done,
                                              &SweepReport::state) == std::ssize(outcome.sweeps) &&
                           std::ranges::all_of(applications_, [&](const Application& application) {
                               return sweep_of(outcome, application.kernel) != nullptr;
                           });
        return outcome;
    }

    void show(const SweepOutcome& outcome, Transport& /*server*/,
              const SweepOptions& options) const override {
        if (options.connection.json) {
            print(sweeps_json(outcome.sweeps));
            return;
        }
        if (options.detach) {
            const std::size_t count = outcome.sweeps.size();
            print(fmt::format("{} {} with `crosstune status`", counted(count, "sweep"),
                              count == 1 ? "is queued; follow it" : "are queued; follow them"));
            return;
        }
        std::vector<TableRow> rows{
            {"kernel", "platform", "time", "gain over the default", "other implementations"}};
        for (const Application& application : applications_) {
            const SweepReport* sweep = sweep_of(outcome, application.kernel);
            for (std::size_t i = 0; sweep != nullptr && i < sweep->results.size(); ++i) {
                const SweepResult& result = sweep->results[i];
                rows.push_back({sweep->kernel, result.platform,
                                result.time_ns
                                    ? time_text(*result.time_ns)
                                    : fmt::format("none; see `crosstune status {}`", sweep->id),
                                gain_text(result.gain, result.gain_interval),
                                others_text(outcome, application, result)});
            }
        }
        print(table_document(rows));
    }

    [[nodiscard]] std::string identity() const override {
        std::string hashes;
        for (const Application& application : applications_) {
            hashes += hash_of(application.kernel.bundle);
        }
        return hashes;
    }

private:
    std::vector<Application> applications_;
};

} // namespace

std::unique_ptr<Workload> kernel_series(const SweepOptions& options) {
    return std::make_unique<KernelSeries>(options);
}

} // namespace crosstune::cli
