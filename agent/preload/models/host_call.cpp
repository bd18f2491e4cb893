#include "agent/preload/models/host_call.hpp"

namespace crosstune::preload {
namespace {

enum Stated : unsigned {
    threads_in_clause = 1,
    threads_by_call = 2,
    schedule_by_call = 4,
    threads_foreseen = 8,
};

/// The program has asked how many threads the next region gets, and may keep a slot for each.
thread_local unsigned foreseen = 0;

/// What the program has set through the runtime's functions.
std::atomic<unsigned> stated_by_calls{0};

constinit RuntimeFunction<int()> get_max_threads("omp_get_max_threads");
constinit RuntimeFunction<void(unsigned*, int*)> get_schedule("omp_get_schedule");
constinit RuntimeFunction<void(unsigned, int)> set_schedule("omp_set_schedule");

constexpr std::uint64_t threads_bit = 1;
constexpr std::uint64_t schedule_bits = 6;
constexpr unsigned monotonic_modifier = 0x80000000;

void conclude_host_region(unsigned seen, RegionRecord& record) {
    if ((seen & has_runtime_schedule) == 0) {
        record.open &= ~schedule_bits;
    }
    if ((record.open & threads_bit) != 0 && (seen & asks_thread_number) != 0 &&
        (seen & (asks_team_size | shares_loop)) == 0) {
        record.open &= ~threads_bit;
        record.reason = "it divides its work by thread number, and never asks for the team's size";
    }
}

void describe_host_region(Region& region, const void* body, unsigned stated, const void* site,
                          const SourceLocation* location) {
    identify(region, body, 3, stated);
    RegionRecord& facts = region.facts;
    if (site != nullptr && module_of(body).holds(reinterpret_cast<std::uintptr_t>(site))) {
        facts.address = reinterpret_cast<std::uintptr_t>(site) - 1 - module_of(body).bias;
        facts.is_call_site = true;
    }
    facts.label = location != nullptr && location->text != nullptr ? location->text : "";
    facts.device = usual_team(body);
    unsigned schedule = 0;
    int chunk = 0;
    get_schedule.from(body)(&schedule, &chunk);
    facts.usual = {facts.device, schedule & ~monotonic_modifier, std::max(chunk, 0)};
    facts.reason = (stated & threads_in_clause) != 0 ? "a num_threads or if clause states its team"
                   : (stated & threads_by_call) != 0 ? "the program calls omp_set_num_threads"
                   : (stated & threads_foreseen) != 0
                       ? "the program calls omp_get_max_threads just before it"
                   : facts.has_thread_local_data ? "it uses threadprivate or thread-local data"
                   : facts.device == 1           ? "it has only one thread"
                                                 : "";
    facts.open =
        (facts.reason.empty() ? threads_bit : 0) |
        ((stated & schedule_by_call) == 0 && !facts.has_thread_local_data ? schedule_bits : 0);
    region.conclude = conclude_host_region;
}

/// A library may look these up in a program that has no runtime.
template <class Function>
int ask_runtime(Function* function, Seen seen, int alone) {
    note_seen(seen);
    return function == nullptr ? alone : function();
}

template <class Function, class... Arguments>
void tell_runtime(Function* function, Stated stated, Arguments... arguments) {
    stated_by_calls |= stated;
    if (function != nullptr) {
        function(arguments...);
    }
}

} // namespace

int usual_team(const void* caller) {
    auto* function = get_max_threads.from(caller);
    return function == nullptr ? 1 : function();
}

HostCall::HostCall(const void* body, bool states_threads, const void* site,
                   const SourceLocation* location)
    : HostCall(body,
               stated_by_calls.load(std::memory_order_relaxed) | foreseen |
                   (states_threads ? unsigned{threads_in_clause} : 0),
               site, location) {}

HostCall::HostCall(const void* body, unsigned stated, const void* site,
                   const SourceLocation* location)
    : call_(key_of(body, stated), {},
            [&](Region& region) { describe_host_region(region, body, stated, site, location); }),
      body_(body) {
    if (!call_) {
        note_inner_team();
        return;
    }
    const RegionRecord& facts = call_.region().facts;
    if ((facts.open & threads_bit) != 0 && call_[0] < facts.device) {
        threads_ = static_cast<int>(call_[0]);
    }
    if ((facts.open & schedule_bits) != 0 && call_[1] != 0) {
        get_schedule.from(body)(&schedule_, &chunk_);
        set_schedule.from(body)(static_cast<unsigned>(call_[1]) | (schedule_ & monotonic_modifier),
                                static_cast<int>(call_[2]));
    }
}

HostCall::~HostCall() {
    foreseen = 0;
    if (schedule_ != 0) {
        set_schedule.from(body_)(schedule_, chunk_);
    }
}

#define CROSSTUNE_QUESTION(name, seen, alone)                                                      \
    CROSSTUNE_STAND_IN int name() {                                                                \
        static constinit RuntimeFunction<int()> real(#name);                                       \
        return ask_runtime(real.from(CROSSTUNE_CALLER), seen, alone);                              \
    }
CROSSTUNE_QUESTION(omp_get_thread_num, asks_thread_number, 0)
CROSSTUNE_QUESTION(omp_get_thread_num_, asks_thread_number, 0)
CROSSTUNE_QUESTION(omp_get_num_threads, asks_team_size, 1)
CROSSTUNE_QUESTION(omp_get_num_threads_, asks_team_size, 1)

#define CROSSTUNE_FORESIGHT(name)                                                                  \
    CROSSTUNE_STAND_IN int name() {                                                                \
        static constinit RuntimeFunction<int()> real(#name);                                       \
        foreseen = threads_foreseen;                                                               \
        auto* function = real.from(CROSSTUNE_CALLER);                                              \
        return function == nullptr ? 1 : function();                                               \
    }
CROSSTUNE_FORESIGHT(omp_get_max_threads)
CROSSTUNE_FORESIGHT(omp_get_max_threads_)

// C passes ints and Fortran pointers. Either arrives in a register, which is passed on whole.
#define CROSSTUNE_STATEMENT(name, stated)                                                          \
    CROSSTUNE_STAND_IN void name(std::uintptr_t first, std::uintptr_t second) {                    \
        static constinit RuntimeFunction<void(std::uintptr_t, std::uintptr_t)> real(#name);        \
        tell_runtime(real.from(CROSSTUNE_CALLER), stated, first, second);                          \
    }
CROSSTUNE_STATEMENT(omp_set_num_threads, threads_by_call)
CROSSTUNE_STATEMENT(omp_set_num_threads_, threads_by_call)
CROSSTUNE_STATEMENT(omp_set_num_threads_8_, threads_by_call)
CROSSTUNE_STATEMENT(omp_set_schedule, schedule_by_call)
CROSSTUNE_STATEMENT(omp_set_schedule_, schedule_by_call)
CROSSTUNE_STATEMENT(omp_set_schedule_8_, schedule_by_call)

} // namespace crosstune::preload
