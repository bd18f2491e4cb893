#include "server/scheduler/sweeps/profiles.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/portability/efficiency.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/store/measurements.hpp"
#include "server/store/platforms.hpp"
#include "tuner/analysis/roofline.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::scheduler {
namespace {

constexpr std::size_t most_metrics = 256;
constexpr std::size_t most_variants = 256;

struct Labelled {
    std::string label;
    Settings settings;
};

void check_request(const ProfileRequest& request) {
    if (request.metrics.size() > most_metrics) {
        throw InputError(fmt::format("metrics: give at most {}", most_metrics));
    }
    for (const std::string& name : request.metrics) {
        if (name.empty() || name.size() > 200 ||
            std::ranges::any_of(name, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
            throw InputError(
                fmt::format(R"(metrics: "{}" is not a metric's name)", name.substr(0, 200)));
        }
    }
}

Settings parse_settings(const Kernel& whole, const std::string& text) {
    Settings given;
    std::string words = text;
    std::ranges::replace(words, ',', ' ');
    for (const std::string& pair : split(words, ' ')) {
        const std::size_t equals = pair.find('=');
        if (equals != std::string::npos) {
            given[pair.substr(0, equals)] = pair.substr(equals + 1);
        } else if (!pair.empty()) {
            throw InputError(fmt::format(
                R"(settings: "{}" is not best, default or NAME=VALUE,NAME=VALUE)", text));
        }
    }
    try {
        return resolve_only_anywhere(whole, given);
    } catch (const InputError& error) {
        const std::string message = error.what();
        throw InputError("settings: " + message.substr(message.starts_with("only: ") ? 6 : 0));
    }
}

Labelled choose(const Kernel& whole, const store::Series& series,
                const std::optional<Settings>& best, const std::string& choice) {
    if (choice == "best") {
        if (!best) {
            throw InputError(fmt::format("{} has no best on {}; sweep it there first", whole.name,
                                         series.platform.name));
        }
        return {choice, *best};
    }
    const Kernel& kernel = kernel_on(whole, series.platform.backend);
    Settings settings =
        choice == "default" ? Settings{} : known_to(kernel, parse_settings(whole, choice));
    settings.merge(space::default_settings(kernel, series.problem));
    if (!space::in_space(kernel, series.problem, settings)) {
        throw InputError(fmt::format("settings: on {}, {} {}", series.platform.name,
                                     to_text(settings),
                                     space::broken_constraint(kernel, series.problem, settings)
                                         .value_or("is not in the space")));
    }
    return {choice, space::representative(whole, series.problem, series.platform, settings)};
}

/// Values that break a constraint are left out, and so are those that repeat a launch.
std::vector<Labelled> varied(const Kernel& whole, const store::Series& series, const Labelled& base,
                             const std::string& name) {
    const Kernel& kernel = kernel_on(whole, series.platform.backend);
    const Parameter* parameter = find_parameter(kernel, name);
    if (parameter == nullptr) {
        throw InputError(fmt::format(R"(vary: no parameter "{}" on {} ({}))", name,
                                     series.platform.name,
                                     suggest(name, names_of(kernel.parameters), "parameters")));
    }
    std::vector<Value> values = parameter->values;
    std::ranges::sort(values);
    std::vector<Labelled> points;
    for (const Value& value : values) {
        Settings settings = base.settings;
        settings[name] = value;
        if (space::broken_constraint(kernel, series.problem, settings)) {
            continue;
        }
        settings = space::representative(whole, series.problem, series.platform, settings);
        if (std::ranges::count(points, settings, &Labelled::settings) == 0) {
            points.push_back(
                {fmt::format("{} with {}={}", base.label, name, to_text(value)), settings});
        }
    }
    return points;
}

std::vector<Labelled> wanted_on(store::Connection& db, const Kernel& whole,
                                const store::Series& series, const ProfileRequest& request) {
    const std::optional<Settings> best = store::load_best(db, series.id);
    const std::vector<std::string> usual{best ? "best" : "default"};
    std::vector<Labelled> wanted;
    for (const std::string& choice : request.settings.empty() ? usual : request.settings) {
        const Labelled base = choose(whole, series, best, choice);
        std::ranges::copy(request.vary.empty() ? std::vector{base}
                                               : varied(whole, series, base, request.vary),
                          std::back_inserter(wanted));
    }
    if (wanted.empty() || wanted.size() > most_variants) {
        throw InputError(fmt::format("that is {} variants on {}; a profile takes 1 to {}",
                                     wanted.size(), series.platform.name, most_variants));
    }
    return wanted;
}

void add_measurement(store::Connection& db, std::int64_t id,
                     const std::vector<std::string>& metrics, Profile& profile) {
    store::Rows row =
        db.query("SELECT status, time_ns, message, metrics FROM measurements WHERE id = ?", id);
    row.next();
    profile.status = parse_enum<Status>(row.text(0));
    if (profile.status != Status::ok) {
        profile.message = row.text(2);
        return;
    }
    profile.time_ns = row.real(1);
    for (const std::string& line : split(row.text(2), '\n')) {
        if (const std::size_t mark = line.find(unavailable_mark); mark != std::string::npos) {
            profile.unavailable[line.substr(0, mark)] = line.substr(mark + unavailable_mark.size());
        }
    }
    for (const auto& [name, value] : decode<Metrics>(row.text(3))) {
        if (contains(metrics, name) && !profile.unavailable.contains(name)) {
            profile.counts[name] = value;
        }
    }
}

void add_work(const Kernel& kernel, const store::Series& series, const RooflineReport& rooflines,
              Profile& profile) {
    const Instance instance = instantiate(kernel, series.problem, profile.settings);
    profile.bytes = instance.work_bytes;
    profile.flops = instance.work_flops;
    if (const auto roofs = rooflines.devices.find(device_name(series.platform));
        roofs != rooflines.devices.end()) {
        profile.roofline_time_ns =
            analysis::roofline_time_ns(kernel, series.problem, roofs->second);
    }
}

} // namespace

SweepPlan plan_profiling(store::Connection& db, const Moment& moment,
                         const ProfileRequest& request) {
    check_request(request);
    return plan_sweep(db, moment,
                      {.kernel = request.kernel,
                       .bundle = request.bundle,
                       .problems = {request.problem},
                       .platforms = request.platforms});
}

std::int64_t start_profiling(store::Connection& db, const Moment& moment, const SweepPlan& plan,
                             const ProfileRequest& request) {
    const store::StoredKernel stored = store::store_kernel(db, plan.package);
    const std::int64_t sweep = add_sweep(db, moment, stored.bundle, {}, plan.warnings);
    db.run("UPDATE sweeps SET metrics = ? WHERE id = ?", encode(request.metrics), sweep);
    for (const Platform& platform : plan.platforms) {
        const store::Series series =
            store::load_series(db, store::ensure_series(db, stored.id, plan.problems.front(),
                                                        store::platform_id(db, platform.name)));
        const std::int64_t job = queue_job(db, JobKind::profile, series.id, sweep);
        for (const Labelled& one : wanted_on(db, plan.package.kernel, series, request)) {
            db.run("INSERT INTO profiles (job, label, settings) VALUES (?, ?, ?)", job, one.label,
                   encode(one.settings));
        }
    }
    return sweep;
}

store::StoredKernel describe_profiling(store::Connection& db, std::int64_t id, Job& job) {
    for (const std::string& settings :
         db.texts("SELECT settings FROM profiles WHERE job = ? GROUP BY settings ORDER BY min(id)",
                  id)) {
        job.candidates.push_back(decode<Settings>(settings));
    }
    store::Rows sweep =
        db.query("SELECT s.bundle, s.metrics FROM sweep_jobs sj JOIN sweeps s ON s.id = sj.sweep "
                 "WHERE sj.job = ?",
                 id);
    sweep.next();
    job.metrics = decode<std::vector<std::string>>(sweep.text(1));
    return store::kernel_of_bundle(db, sweep.integer(0));
}

void note_profiled(store::Connection& db, std::int64_t job, std::int64_t series,
                   const std::vector<Measurement>& measurements) {
    for (const Measurement& measured : measurements) {
        db.run(R"(
            UPDATE profiles
            SET measurement = (SELECT max(id) FROM measurements WHERE series = ?1 AND settings = ?2)
            WHERE job = ?3 AND settings = ?2)",
               series, encode(measured.settings), job);
    }
}

ProfileReport report_profiles(store::Connection& db, std::int64_t sweep) {
    store::Rows row =
        db.query("SELECT bundle, metrics FROM sweeps WHERE id = ? AND metrics IS NOT NULL", sweep);
    if (!row.next()) {
        throw NotFound(fmt::format("there is no sweep {} that profiles", sweep));
    }
    const store::StoredKernel stored = store::kernel_of_bundle(db, row.integer(0));
    ProfileReport report{.kernel = stored.kernel.name,
                         .version = stored.version,
                         .metrics = decode<std::vector<std::string>>(row.text(1))};
    const RooflineReport rooflines = queries::measured_rooflines(db);
    for (store::Rows rows = db.query(R"(
        SELECT j.series, p.label, p.settings, p.measurement
        FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job JOIN profiles p ON p.job = j.id
        WHERE sj.sweep = ? ORDER BY p.id)",
                                     sweep);
         rows.next();) {
        const store::Series series = store::load_series(db, rows.integer(0));
        report.problem = series.problem;
        Profile& profile = report.profiles.emplace_back();
        profile = {series.platform.name, rows.text(1), decode<Settings>(rows.text(2))};
        if (!rows.is_null(3)) {
            add_measurement(db, rows.integer(3), report.metrics, profile);
        }
        if (profile.status == Status::ok) {
            add_work(kernel_on(stored.kernel, series.platform.backend), series, rooflines, profile);
        }
    }
    return report;
}

} // namespace crosstune::scheduler
