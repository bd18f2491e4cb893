#include "agent/profiler/papi.hpp"

#ifdef CROSSTUNE_HAS_PAPI

#include "agent/profiler/linux_events.hpp"
#include "system/shared_library.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <papi.h>

#include <array>
#include <list>
#include <ranges>

namespace crosstune::profiler::papi {
namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define CROSSTUNE_PAPI(name) decltype(&PAPI_##name) name = library["PAPI_" #name]

struct Api {
    /// PAPI serves only programs built for its own major and minor version.
    SharedLibrary library{{fmt::format("libpapi.so.{}.{}", PAPI_VERSION_MAJOR(PAPI_VERSION),
                                       PAPI_VERSION_MINOR(PAPI_VERSION)),
                           "libpapi.so"}};
    CROSSTUNE_PAPI(is_initialized);
    CROSSTUNE_PAPI(library_init);
    CROSSTUNE_PAPI(thread_init);
    CROSSTUNE_PAPI(strerror);
    CROSSTUNE_PAPI(get_component_info);
    CROSSTUNE_PAPI(enum_cmp_event);
    CROSSTUNE_PAPI(event_code_to_name);
    CROSSTUNE_PAPI(create_eventset);
    CROSSTUNE_PAPI(assign_eventset_component);
    CROSSTUNE_PAPI(attach);
    CROSSTUNE_PAPI(set_opt);
    CROSSTUNE_PAPI(add_named_event);
    CROSSTUNE_PAPI(start);
    CROSSTUNE_PAPI(stop);
    CROSSTUNE_PAPI(cleanup_eventset);
    CROSSTUNE_PAPI(destroy_eventset);

    Api() {
        // The program may be using PAPI itself.
        if (is_initialized() != PAPI_NOT_INITED) {
            return;
        }
        if (library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
            thread_init([] { return static_cast<unsigned long>(calling_thread()); }) != PAPI_OK) {
            throw Error(library.path().string() + " did not start, or is of another version");
        }
    }
};

const Api& api() {
    try {
        static const Api loaded;
        return loaded;
    } catch (const Error& error) {
        throw CountingFailed(fmt::format("{}; install PAPI {}.{}", error.what(),
                                         PAPI_VERSION_MAJOR(PAPI_VERSION),
                                         PAPI_VERSION_MINOR(PAPI_VERSION)));
    }
}

void check(int code, const std::string& what) {
    if (code != PAPI_OK) {
        const char* text = api().strerror(code);
        throw CountingFailed(
            fmt::format("PAPI cannot {}: {}", what, text == nullptr ? "no reason given" : text));
    }
}

void check_that_it_serves_this_cpu() {
    const PAPI_component_info_t* cpu = api().get_component_info(0);
    if (cpu != nullptr && cpu->disabled != 0) {
        throw CountingFailed(
            fmt::format("PAPI counts nothing on this CPU ({}); if the CPU is newer "
                        "than PAPI, put a newer libpfm4 on LD_LIBRARY_PATH",
                        std::data(cpu->disabled_reason)));
    }
}

/// These happen only inside the kernel, so PAPI's usual domain would always read 0.
bool happens_in_kernel(const std::string& event) {
    return contains_any(lower_case(event), {"switches", "migrations"});
}

class EventSet {
public:
    EventSet() { check(api().create_eventset(&set_), "make an event set"); }
    EventSet(const EventSet&) = delete;
    EventSet& operator=(const EventSet&) = delete;
    ~EventSet() {
        if (running_) {
            api_.stop(set_, nullptr);
        }
        api_.cleanup_eventset(set_);
        api_.destroy_eventset(&set_);
    }

    void attach(int thread, bool with_new_threads) {
        check(api_.assign_eventset_component(set_, 0), "count on the CPU");
        if (with_new_threads) {
            PAPI_option_t option{};
            option.inherit = {.eventset = set_, .inherit = PAPI_INHERIT_ALL};
            check(api_.set_opt(PAPI_INHERIT, &option), "follow new threads");
        }
        if (thread != calling_thread()) {
            check(api_.attach(set_, thread), "attach to a thread");
        }
    }

    void add(const Events& events) {
        for (const std::string& event : events) {
            const std::string name = happens_in_kernel(event) ? event + ":u=1:k=1" : event;
            check(api_.add_named_event(set_, name.c_str()), "count " + event + " on this CPU");
        }
        values_.resize(events.size());
    }

    void start() {
        check(api_.start(set_), "start counting");
        running_ = true;
    }

    void stop() {
        running_ = false;
        check(api_.stop(set_, values_.data()), "read the counters");
    }

    [[nodiscard]] double value(std::size_t i) const { return static_cast<double>(values_[i]); }

private:
    const Api& api_ = api();
    int set_ = PAPI_NULL;
    std::vector<long long> values_;
    bool running_ = false;
};

/// PAPI lists events that the machine lacks, so only using them tells.
void try_counting(const Events& events, bool with_new_threads) {
    EventSet set;
    set.attach(calling_thread(), with_new_threads);
    set.add(events);
    set.start();
    set.stop();
}

} // namespace

Events known_events() {
    Events events;
    try {
        for (int code : {PAPI_PRESET_MASK, PAPI_NATIVE_MASK}) {
            std::array<char, PAPI_HUGE_STR_LEN> name{};
            for (int step = PAPI_ENUM_FIRST; api().enum_cmp_event(&code, step, 0) == PAPI_OK;
                 step = PAPI_ENUM_EVENTS) {
                if (api().event_code_to_name(code, name.data()) == PAPI_OK) {
                    events.emplace_back(name.data());
                }
            }
        }
    } catch (const CountingFailed&) {
        return {};
    }
    return events;
}

std::optional<std::string> obstacle(const std::string& event) {
    try {
        check_that_it_serves_this_cpu();
        // This also finds out whether PAPI will follow other threads.
        try_counting({event}, true);
        return std::nullopt;
    } catch (const CountingFailed& error) {
        return perf_obstacle(happens_in_kernel(event)).value_or(error.what());
    }
}

bool fit_together(const Events& events) {
    try {
        // Events that follow new threads are not grouped, and would seem to fit.
        try_counting(events, false);
        return true;
    } catch (const CountingFailed&) {
        return false;
    }
}

Counts count(const Events& events, const Counted& work, const std::function<void()>& before,
             const std::function<void()>& after) {
    std::vector<int> threads = work.threads.empty() ? threads_of_process() : work.threads;
    // This thread starts last and stops first, so that it does not count the others' set-up.
    if (std::erase(threads, calling_thread()) > 0) {
        threads.push_back(calling_thread());
    }
    std::list<EventSet> sets;
    for (const int thread : threads) {
        sets.emplace_back().attach(thread, work.threads.empty());
        sets.back().add(events);
    }
    before();
    for (EventSet& set : sets) {
        set.start();
    }
    work.run();
    for (EventSet& set : sets | std::views::reverse) {
        set.stop();
    }
    after();
    Counts counts;
    for (const EventSet& set : sets) {
        for (std::size_t i = 0; i < events.size(); ++i) {
            counts[events[i]] += set.value(i);
        }
    }
    return counts;
}

} // namespace crosstune::profiler::papi

#else

namespace crosstune::profiler::papi {

Events known_events() { return {}; }

std::optional<std::string> obstacle(const std::string& /*event*/) {
    return "crosstune was built without PAPI's header; install PAPI (libpapi-dev) and build again";
}

bool fit_together(const Events& /*events*/) { return false; }

Counts count(const Events& events, const Counted& /*work*/, const std::function<void()>& /*before*/,
             const std::function<void()>& /*after*/) {
    throw CountingFailed(*obstacle(events.front()));
}

} // namespace crosstune::profiler::papi

#endif
