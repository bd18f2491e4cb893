#include "agent/worker/profiling.hpp"

#include "agent/backends/runtime.hpp"
#include "agent/profiler/metrics.hpp"
#include "schema/reports/profile.hpp"

namespace crosstune {
namespace {

std::unique_ptr<CounterSource> source_for(const Order& opening) {
    if (!opening.device || opening.device->is_cpu) {
        return make_cpu_source();
    }
    if (runtime_of(opening.backend).has_cuda_context()) {
        return make_nvidia_source();
    }
    return make_absent_source(Hardware::other, "on this device, " + to_text(opening.backend) +
                                                   " kernels are only timed");
}

} // namespace

Reply count_call(const Order& opening, const std::vector<std::string>& metrics,
                 const std::function<void()>& restore, const std::function<void()>& call) {
    MetricSet set(source_for(opening), metrics);
    // The counted call finds the threads started, and the caches as a timed one does.
    restore();
    call();
    restore();
    Reply reply;
    for (const Reading& reading : set.count({call, restore})) {
        if (reading.value) {
            reply.metrics[reading.metric] = *reading.value;
        } else {
            reply.message += reading.metric + std::string(unavailable_mark) + reading.reason + "\n";
        }
    }
    return reply;
}

} // namespace crosstune
