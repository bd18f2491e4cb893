// Stands in for libamdhip64. The prototypes and the numbers of attributes are the real header's.
#include "tests/gpu/doubles/fake_gpu.hpp"

#include <elf.h>
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace {

using fake::Limits;

constexpr int most_shared_bytes = 64 << 10;

hipError_t result(fake::Code code) { return static_cast<hipError_t>(code); }

template <class Handle>
void** slot(Handle* handle) {
    return reinterpret_cast<void**>(handle);
}

std::vector<fake::Card> chosen_by(const char* variable, const std::vector<fake::Card>& cards) {
    const auto wanted = fake::list_in(variable);
    std::vector<fake::Card> chosen = wanted ? std::vector<fake::Card>{} : cards;
    for (const std::string& item : wanted.value_or(std::vector<std::string>{})) {
        if (std::stoul(item) < cards.size()) {
            chosen.push_back(cards[std::stoul(item)]);
        }
    }
    return chosen;
}

/// Each parameter lies at the next multiple of its alignment, and the size must be the whole.
std::optional<std::vector<void*>> unpack(const simt::Function& function, void** extra) {
    if (extra == nullptr || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
        extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE || extra[4] != HIP_LAUNCH_PARAM_END) {
        return std::nullopt;
    }
    if (function.name == nullptr) {
        // The work has the size that the real compiler gave it, and the site comes last.
        auto* bytes = static_cast<char*>(extra[1]);
        return std::vector<void*>{bytes, bytes + *static_cast<std::size_t*>(extra[3]) - 8};
    }
    std::vector<void*> parameters;
    std::size_t offset = 0;
    for (int i = 0; i < function.parameters; ++i) {
        const std::size_t alignment = function.parameter_alignments[i];
        offset = (offset + alignment - 1) / alignment * alignment;
        parameters.push_back(static_cast<char*>(extra[1]) + offset);
        offset += function.parameter_bytes[i];
    }
    return offset == *static_cast<std::size_t*>(extra[3]) ? std::optional(parameters)
                                                          : std::nullopt;
}

} // namespace

static_assert(int{hipErrorNotFound} == fake::not_found &&
              int{hipErrorNotReady} == fake::not_ready &&
              int{hipErrorLaunchOutOfResources} == fake::out_of_resources &&
              int{hipErrorNoDevice} == fake::no_device && hipErrorInvalidConfiguration == 9 &&
              hipErrorStreamCaptureImplicit == 906);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
hipError_t hipInit(unsigned flags) {
    const auto visible = chosen_by("HIP_VISIBLE_DEVICES",
                                   chosen_by("ROCR_VISIBLE_DEVICES", fake::installed_cards()));
    return result(flags != 0 ? fake::invalid_value : fake::start(visible, 64, most_shared_bytes));
}

hipError_t hipRuntimeGetVersion(int* version) {
    *version = HIP_VERSION;
    return hipSuccess;
}

const char* hipGetErrorString(hipError_t code) { return fake::text_of(code); }

hipError_t hipGetDeviceCount(int* count) {
    *count = static_cast<int>(fake::visible_cards().size());
    return result(fake::check_device(0));
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
    return result(fake::check_device(*device = ordinal));
}
hipError_t hipSetDevice(int device) { return result(fake::make_current(device)); }

hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device) {
    std::strncpy(name, fake::visible_cards().at(device).name.c_str(), length);
    return hipSuccess;
}

/// Before ROCm 6.2 the function is always 0.
hipError_t hipDeviceGetPCIBusId(char* id, int length, int device) {
    std::snprintf(id, length, "0000:%.2s:00.0", fake::visible_cards().at(device).uuid.c_str());
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    *properties = {.name = "a name with gfx in it"};
    std::strcpy(properties->gcnArchName, "gfx90a:sramecc+:xnack-");
    return result(fake::check_device(device));
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
    *bytes = Limits::memory_bytes;
    return result(fake::check_device(device));
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    const std::map<hipDeviceAttribute_t, int> values{
        {hipDeviceAttributeMaxThreadsPerBlock, Limits::threads},
        {hipDeviceAttributeMaxBlockDimX, Limits::threads},
        {hipDeviceAttributeMaxBlockDimY, Limits::threads},
        {hipDeviceAttributeMaxBlockDimZ, Limits::depth},
        {hipDeviceAttributeMaxGridDimX, INT32_MAX},
        {hipDeviceAttributeMaxGridDimY, Limits::rows_of_blocks},
        {hipDeviceAttributeMaxGridDimZ, Limits::rows_of_blocks},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, most_shared_bytes},
        {hipDeviceAttributeMultiprocessorCount, Limits::units},
        {hipDeviceAttributeL2CacheSize, Limits::cache_bytes}};
    *value = values.at(attribute);
    return result(fake::check_device(device));
}

/// Every stream but the default stands for one that is being captured.
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
    *status = stream == nullptr ? hipStreamCaptureStatusNone : hipStreamCaptureStatusActive;
    return hipSuccess;
}

hipError_t hipMalloc(void** address, size_t bytes) {
    return result(fake::allocate(address, bytes));
}
hipError_t hipFree(void* address) { return result(fake::release(address)); }

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void* from, size_t bytes) {
    return result(fake::copy(to, from, bytes, fake::Direction::up));
}
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) {
    return result(fake::copy(to, from, bytes, fake::Direction::down));
}
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
    return result(fake::copy(to, from, bytes, fake::Direction::across));
}

hipError_t hipDeviceSynchronize() { return result(fake::wait_for_all()); }

hipError_t hipArray3DCreate(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR* wanted) {
    return result(fake::create_array(slot(array), wanted->Width, wanted->Height, wanted->Depth,
                                     wanted->Format == HIP_AD_FORMAT_FLOAT &&
                                         wanted->NumChannels == 1 && wanted->Flags == 0));
}
hipError_t hipArrayDestroy(hipArray_t /*array*/) { return hipSuccess; }

hipError_t hipMemcpy3D(const hipMemcpy3DParms* how) {
    const auto& [width, height, depth] = how->extent;
    if (how->kind != hipMemcpyHostToDevice || how->srcPtr.xsize != width ||
        how->srcPtr.ysize != height) {
        return hipErrorInvalidValue;
    }
    return result(
        fake::fill_array(how->dstArray, how->srcPtr.ptr, how->srcPtr.pitch, height, depth));
}

hipError_t hipTexObjectCreate(hipTextureObject_t* texture, const HIP_RESOURCE_DESC* resource,
                              const HIP_TEXTURE_DESC* sampler,
                              const HIP_RESOURCE_VIEW_DESC* /*view*/) {
    const auto& linear = resource->res.linear;
    const bool is_linear = resource->resType == HIP_RESOURCE_TYPE_LINEAR;
    if (resource->flags != 0 || sampler->filterMode != HIP_TR_FILTER_MODE_POINT ||
        sampler->flags != HIP_TRSF_READ_AS_INTEGER ||
        (is_linear && (linear.format != HIP_AD_FORMAT_FLOAT || linear.numChannels != 1))) {
        return hipErrorInvalidValue;
    }
    return result(fake::create_texture(
        slot(texture), is_linear ? linear.devPtr : resource->res.array.hArray,
        is_linear ? linear.sizeInBytes : 0, sampler->addressMode[2] == HIP_TR_ADDRESS_MODE_WRAP));
}
hipError_t hipTexObjectDestroy(hipTextureObject_t /*texture*/) { return hipSuccess; }

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    return result(fake::load_module(slot(module), image, EM_AMDGPU));
}
hipError_t hipModuleUnload(hipModule_t module) { return result(fake::unload_module(module)); }

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
    return result(fake::get_kernel(slot(function), module, name));
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module,
                              const char* name) {
    return result(fake::get_global(address, bytes, module, name));
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                               hipFunction_t function) {
    const fake::Kernel* kernel = fake::kernel_at(function);
    const bool threads = attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    if (kernel == nullptr || (!threads && attribute != HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)) {
        return hipErrorInvalidValue;
    }
    *value = threads ? kernel->most_threads : 0;
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void** parameters, void** extra) {
    const fake::Kernel* kernel = fake::kernel_at(function);
    auto values = kernel == nullptr ? std::nullopt : unpack(kernel->function, extra);
    if (!values || parameters != nullptr || stream != nullptr ||
        std::size_t{grid_x} * block_x > UINT32_MAX) {
        return hipErrorInvalidValue;
    }
    return result(fake::launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                               shared_bytes, values->data()));
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
    // Later headers call it hipEventDisableSystemFence. With FAKE_HIP_FENCES it is as yet unknown.
    const unsigned unfenced = std::getenv("FAKE_HIP_FENCES") == nullptr ? 0x20000000 : 0;
    const fake::Code code = fake::create_event(slot(event), flags & ~unfenced);
    if (code == fake::success) {
        fake::log((flags & unfenced) != 0 ? "event unfenced" : "event fenced");
    }
    return result(code);
}
hipError_t hipEventDestroy(hipEvent_t event) { return result(fake::destroy_event(event)); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return result(fake::record_event(event, stream));
}
hipError_t hipEventQuery(hipEvent_t event) { return result(fake::query_event(event)); }
hipError_t hipEventSynchronize(hipEvent_t event) { return result(fake::wait_for_event(event)); }
hipError_t hipEventElapsedTime(float* time, hipEvent_t start, hipEvent_t stop) {
    return result(fake::elapsed_ms(time, start, stop));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
