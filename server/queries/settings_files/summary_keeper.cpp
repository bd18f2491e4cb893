#include "server/queries/settings_files/summary_keeper.hpp"

#include "server/queries/settings_files/stored_summaries.hpp"
#include "system/errors.hpp"
#include "system/processes/cores.hpp"

#include <algorithm>
#include <spdlog/spdlog.h>

namespace crosstune::queries {
namespace {

using namespace std::chrono_literals;
using Timer = std::chrono::steady_clock;

/// The latest version's, if it is large and the snapshot has the latest change.
struct Large {
    /// The snapshot is from before a commit that is under way.
    bool is_behind = false;
    std::shared_ptr<KernelSummary> summary;
};

Large find_large(store::Connection& db, Summaries& summaries, const std::string& name) {
    const bool is_behind = !summaries.revisions.freshness(db, name).holds();
    try {
        return {is_behind, is_small_kernel(db, store::find_kernel(db, name).id)
                               ? nullptr
                               : summaries.follow(db, name).summary};
    } catch (const NotFound&) {
        return {is_behind};
    }
}

/// A fault leaves the work to the next change, or to a request, which reports it.
void try_to(const std::string& name, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        spdlog::warn("the summary of {} is behind: {}", name, error.what());
    }
}

} // namespace

SummaryKeeper::SummaryKeeper(store::Database& database, Summaries& summaries)
    : database_(database), summaries_(summaries) {
    std::vector<std::string> names;
    database_.read([&](store::Connection& db) { names = store::kernel_names(db); });
    // What changed after its summary was stored is caught up with first, unless that is much.
    const Timer::time_point latest = Timer::now() + 2s;
    for (const std::string& name : names) {
        try_to(name, [&] {
            while (!follow(name) && Timer::now() < latest) {
            }
        });
    }
    note_changed(names);
    follower_ = std::jthread([this](const std::stop_token& stop) { keep_following(stop); });
    settler_ = std::jthread([this](const std::stop_token& stop) { keep_settling(stop); });
}

void SummaryKeeper::note_changed(const std::vector<std::string>& kernels) {
    if (kernels.empty()) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    for (const std::string& name : kernels) {
        ++to_follow_[name];
        ++to_settle_[name];
    }
    changed_.notify_all();
}

bool SummaryKeeper::follow(const std::string& name) {
    constexpr std::size_t series_a_snapshot = 200;
    bool is_done = true;
    database_.read([&](store::Connection& db) {
        const Large large = find_large(db, summaries_, name);
        is_done = (!large.summary || large.summary->update_series(db, series_a_snapshot)) &&
                  !large.is_behind;
    });
    return is_done;
}

void SummaryKeeper::settle(const std::string& name, const std::stop_token& stop) {
    KernelSummary::Pass pass;
    for (bool is_done = false; !is_done && !stop.stop_requested();) {
        database_.read([&](store::Connection& db) {
            const std::shared_ptr<KernelSummary> summary = find_large(db, summaries_, name).summary;
            if (is_done = !summary; is_done) {
                return;
            }
            // A snapshot that lasted would keep the journal from being emptied.
            pass.should_pause = [&, end = Timer::now() + 200ms] {
                return stop.stop_requested() || Timer::now() > end;
            };
            pass.on_summary = [this, kernel = summary->view().table().outline()->stored.id](
                                  const ProblemSummary& made) {
                database_.post([kernel, made](store::Connection& writer) {
                    store_summary(writer, kernel, made);
                });
            };
            is_done = (pass.changes || summary->update_series(db, 200)) &&
                      summary->update_problems(db, pass);
        });
    }
}

void SummaryKeeper::settle() {
    std::unique_lock lock(mutex_);
    const std::map<std::string, std::uint64_t> names = to_settle_;
    lock.unlock();
    for (const auto& [name, changes] : names) {
        try_to(name, [&, &kernel = name] { settle(kernel, {}); });
    }
}

void SummaryKeeper::keep_following(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !to_follow_.empty(); }) &&
           !stop.stop_requested()) {
        // For the commit to end, and for the changes of a busy fleet to gather.
        changed_.wait_for(lock, stop, 5ms, [] { return false; });
        for (const auto& [name, changes] : std::map(to_follow_)) {
            bool is_done = true;
            lock.unlock();
            try_to(name, [&, &kernel = name] { is_done = follow(kernel); });
            lock.lock();
            if (is_done && to_follow_[name] == changes) {
                to_follow_.erase(name);
            }
        }
    }
}

void SummaryKeeper::keep_settling(const std::stop_token& stop) {
    lower_thread_priority(19);
    std::unique_lock lock(mutex_);
    for (Timer::duration rest = 0s; changed_.wait(lock, stop, [this] {
             return !to_settle_.empty();
         }) && !stop.stop_requested();) {
        changed_.wait_for(lock, stop, std::clamp<Timer::duration>(rest, 1s, 30s),
                          [] { return false; });
        const Timer::time_point start = Timer::now();
        for (const auto& [name, changes] : std::map(to_settle_)) {
            const bool was_followed = !to_follow_.contains(name);
            lock.unlock();
            try_to(name, [&, &kernel = name] { settle(kernel, stop); });
            lock.lock();
            if (was_followed && to_settle_[name] == changes) {
                to_settle_.erase(name);
            }
        }
        // Under a stream of results, it takes at most a fifth of a core.
        rest = to_settle_.empty() ? 0s : 4 * (Timer::now() - start);
    }
}

} // namespace crosstune::queries
