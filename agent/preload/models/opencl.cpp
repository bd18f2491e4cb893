// OpenCL's launches. Only one that gives no work-group size is changed.
#include "agent/preload/call.hpp"
#include "agent/preload/code_hash.hpp"
#include "agent/preload/opencl_calls.hpp"

#include <algorithm>
#include <cctype>

namespace crosstune::preload {
namespace {

using opencl::Handle;

/// A queue may then wait for the program, and so the program must not wait for the queue.
std::atomic<bool> has_user_events{false};

/// The program without its other kernels. What those are cannot be told where macros make them,
/// and then they stay.
std::string own_part(const std::string& source, const std::string& name) {
    const auto is_word = [&](std::size_t at) {
        return at < source.size() &&
               (std::isalnum(static_cast<unsigned char>(source[at])) != 0 || source[at] == '_');
    };
    std::string part;
    std::size_t start = 0;
    bool is_kernel = false;
    bool is_named = false;
    for (std::size_t at = 0, depth = 0; at < source.size(); ++at) {
        const std::string_view rest = std::string_view(source).substr(at);
        if (rest.starts_with("//") || rest.starts_with("/*") || (depth == 0 && rest[0] == '#')) {
            const bool is_block = rest.starts_with("/*");
            const std::size_t end =
                std::min(source.find(is_block ? "*/" : "\n", at + 1), source.size());
            part += rest[0] == '#' ? source.substr(at, end - at) : "";
            at = end + (is_block ? 1 : 0);
        } else if (depth == 0 && is_word(at) && (at == 0 || !is_word(at - 1))) {
            const auto is_here = [&](std::string_view word) {
                return rest.starts_with(word) && !is_word(at + word.size());
            };
            is_kernel = is_kernel || is_here("kernel") || is_here("__kernel");
            is_named = is_named || is_here(name);
        } else if (rest[0] == '{') {
            ++depth;
        } else if (rest[0] == '}' && depth > 1) {
            --depth;
        } else if (depth == (rest[0] == '}' ? 1 : 0) && (rest[0] == '}' || rest[0] == ';')) {
            depth = 0;
            part += is_kernel && !is_named ? "" : source.substr(start, at + 1 - start);
            start = at + 1;
            is_kernel = is_named = false;
        }
    }
    return part + source.substr(std::min(start, source.size()));
}

bool uses_its_group(const std::string& code) {
    return std::ranges::any_of(
        std::array{"get_local_", "get_enqueued_local_", "get_group_id", "get_num_groups", "barrier",
                   "work_group_", "sub_group_"},
        [&](const char* word) { return code.find(word) != std::string::npos; });
}

void describe_opencl_region(Region& region, Handle queue, Handle kernel, bool states_size,
                            unsigned axes, const void* caller) {
    const opencl::KernelSource found = opencl::source_of(queue, kernel, caller);
    const std::string code = own_part(found.source, found.name);
    const auto group_value = [&](unsigned what) {
        return opencl::value_of<std::int64_t>("clGetKernelWorkGroupInfo", caller, kernel,
                                              found.device, what);
    };
    const std::string device =
        opencl::text_of("clGetDeviceInfo", caller, found.device, opencl::device_name);
    RegionRecord& facts = region.facts;
    facts = {.code = hash_both(hash_text(code + "\n" + found.name + "\n" + found.options),
                               states_size ? 0 : axes),
             .model = Model::opencl,
             // A node may have several kinds of device, and a plan is for one.
             .device = static_cast<std::int64_t>(hash_text(device) >> 33),
             .label = found.name,
             .limit = group_value(opencl::kernel_group_size)};
    facts.reason = states_size ? "the program states its work-group size"
                   : group_value(opencl::kernel_required_size) != 0
                       ? "the kernel requires a work-group size"
                   : found.source.empty() ? "it came as a binary, so what it assumes is not known"
                   : uses_its_group(code) ? "the kernel's code depends on its work-group"
                                          : "";
    facts.open = facts.reason.empty() ? (1U << axes) - 1 : 0;
    region.conclude = [](unsigned /*seen*/, RegionRecord& record) {
        if (has_user_events) {
            record.open = 0;
            record.reason = "the program has user events, so its launches cannot be timed";
        }
    };
}

} // namespace

CROSSTUNE_STAND_IN Handle clCreateUserEvent(Handle context, int* status) {
    CROSSTUNE_REAL(clCreateUserEvent);
    has_user_events = true;
    return real.from(CROSSTUNE_CALLER)(context, status);
}

CROSSTUNE_STAND_IN int clReleaseKernel(Handle kernel) {
    CROSSTUNE_REAL(clReleaseKernel);
    for (unsigned axes = 0; axes <= 3; ++axes) {
        Call::forget(key_of(kernel, axes));
    }
    return real.from(CROSSTUNE_CALLER)(kernel);
}

CROSSTUNE_STAND_IN int clEnqueueNDRangeKernel(Handle queue, Handle kernel, unsigned axes,
                                              const std::size_t* offsets, const std::size_t* global,
                                              const std::size_t* local, unsigned count,
                                              const Handle* awaited, Handle* event) {
    CROSSTUNE_REAL(clEnqueueNDRangeKernel);
    static constinit RuntimeFunction<int(Handle)> finish("clFinish");
    const void* caller = CROSSTUNE_CALLER;
    const auto launch = [&](const std::size_t* group) {
        return real.from(caller)(queue, kernel, axes, offsets, global, group, count, awaited,
                                 event);
    };
    if (axes < 1 || axes > 3 || global == nullptr || queue == nullptr || kernel == nullptr) {
        return launch(local);
    }
    LaunchRange range{};
    std::copy_n(global, axes, range.begin());
    Call call(key_of(kernel, local != nullptr ? 0 : axes), range, [&](Region& region) {
        describe_opencl_region(region, queue, kernel, local != nullptr, axes, caller);
    });
    const bool is_timed = call && is_recording() && !has_user_events;
    if (is_timed) {
        finish.from(caller)(queue);
        call.restart_clock();
    }
    std::array<std::size_t, 3> group{};
    bool fits = call && call.region().facts.open != 0;
    for (unsigned axis = 0; axis < axes; ++axis) {
        group[axis] = call[axis];
        fits = fits && group[axis] != 0 && global[axis] % group[axis] == 0;
    }
    const int status = fits && launch(group.data()) == 0 ? 0 : launch(local);
    if (is_timed) {
        finish.from(caller)(queue);
    }
    return status;
}

} // namespace crosstune::preload
