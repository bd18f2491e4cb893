// Stands in for libcupti. What needs no GPU, such as checking metrics' names and scheduling them
// into passes, is the real library's work. The rest refuses any call that is out of order, notes
// each in FAKE_GPU_LOG, and gives every metric the value 1000.
//
//   FAKE_CUPTI_FORBIDDEN   if set, the driver keeps counters from this user
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>

#include <algorithm>
#include <fstream>

namespace {

enum class Stage : char {
    unloaded,
    ready,
    enabled,
    has_image,
    configured,
    started,
    in_range,
    decoded
};

Stage stage = Stage::unloaded;
std::size_t passes_left = 0;

template <class Function>
Function* real(const char* name) {
    static void* const library = ::dlopen(REAL_CUPTI, RTLD_NOW | RTLD_LOCAL);
    return reinterpret_cast<Function*>(::dlsym(library, name));
}

CUptiResult step(const char* name, Stage from, Stage to, bool valid = true) {
    const bool allowed = valid && stage == from;
    if (const char* file = std::getenv("FAKE_GPU_LOG")) {
        std::ofstream(file, std::ios::app) << "cupti " << (allowed ? name : "refused") << "\n";
    }
    stage = allowed ? to : stage;
    return allowed ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

} // namespace

#define FORWARDED(name)                                                                            \
    CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params* pParams) {            \
        return real<decltype(cuptiProfilerHost##name)>("cuptiProfilerHost" #name)(pParams);        \
    }
FORWARDED(Deinitialize)
FORWARDED(GetBaseMetrics)
FORWARDED(ConfigAddMetrics)
FORWARDED(GetConfigImageSize)
FORWARDED(GetConfigImage)
FORWARDED(GetNumOfPasses)

CUptiResult cuptiGetResultString(CUptiResult result, const char** str) {
    return real<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, str);
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params* pParams) {
    pParams->pCounterAvailabilityImage = nullptr;
    return real<decltype(cuptiProfilerHostInitialize)>("cuptiProfilerHostInitialize")(pParams);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*pParams*/) {
    return step("Initialize", stage == Stage::ready ? stage : Stage::unloaded, Stage::ready);
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* pParams) {
    pParams->pChipName = "GH100";
    return step("GetChipName", Stage::ready, Stage::ready);
}

CUptiResult
cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params* pParams) {
    pParams->counterAvailabilityImageSize = 8;
    return std::getenv("FAKE_CUPTI_FORBIDDEN") != nullptr
               ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
               : step("GetCounterAvailability", Stage::ready, Stage::ready);
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params* pParams) {
    pParams->pRangeProfilerObject = reinterpret_cast<CUpti_RangeProfiler_Object*>(&stage);
    return step("Enable", Stage::ready, Stage::enabled, pParams->ctx != nullptr);
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params* pParams) {
    pParams->counterDataSize = 64;
    return step("GetCounterDataSize", Stage::enabled, Stage::enabled,
                pParams->numMetrics > 0 &&
                    pParams->maxNumRangeTreeNodes >= pParams->maxNumOfRanges);
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params* pParams) {
    return step("CounterDataImageInitialize", Stage::enabled, Stage::has_image,
                pParams->counterDataSize == 64);
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params* pParams) {
    CUpti_Profiler_Host_GetNumOfPasses_Params asked{
        CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE};
    asked.configImageSize = pParams->configSize;
    asked.pConfigImage = const_cast<std::uint8_t*>(pParams->pConfig);
    const CUptiResult result = cuptiProfilerHostGetNumOfPasses(&asked);
    passes_left = asked.numOfPasses;
    return step("SetConfig", Stage::has_image, Stage::configured,
                result == CUPTI_SUCCESS && pParams->range == CUPTI_UserRange &&
                    pParams->replayMode == CUPTI_UserReplay);
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params* /*pParams*/) {
    return step("Start", Stage::configured, Stage::started, passes_left > 0);
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params* pParams) {
    return step("PushRange", Stage::started, Stage::in_range, pParams->pRangeName != nullptr);
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params* /*pParams*/) {
    return step("PopRange", Stage::in_range, Stage::started);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params* pParams) {
    pParams->isAllPassSubmitted = --passes_left == 0 ? 1 : 0;
    return step("Stop", Stage::started, Stage::configured);
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params* /*pParams*/) {
    return step("DecodeData", Stage::configured, Stage::decoded, passes_left == 0);
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params* pParams) {
    pParams->numTotalRanges = 1;
    return step("GetCounterDataInfo", Stage::decoded, Stage::decoded);
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params* /*pParams*/) {
    return step("Disable", Stage::decoded, Stage::ready);
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params* pParams) {
    std::fill_n(pParams->pMetricValues, pParams->numMetrics, 1000);
    return step("EvaluateToGpuValues", stage, stage, passes_left == 0);
}
