#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/profiler/metric_names.hpp"
#include "agent/profiler/report.hpp"
#include "clients/cli/output/document.hpp"
#include "clients/cli/views/profile_view.hpp"
#include "schema/json/wire.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct Countable {
    std::string device;
    std::vector<profiler::Metric> portable;
    profiler::Events native;
};

Countable countable_by(const std::string& device, profiler::CounterSource& source) {
    Countable found{.device = device, .native = source.known_events()};
    for (const std::string& name : profiler::portable_metrics()) {
        found.portable.push_back(profiler::resolve_metric(source, name));
    }
    // CUPTI lists only what the chip has, and PAPI much that the machine lacks.
    if (source.hardware() == profiler::Hardware::cpu) {
        std::erase_if(found.native,
                      [&](const std::string& event) { return source.obstacle(event).has_value(); });
    }
    return found;
}

std::vector<Countable> countable_here() {
    std::vector<Countable> found{countable_by("cpu", *profiler::make_cpu_source())};
    try {
        backends::GpuApi(Backend::cuda).make_current(0);
        found.push_back(countable_by("cuda", *profiler::make_nvidia_source()));
    } catch (const Error& error) {
        note(std::string("no NVIDIA GPU is listed: ") + error.what());
    }
    return found;
}

std::string formula_text(const profiler::Formula& formula) {
    std::vector<std::string> terms;
    for (const auto& [event, weight] : formula) {
        terms.push_back(weight == 1 ? event : fmt::format("{} * {}", weight, event));
    }
    return join(terms, " + ");
}

std::string json_of(const Countable& countable) {
    std::map<std::string, std::string> portable;
    std::map<std::string, std::string> unavailable;
    for (const profiler::Metric& metric : countable.portable) {
        if (metric.formula.empty()) {
            unavailable[metric.name] = metric.reason;
        } else {
            portable[metric.name] = formula_text(metric.formula);
        }
    }
    return fmt::format(R"({}: {{"portable": {}, "unavailable": {}, "native": {}}})",
                       profiler::json_string(countable.device), encode(portable, 2),
                       encode(unavailable, 2), encode(countable.native, 2));
}

void print_countable(const Countable& countable) {
    std::vector<TableRow> rows{{countable.device + " metric", "counted as"}};
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const profiler::Metric& metric : countable.portable) {
        if (metric.formula.empty()) {
            by_reason[metric.reason].push_back(metric.name);
        } else {
            rows.push_back({metric.name, formula_text(metric.formula)});
        }
    }
    print(table_document(rows));
    for (const auto& [reason, names] : by_reason) {
        print(fmt::format("\nunavailable: {}\n  {}", join(names), reason));
    }
    print(fmt::format("\n{} native events\n{}\n", countable.device, join(countable.native, "\n")));
}

} // namespace

void print_counters(bool json) {
    std::vector<std::string> members;
    for (const Countable& countable : countable_here()) {
        if (json) {
            members.push_back(json_of(countable));
        } else {
            print_countable(countable);
        }
    }
    if (json) {
        print("{" + join(members, ",\n") + "}");
    }
}

} // namespace crosstune::cli
