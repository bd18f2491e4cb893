#include "agent/profiler/linux_events.hpp"
#include "agent/profiler/papi.hpp"

#include <algorithm>
#include <ranges>

namespace crosstune::profiler {
namespace {

struct Pass {
    Events of_papi;
    std::multimap<Account, std::string> of_linux;
};

Counts count_pass(const Pass& pass, const Counted& work) {
    // All that takes time or memory is done first, so that it is not counted.
    const bool whole_process = work.threads.empty();
    const std::vector<int> threads = whole_process ? threads_of_process() : work.threads;
    const auto total = whole_process ? total_of_process : total_of_threads;
    Counts counts;
    for (const auto& [account, event] : pass.of_linux) {
        counts[event] = 0;
    }
    const auto before = [&] {
        for (const auto& [account, event] : pass.of_linux) {
            counts[event] -= total(account, threads);
        }
    };
    const auto after = [&] {
        for (const auto& [account, event] : pass.of_linux | std::views::reverse) {
            counts[event] += total(account, threads);
        }
    };
    if (pass.of_papi.empty()) {
        before();
        work.run();
        after();
    } else {
        counts.merge(papi::count(pass.of_papi, work, before, after));
    }
    return counts;
}

class CpuSource : public CounterSource {
public:
    explicit CpuSource(std::size_t per_pass) : per_pass_(per_pass) {}

    [[nodiscard]] Hardware hardware() const override { return Hardware::cpu; }

    Events known_events() override {
        Events events = linux_events();
        std::ranges::copy_if(papi::known_events(), std::back_inserter(events),
                             [](const std::string& event) { return !account_of(event); });
        return events;
    }

    std::optional<std::string> obstacle(const std::string& event) override {
        return account_of(event) ? std::nullopt : papi::obstacle(event);
    }

    bool needs_replay(const Events& events) override { return passes_for(events).size() > 1; }

    Counts count(const Events& events, const Counted& work) override {
        const std::vector<Pass>& passes = passes_for(events);
        Counts counts = count_pass(passes.front(), work);
        for (std::size_t i = 1; i < passes.size() && work.restore; ++i) {
            work.restore();
            counts.merge(count_pass(passes[i], work));
        }
        return counts;
    }

private:
    [[nodiscard]] bool try_adding(Pass& pass, const std::string& event) const {
        const std::size_t size = pass.of_papi.size() + pass.of_linux.size();
        if (per_pass_ != 0 && size >= per_pass_) {
            return false;
        }
        if (const auto account = account_of(event)) {
            pass.of_linux.emplace(*account, event);
            return true;
        }
        pass.of_papi.push_back(event);
        if (size > 0 && !papi::fit_together(pass.of_papi)) {
            pass.of_papi.pop_back();
            return false;
        }
        return true;
    }

    /// Each event joins the first pass that has room. A software event needs no counter, and so
    /// is in the first, which alone finds pages fresh.
    const std::vector<Pass>& passes_for(const Events& events) {
        std::vector<Pass>& passes = plans_[events];
        if (passes.empty()) {
            for (const std::string& event : events) {
                std::size_t i = 0;
                while (!try_adding(i < passes.size() ? passes[i] : passes.emplace_back(), event)) {
                    ++i;
                }
            }
        }
        return passes;
    }

    std::size_t per_pass_;
    std::map<Events, std::vector<Pass>> plans_;
};

} // namespace

std::unique_ptr<CounterSource> make_cpu_source(std::size_t per_pass) {
    return std::make_unique<CpuSource>(per_pass);
}

} // namespace crosstune::profiler
