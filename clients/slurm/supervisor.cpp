#include "clients/slurm/supervisor.hpp"

#include "clients/slurm/run_link.hpp"
#include "clients/slurm/slurm_tools.hpp"
#include "schema/json/wire.hpp"
#include "system/clock.hpp"
#include "system/errors.hpp"
#include "system/processes/process.hpp"
#include "system/text.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace crosstune::slurm {
namespace {

constexpr Seconds server_interval{1};
/// Between two calls of squeue. The wait grows while nothing happens.
constexpr Seconds shortest_interval{2};
constexpr Seconds longest_interval{60};
constexpr int most_fruitless_jobs = 3;
/// A controller that is restarting, or a limit on queued jobs, can refuse a sound job for a while.
constexpr std::chrono::hours refusal_patience{6};
constexpr std::chrono::hours outage_patience{24};

struct Kind {
    NodeRequest request;
    std::string label;
    NodeKindReport work;
    NodeKindNote status;
    /// The latest, whether or not it has ended.
    std::optional<SlurmJob> job;
    bool in_queue = false;
    /// As it was when the latest job was submitted, until that job has been judged by it.
    std::optional<std::int64_t> progress_before;
    int fruitless_jobs = 0;
    std::optional<Clock::time_point> refused_since;

    [[nodiscard]] bool needs_job() const { return work.pending && !in_queue && !status.error; }

    void say(const std::string& text) {
        if (const std::string line = request.title() + ": " + text; line != status.note) {
            status.note = line;
            spdlog::info("{}", line);
        }
    }

    void give_up(const std::string& why) {
        status.error = request.title() + ": " + why;
        spdlog::error("{}", *status.error);
    }
};

class Supervisor {
public:
    Supervisor(const RunFolder& folder, RunRecord record, const std::stop_token& stop)
        : folder_(folder), record_(std::move(record)), stop_(stop), link_(folder, record_, stop) {
        for (const std::string& label : record_.labels()) {
            kinds_.push_back({.request = record_.requests[kinds_.size()], .label = label});
        }
    }

    void run() {
        try {
            outlasting_outages([this] { return !step(); });
        } catch (const Interrupted&) {
            throw;
        } catch (const std::exception& error) {
            spdlog::error("{}; cancelling the jobs, since nobody would follow them", error.what());
            cancel_jobs(record_.labels(), stop_);
            throw;
        }
        spdlog::info("the sweep has ended");
        outlasting_outages([this] {
            link_.clean_up(record_, stop_);
            return true;
        });
    }

private:
    /// Repeats `attempt` until it returns true.
    template <class Attempt>
    void outlasting_outages(Attempt attempt) {
        auto answered = Clock::now();
        for (bool away = false; !stop_.stop_requested();) {
            try {
                if (away) {
                    link_.reconnect(stop_);
                }
                if (attempt()) {
                    return;
                }
                away = false;
                answered = Clock::now();
            } catch (const Unavailable& error) {
                if (Clock::now() - answered > outage_patience) {
                    throw;
                }
                if (!std::exchange(away, true)) {
                    spdlog::warn("{}; trying again", error.what());
                }
            }
            sleep_for(
                std::clamp(Seconds(Clock::now() - answered), server_interval, longest_interval),
                stop_);
        }
        throw Interrupted();
    }

    /// Returns whether the sweep goes on.
    bool step() {
        exchange_with_server();
        if (is_open() && Clock::now() - polled_ >= interval_) {
            polled_ = Clock::now();
            interval_ = std::min(interval_ * 1.5, longest_interval);
            if (read_queue()) {
                // An agent may have finished the work, and left, since the server was asked.
                exchange_with_server();
                submit_where_needed();
            }
            exchange_with_server();
        }
        return is_open();
    }

    [[nodiscard]] bool is_open() const { return kinds_.front().work.open; }

    void exchange_with_server() {
        for (Kind& kind : kinds_) {
            const NodeKindReport before = std::exchange(
                kind.work,
                decode<NodeKindReport>(link_.server().call(
                    {"POST", "/v1/node-kinds/" + kind.label, encode(kind.status)}, stop_)));
            if (before.agents != kind.work.agents || (!before.pending && kind.needs_job())) {
                interval_ = shortest_interval;
            }
        }
    }

    /// Returns false if Slurm did not answer. Then nothing is submitted, lest a job be doubled.
    bool read_queue() {
        std::vector<SlurmJob> jobs;
        try {
            jobs = list_jobs(record_.labels(), stop_);
        } catch (const Unavailable& error) {
            for (Kind& kind : kinds_) {
                kind.say(error.what());
            }
            return false;
        }
        for (Kind& kind : kinds_) {
            kind.in_queue = false;
            for (const SlurmJob& job : jobs) {
                if (job.name == kind.label && !kind.in_queue) {
                    kind.job = job;
                    kind.in_queue = !job.has_ended();
                }
            }
            // Slurm forgets a job a few minutes after its end.
            if (kind.job && !kind.in_queue && !kind.job->has_ended()) {
                kind.job = SlurmJob{.id = kind.job->id, .state = "ended"};
            }
            if (kind.job && (kind.in_queue || !kind.work.pending || kind.status.error)) {
                kind.say(kind.job->text());
            }
        }
        return true;
    }

    void submit_where_needed() {
        for (Kind& kind : kinds_) {
            if (!kind.needs_job()) {
                continue;
            }
            if (const auto before = std::exchange(kind.progress_before, std::nullopt)) {
                kind.fruitless_jobs = *before == kind.work.progress ? kind.fruitless_jobs + 1 : 0;
            }
            if (kind.fruitless_jobs < most_fruitless_jobs) {
                submit(kind);
            } else {
                kind.say(kind.job->text());
                kind.give_up(why_fruitless(kind));
            }
        }
    }

    void submit(Kind& kind) {
        try {
            const std::int64_t id =
                submit_job(kind.request, kind.label, folder_.script(kind.label), stop_);
            const std::string after = kind.job ? " after " + kind.job->text() : "";
            kind.job = SlurmJob{.id = id, .state = "submitted"};
            kind.in_queue = true;
            kind.progress_before = kind.work.progress;
            kind.refused_since.reset();
            kind.say(kind.job->text() + after);
            interval_ = shortest_interval;
        } catch (const Unavailable& error) {
            kind.say(fmt::format("{}; trying again", error.what()));
            kind.refused_since = kind.refused_since.value_or(Clock::now());
            if (Clock::now() - *kind.refused_since > refusal_patience) {
                kind.give_up(
                    fmt::format("for {} hours, {}", refusal_patience.count(), error.what()));
            }
        }
    }

    [[nodiscard]] std::string why_fruitless(const Kind& kind) const {
        const std::filesystem::path log = log_of(folder_.script(kind.label), kind.job->id);
        return fmt::format(
            "{} jobs in a row ended without progress{}. The last was {}, and {}",
            kind.fruitless_jobs,
            kind.work.platforms.empty() ? "" : " on " + join(kind.work.platforms), kind.job->text(),
            std::filesystem::exists(log)
                ? fmt::format("{} ends:\n{}", log.string(), last_words(read_file(log)))
                : fmt::format("it left no log in {}: either it never started, or the nodes cannot "
                              "write there (--state names another folder)",
                              folder_.path().string()));
    }

    const RunFolder& folder_;
    RunRecord record_;
    const std::stop_token& stop_;
    RunLink link_;
    std::vector<Kind> kinds_;
    Clock::time_point polled_;
    Seconds interval_ = shortest_interval;
};

} // namespace

void supervise(const RunFolder& folder, const std::stop_token& stop) {
    const std::optional<RunRecord> record = folder.read();
    if (!record || !record->submitted || record->requests.empty()) {
        throw InputError(folder.path().string() + " holds no sweep that is under way");
    }
    // It holds the server before it takes the role, which lets the command that started it go.
    Supervisor supervisor(folder, *record, stop);
    if (!folder.try_lock(RunFolder::Role::supervising)) {
        throw InputError(folder.path().string() + " has a supervisor already");
    }
    supervisor.run();
}

} // namespace crosstune::slurm
