// CUPTI's range profiler, with one user range around the work and replay left to us.
#include "agent/profiler/counter_source.hpp"

#ifdef CROSSTUNE_HAS_CUPTI

#include "system/shared_library.hpp"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/core.h>

#include <utility>

namespace crosstune::profiler {
namespace {

/// A function's parameters, with their size in front as CUPTI wants it.
#define CROSSTUNE_PARAMS(name, ...)                                                                \
    CUpti_##name##_Params {                                                                        \
        .structSize = CUpti_##name##_Params_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__                 \
    }
/// Calls a function with the header's own prototype, and gives back its parameters.
#define CROSSTUNE_CUPTI(function, ...)                                                             \
    call<decltype(function)>(#function, CROSSTUNE_PARAMS(__VA_ARGS__))

using Image = std::vector<std::uint8_t>;
using Host = std::shared_ptr<CUpti_Profiler_Host_Object>;

/// How a chip collects some metrics.
struct Plan {
    Host host;
    Image config;
    std::size_t passes = 0;
};

/// Far more than all of a chip's metrics take.
constexpr int most_passes = 1000;

std::vector<const char*> names_in(const Events& events) {
    std::vector<const char*> names;
    for (const std::string& event : events) {
        names.push_back(event.c_str());
    }
    return names;
}

SharedLibrary load_cupti() {
    try {
        return SharedLibrary({fmt::format("libcupti.so.{}", CUDA_VERSION / 1000), "libcupti.so"},
                             {cuda_folder(), cuda_folder().parent_path() / "extras/CUPTI/lib64"});
    } catch (const Error& error) {
        throw Error(std::string(error.what()) + "; install CUPTI, or set CUDA_HOME to its toolkit");
    }
}

class NvidiaSource : public CounterSource {
public:
    NvidiaSource() {
        const decltype(&cuCtxGetCurrent) get_context = driver_["cuCtxGetCurrent"];
        CUresult (*const get_device)(CUdevice*) = driver_["cuCtxGetDevice"];
        CUdevice device = 0;
        if (get_context(&context_) != CUDA_SUCCESS || get_device(&device) != CUDA_SUCCESS) {
            throw Error("there is no CUDA context to count on");
        }
        CROSSTUNE_CUPTI(cuptiProfilerInitialize, Profiler_Initialize);
        chip_ = CROSSTUNE_CUPTI(cuptiDeviceGetChipName, Device_GetChipName,
                                .deviceIndex = static_cast<std::size_t>(device))
                    .pChipName;
        // The first call asks for the size.
        for (int i = 0; i < 2; ++i) {
            availability_.resize(
                CROSSTUNE_CUPTI(
                    cuptiProfilerGetCounterAvailability, Profiler_GetCounterAvailability,
                    .ctx = context_, .counterAvailabilityImageSize = availability_.size(),
                    .pCounterAvailabilityImage = i == 0 ? nullptr : availability_.data())
                    .counterAvailabilityImageSize);
        }
        // If this CUPTI does not know the chip, that is the reason for every metric.
        static_cast<void>(make_host());
    }

    [[nodiscard]] Hardware hardware() const override { return Hardware::nvidia; }

    /// Each base metric, with the usual one of its endings.
    Events known_events() override {
        Events events;
        const Host host = make_host();
        for (const auto& [type, ending] :
             {std::pair{CUPTI_METRIC_TYPE_COUNTER, ".sum"},
              {CUPTI_METRIC_TYPE_RATIO, ".ratio"},
              {CUPTI_METRIC_TYPE_THROUGHPUT, ".avg.pct_of_peak_sustained_elapsed"}}) {
            const auto listed =
                CROSSTUNE_CUPTI(cuptiProfilerHostGetBaseMetrics, Profiler_Host_GetBaseMetrics,
                                .pHostObject = host.get(), .metricType = type);
            for (std::size_t i = 0; i < listed.numMetrics; ++i) {
                events.push_back(std::string(listed.ppMetricNames[i]) + ending);
            }
        }
        return events;
    }

    std::optional<std::string> obstacle(const std::string& event) override {
        try {
            static_cast<void>(make_host_for({event}));
            return std::nullopt;
        } catch (const CountingFailed& error) {
            return fmt::format("{} does not count {} ({})", chip_, event, error.what());
        }
    }

    bool needs_replay(const Events& events) override { return plan_for(events).passes > 1; }

    Counts count(const Events& events, const Counted& work) override {
        const Plan& plan = plan_for(events);
        if (plan.passes > 1 && !work.restore) {
            return {};
        }
        std::vector<const char*> names = names_in(events);
        const Image data = collect(plan.config, names, work);
        std::vector<double> values(events.size());
        CROSSTUNE_CUPTI(cuptiProfilerHostEvaluateToGpuValues, Profiler_Host_EvaluateToGpuValues,
                        .pHostObject = plan.host.get(), .pCounterDataImage = data.data(),
                        .counterDataImageSize = data.size(), .rangeIndex = 0,
                        .ppMetricNames = names.data(), .numMetrics = names.size(),
                        .pMetricValues = values.data());
        Counts counts;
        for (std::size_t i = 0; i < events.size(); ++i) {
            counts[events[i]] = values[i];
        }
        return counts;
    }

private:
    template <class Function, class Params>
    Params call(const char* name, Params params) const {
        Function* function = cupti_.find(name);
        if (function == nullptr) {
            throw CountingFailed(
                fmt::format("{} has no {}; install the CUPTI of CUDA 12.6 or later",
                            cupti_.path().string(), name));
        }
        const CUptiResult result = function(&params);
        if (result != CUPTI_SUCCESS) {
            throw CountingFailed(explain(name, result));
        }
        return params;
    }

    [[nodiscard]] std::string explain(const char* name, CUptiResult result) const {
        if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
            result == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES) {
            return "NVIDIA's driver does not let this user read counters (ERR_NVGPUCTRPERM); load "
                   "it with NVreg_RestrictProfilingToAdminUsers=0, or run with CAP_SYS_ADMIN";
        }
        const char* text = "an unknown error";
        get_result_string_(result, &text);
        return fmt::format("{} gave {}{}", name, text,
                           result == CUPTI_ERROR_HARDWARE_BUSY
                               ? "; stop the other profiler, such as DCGM, that has the counters"
                               : "");
    }

    /// For clean-up, where a failure changes nothing.
    template <class Params>
    void release(const char* name, Params params) const {
        if (CUptiResult(*function)(Params*) = cupti_.find(name)) {
            function(&params);
        }
    }

    [[nodiscard]] Host make_host() const {
        return {CROSSTUNE_CUPTI(cuptiProfilerHostInitialize, Profiler_Host_Initialize,
                                .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                .pChipName = chip_.c_str(),
                                .pCounterAvailabilityImage =
                                    availability_.empty() ? nullptr : availability_.data())
                    .pHostObject,
                [this](CUpti_Profiler_Host_Object* host) {
                    release("cuptiProfilerHostDeinitialize",
                            CROSSTUNE_PARAMS(Profiler_Host_Deinitialize, .pHostObject = host));
                }};
    }

    [[nodiscard]] Host make_host_for(const Events& events) const {
        Host host = make_host();
        std::vector<const char*> names = names_in(events);
        CROSSTUNE_CUPTI(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics,
                        .pHostObject = host.get(), .ppMetricNames = names.data(),
                        .numMetrics = names.size());
        return host;
    }

    [[nodiscard]] Image config_of(const Host& host) const {
        Image config(CROSSTUNE_CUPTI(cuptiProfilerHostGetConfigImageSize,
                                     Profiler_Host_GetConfigImageSize, .pHostObject = host.get())
                         .configImageSize);
        CROSSTUNE_CUPTI(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage,
                        .pHostObject = host.get(), .configImageSize = config.size(),
                        .pConfigImage = config.data());
        return config;
    }

    /// It takes far longer than most launches, so it is kept.
    const Plan& plan_for(const Events& events) {
        if (!plans_.contains(events)) {
            Plan plan{.host = make_host_for(events)};
            plan.config = config_of(plan.host);
            plan.passes =
                CROSSTUNE_CUPTI(cuptiProfilerHostGetNumOfPasses, Profiler_Host_GetNumOfPasses,
                                .configImageSize = plan.config.size(),
                                .pConfigImage = plan.config.data())
                    .numOfPasses;
            plans_.emplace(events, std::move(plan));
        }
        return plans_.at(events);
    }

    /// Returns whether it was the last.
    bool run_pass(CUpti_RangeProfiler_Object* profiler, const Counted& work) const {
        // Copies that put the arrays back must not run on into the range.
        if (synchronize_() != CUDA_SUCCESS) {
            throw CountingFailed("the device failed between two passes");
        }
        CROSSTUNE_CUPTI(cuptiRangeProfilerStart, RangeProfiler_Start,
                        .pRangeProfilerObject = profiler);
        CROSSTUNE_CUPTI(cuptiRangeProfilerPushRange, RangeProfiler_PushRange,
                        .pRangeProfilerObject = profiler, .pRangeName = "crosstune");
        work.run();
        CROSSTUNE_CUPTI(cuptiRangeProfilerPopRange, RangeProfiler_PopRange,
                        .pRangeProfilerObject = profiler);
        return CROSSTUNE_CUPTI(cuptiRangeProfilerStop, RangeProfiler_Stop,
                               .pRangeProfilerObject = profiler)
                   .isAllPassSubmitted != 0;
    }

    /// Returns the counter data, with one range in it.
    Image collect(const Image& config, std::vector<const char*>& names, const Counted& work) const {
        Image data;
        auto* profiler =
            CROSSTUNE_CUPTI(cuptiRangeProfilerEnable, RangeProfiler_Enable, .ctx = context_)
                .pRangeProfilerObject;
        const std::shared_ptr<void> enabled(nullptr, [&](void*) {
            release("cuptiRangeProfilerDisable",
                    CROSSTUNE_PARAMS(RangeProfiler_Disable, .pRangeProfilerObject = profiler));
        });
        data.resize(CROSSTUNE_CUPTI(
                        cuptiRangeProfilerGetCounterDataSize, RangeProfiler_GetCounterDataSize,
                        .pRangeProfilerObject = profiler, .pMetricNames = names.data(),
                        .numMetrics = names.size(), .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                        .counterDataSize);
        CROSSTUNE_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
                        RangeProfiler_CounterDataImage_Initialize, .pRangeProfilerObject = profiler,
                        .counterDataSize = data.size(), .pCounterData = data.data());
        CROSSTUNE_CUPTI(
            cuptiRangeProfilerSetConfig, RangeProfiler_SetConfig, .pRangeProfilerObject = profiler,
            .configSize = config.size(), .pConfig = config.data(),
            .counterDataImageSize = data.size(), .pCounterDataImage = data.data(),
            .range = CUPTI_UserRange, .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1,
            .numNestingLevels = 1, .minNestingLevel = 1, .passIndex = 0, .targetNestingLevel = 1);
        for (int pass = 1; !run_pass(profiler, work); ++pass) {
            if (pass == most_passes || !work.restore) {
                throw CountingFailed("CUPTI asked for more passes than it had planned");
            }
            work.restore();
        }
        if (CROSSTUNE_CUPTI(cuptiRangeProfilerDecodeData, RangeProfiler_DecodeData,
                            .pRangeProfilerObject = profiler)
                    .numOfRangeDropped != 0 ||
            CROSSTUNE_CUPTI(cuptiRangeProfilerGetCounterDataInfo, RangeProfiler_GetCounterDataInfo,
                            .pCounterDataImage = data.data(), .counterDataImageSize = data.size())
                    .numTotalRanges != 1) {
            throw CountingFailed("CUPTI did not record the range");
        }
        return data;
    }

    SharedLibrary driver_{{"libcuda.so.1"}};
    SharedLibrary cupti_ = load_cupti();
    CUresult (*synchronize_)() = driver_["cuCtxSynchronize"];
    decltype(&cuptiGetResultString) get_result_string_ = cupti_["cuptiGetResultString"];
    CUcontext context_ = nullptr;
    std::string chip_;
    Image availability_;
    std::map<Events, Plan> plans_;
};

} // namespace

std::unique_ptr<CounterSource> make_nvidia_source() {
    try {
        return std::make_unique<NvidiaSource>();
    } catch (const Error& error) {
        return make_absent_source(Hardware::nvidia, error.what());
    }
}

} // namespace crosstune::profiler

#else

namespace crosstune::profiler {

std::unique_ptr<CounterSource> make_nvidia_source() {
    return make_absent_source(Hardware::nvidia,
                              "crosstune was built without CUPTI's headers; build it with "
                              "CUDA_HOME set to a toolkit of version 12.6 or later");
}

} // namespace crosstune::profiler

#endif
