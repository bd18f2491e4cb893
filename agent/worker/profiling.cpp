#include "agent/worker/profiling.hpp"

#include "agent/backends/runtime.hpp"
#include "agent/profiler/metrics.hpp"
#include "schema/reports/profile.hpp"

namespace crosstune::worker {
namespace {

std::unique_ptr<profiler::CounterSource> source_for(const backends::Order& opening) {
    if (!opening.device || opening.device->is_cpu) {
        return profiler::make_cpu_source();
    }
    if (backends::runtime_of(opening.backend).has_cuda_context()) {
        return profiler::make_nvidia_source();
    }
    return profiler::make_absent_source(profiler::Hardware::other, "on this device, " +
                                                                       to_text(opening.backend) +
                                                                       " kernels are only timed");
}

} // namespace

Reply count_call(const backends::Order& opening, const std::vector<std::string>& metrics,
                 const std::function<void()>& restore, const std::function<void()>& call) {
    profiler::MetricSet set(source_for(opening), metrics);
    // The counted call finds the threads started, and the caches as a timed one does.
    restore();
    call();
    restore();
    Reply reply;
    for (const profiler::Reading& reading : set.count({call, restore})) {
        if (reading.value) {
            reply.metrics[reading.metric] = *reading.value;
        } else {
            reply.message += reading.metric + std::string(unavailable_mark) + reading.reason + "\n";
        }
    }
    return reply;
}

} // namespace crosstune::worker
