#include "agent/profiler/metric_names.hpp"

#include "system/text.hpp"

#include <algorithm>
#include <set>

namespace crosstune::profiler {
namespace {

struct Meaning {
    std::string name;
    /// The first that the CPU can count is used.
    std::vector<Formula> cpu;
    Formula nvidia;
};

Formula event(const char* name, double weight = 1) { return {{name, weight}}; }

Formula nvidia_flops() {
    Formula sum;
    for (const std::string operation : {"fadd", "fmul", "ffma", "dadd", "dmul", "dfma"}) {
        sum.emplace_back("smsp__sass_thread_inst_executed_op_" + operation + "_pred_on.sum",
                         operation.ends_with("fma") ? 2 : 1);
    }
    return sum;
}

/// Those with no meaning on a CPU are the names of CUPTI's retired metric API.
const std::vector<Meaning>& meanings() {
    constexpr double line_bytes = 64;
    static const std::vector<Meaning> all{
        {"instructions",
         {event("PAPI_TOT_INS"), event("perf::INSTRUCTIONS")},
         event("smsp__inst_executed.sum")},
        {"cycles",
         {event("PAPI_TOT_CYC"), event("perf::CYCLES")},
         event("gpc__cycles_elapsed.max")},
        {"loads",
         {event("PAPI_LD_INS"), event("perf::L1-DCACHE-LOADS")},
         event("smsp__inst_executed_op_global_ld.sum")},
        {"stores",
         {event("PAPI_SR_INS"), event("perf::L1-DCACHE-STORES")},
         event("smsp__inst_executed_op_global_st.sum")},
        {"branches",
         {event("PAPI_BR_INS"), event("perf::BRANCHES")},
         event("smsp__inst_executed_op_branch.sum")},
        {"cache_misses",
         {event("PAPI_L3_TCM"), event("perf::CACHE-MISSES")},
         event("lts__t_sectors_lookup_miss.sum")},
        {"dram_bytes",
         {event("PAPI_L3_TCM", line_bytes), event("perf::CACHE-MISSES", line_bytes)},
         event("dram__bytes.sum")},
        {"flops",
         {Formula{{"PAPI_DP_OPS", 1}, {"PAPI_SP_OPS", 1}}, event("PAPI_FP_OPS")},
         nvidia_flops()},
        {"task_clock", {event("perf::TASK-CLOCK")}, {}},
        {"page_faults", {event("perf::PAGE-FAULTS")}, {}},
        {"context_switches", {event("perf::CONTEXT-SWITCHES")}, {}},
        {"inst_executed", {}, event("smsp__inst_executed.sum")},
        {"gld_transactions", {}, event("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum")},
        {"gst_transactions", {}, event("l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum")},
        {"cf_executed",
         {},
         {{"smsp__inst_executed_pipe_cbu.sum", 1}, {"smsp__inst_executed_pipe_adu.sum", 1}}}};
    return all;
}

std::set<std::string> letter_pairs(const std::string& name) {
    const std::string padded = " " + lower_case(name) + " ";
    std::set<std::string> pairs;
    for (std::size_t i = 0; i + 1 < padded.size(); ++i) {
        pairs.insert(padded.substr(i, 2));
    }
    return pairs;
}

/// Native names are long and come in thousands, so they are ranked by what they share with the
/// name, which also finds one of which a part was typed.
std::vector<std::string> nearest(const std::string& name, const std::set<std::string>& known) {
    const std::set<std::string> wanted = letter_pairs(name);
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const std::string& candidate : known) {
        const std::set<std::string> pairs = letter_pairs(candidate);
        const auto shared = std::ranges::count_if(
            pairs, [&](const std::string& pair) { return wanted.contains(pair); });
        ranked.emplace(static_cast<double>(shared) /
                           static_cast<double>(pairs.size() + wanted.size()),
                       candidate);
    }
    std::vector<std::string> names;
    for (auto next = ranked.begin(); next != ranked.end() && names.size() < 3; ++next) {
        names.push_back(next->second);
    }
    return names;
}

std::string only_on(Hardware hardware) {
    return std::string("it is counted only on ") +
           (hardware == Hardware::cpu ? "CPUs" : "NVIDIA GPUs") +
           "; `crosstune profile --list` shows what is counted here";
}

Metric first_countable(CounterSource& source, const Meaning& meaning) {
    const bool on_nvidia = source.hardware() == Hardware::nvidia;
    const std::vector<Formula> formulas =
        on_nvidia ? std::vector<Formula>{meaning.nvidia} : meaning.cpu;
    if (source.hardware() != Hardware::other && (formulas.empty() || formulas[0].empty())) {
        return {meaning.name, {}, only_on(on_nvidia ? Hardware::cpu : Hardware::nvidia)};
    }
    std::optional<std::string> first_obstacle;
    for (const Formula& formula : formulas) {
        std::optional<std::string> obstacle;
        for (const auto& [name, weight] : formula) {
            obstacle = obstacle ? obstacle : source.obstacle(name);
        }
        if (!obstacle) {
            return {meaning.name, formula};
        }
        first_obstacle = first_obstacle ? first_obstacle : obstacle;
    }
    return {meaning.name, {}, first_obstacle.value_or(only_on(Hardware::nvidia))};
}

/// Whose native name it is, going by its form alone.
Hardware owner_of(const std::string& name) {
    if (name.starts_with("PAPI_") || contains(name, ':')) {
        return Hardware::cpu;
    }
    return name.find("__") != std::string::npos ? Hardware::nvidia : Hardware::other;
}

/// PAPI takes a name in either case, without its `unit::`, and with masks after a single colon.
bool is_listed(const std::string& name, const Events& events) {
    const std::size_t scope = name.find("::");
    const std::string base =
        lower_case(name.substr(0, name.find(':', scope == std::string::npos ? 0 : scope + 2)));
    return std::ranges::any_of(events, [&](const std::string& listed) {
        return ("::" + lower_case(listed)).ends_with("::" + base);
    });
}

} // namespace

std::vector<std::string> portable_metrics() {
    std::vector<std::string> names;
    for (const Meaning& meaning : meanings()) {
        if (!meaning.cpu.empty()) {
            names.push_back(meaning.name);
        }
    }
    return names;
}

Metric resolve_metric(CounterSource& source, const std::string& name) {
    if (const auto meaning = std::ranges::find(meanings(), name, &Meaning::name);
        meaning != meanings().end()) {
        return first_countable(source, *meaning);
    }
    const Hardware owner = owner_of(name);
    if (owner != Hardware::other && owner != source.hardware()) {
        return {name, {}, only_on(owner)};
    }
    const auto obstacle = source.obstacle(name);
    if (!obstacle) {
        return {name, {{name, 1}}};
    }
    const Events events = source.known_events();
    std::set<std::string> known(events.begin(), events.end());
    // A source that is out of reach cannot say which of its names exist.
    const bool out_of_reach = std::ranges::none_of(known, [&](const std::string& one) {
        return owner_of(one) == source.hardware() && !one.starts_with("perf::");
    });
    if (is_listed(name, events) || (out_of_reach && owner != Hardware::other)) {
        return {name, {}, *obstacle};
    }
    for (const Meaning& meaning : meanings()) {
        known.insert(meaning.name);
    }
    const std::string hint = "the nearest are " + join(nearest(name, known));
    if (out_of_reach && source.hardware() == Hardware::cpu) {
        return {name, {}, "if it is misspelt, " + hint + "; if it is a native event, " + *obstacle};
    }
    return {name, {}, "unknown metric; " + hint};
}

} // namespace crosstune::profiler
