// Stands in for libcuda. The prototypes and the numbers of attributes are the real header's.
#include "tests/gpu/doubles/fake_gpu.hpp"

#include <cuda.h>
#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>

namespace {

using fake::Limits;

constexpr int most_shared_bytes = 227 << 10;

CUcontext current_context = nullptr;

CUresult result(fake::Code code) { return static_cast<CUresult>(code); }
void* pointer(CUdeviceptr address) { return std::bit_cast<void*>(address); }

template <class Handle>
void** slot(Handle* handle) {
    return reinterpret_cast<void**>(handle);
}

bool is_slice(const fake::Card& card) { return card.name.find(" MIG ") != std::string::npos; }

/// The list ends at its first invalid item, and a process sees one MIG slice at most.
std::vector<fake::Card> visible_cards() {
    const std::vector<fake::Card> all = fake::installed_cards();
    const auto wanted = fake::list_in("CUDA_VISIBLE_DEVICES");
    std::vector<fake::Card> visible = wanted ? std::vector<fake::Card>{} : all;
    for (const std::string& item : wanted.value_or(std::vector<std::string>{})) {
        const auto found = std::ranges::find_if(all, [&](const fake::Card& card) {
            return item == (is_slice(card) ? "MIG-" : "GPU-") + card.uuid ||
                   item == std::to_string(&card - all.data());
        });
        if (found == all.end()) {
            break;
        }
        visible.push_back(*found);
    }
    const auto slice = std::ranges::find_if(visible, is_slice);
    return slice == visible.end() ? visible : std::vector{*slice};
}

} // namespace

static_assert(int{CUDA_ERROR_NOT_FOUND} == fake::not_found &&
              int{CUDA_ERROR_NOT_READY} == fake::not_ready &&
              int{CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES} == fake::out_of_resources &&
              int{CUDA_ERROR_NO_DEVICE} == fake::no_device &&
              CUDA_ERROR_STREAM_CAPTURE_IMPLICIT == 906);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned flags) {
    return result(flags != 0 ? fake::invalid_value : fake::start(visible_cards(), 32, 48 << 10));
}

CUresult cuDriverGetVersion(int* version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char** text) {
    *text = fake::text_of(code);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
    *count = static_cast<int>(fake::visible_cards().size());
    return result(fake::check_device(0));
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return result(fake::check_device(*device = ordinal));
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
    std::strncpy(name, fake::visible_cards().at(device).name.c_str(), length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
    std::string digits = fake::visible_cards().at(device).uuid;
    std::erase(digits, '-');
    for (std::size_t i = 0; i < sizeof(uuid->bytes); ++i) {
        uuid->bytes[i] = static_cast<char>(std::stoi(digits.substr(2 * i, 2), nullptr, 16));
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    *bytes = Limits::memory_bytes;
    return result(fake::check_device(device));
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    const std::map<CUdevice_attribute, int> values{
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, Limits::threads},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, Limits::threads},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, Limits::threads},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, Limits::depth},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, Limits::rows_of_blocks},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, Limits::rows_of_blocks},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, most_shared_bytes},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, Limits::units},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, Limits::cache_bytes},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, std::getenv("FAKE_GPU_EXCLUSIVE") != nullptr
                                               ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS
                                               : CU_COMPUTEMODE_DEFAULT},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0}};
    *value = values.at(attribute);
    return result(fake::check_device(device));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    *slot(context) = new int(device);
    return result(fake::check_device(device));
}

CUresult cuCtxSetCurrent(CUcontext context) {
    current_context = context;
    return result(fake::make_current(*reinterpret_cast<int*>(context)));
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    *context = current_context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
    if (current_context == nullptr) {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    *device = *reinterpret_cast<int*>(current_context);
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() { return result(fake::wait_for_all()); }

/// Every stream but the default stands for one that is being captured.
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    *status = stream == nullptr ? CU_STREAM_CAPTURE_STATUS_NONE : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    return result(fake::allocate(slot(address), bytes));
}
CUresult cuMemFree(CUdeviceptr address) { return result(fake::release(pointer(address))); }

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
    return result(fake::copy(pointer(to), from, bytes, fake::Direction::up));
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
    return result(fake::copy(to, pointer(from), bytes, fake::Direction::down));
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    return result(fake::copy(pointer(to), pointer(from), bytes, fake::Direction::across));
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* wanted) {
    return result(fake::create_array(slot(array), wanted->Width, wanted->Height, wanted->Depth,
                                     wanted->Format == CU_AD_FORMAT_FLOAT &&
                                         wanted->NumChannels == 1 && wanted->Flags == 0));
}
CUresult cuArrayDestroy(CUarray /*array*/) { return CUDA_SUCCESS; }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* how) {
    if (how->srcMemoryType != CU_MEMORYTYPE_HOST || how->dstMemoryType != CU_MEMORYTYPE_ARRAY ||
        how->srcPitch != how->WidthInBytes || how->srcHeight != how->Height) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return result(
        fake::fill_array(how->dstArray, how->srcHost, how->WidthInBytes, how->Height, how->Depth));
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampler,
                           const CUDA_RESOURCE_VIEW_DESC* /*view*/) {
    const auto& linear = resource->res.linear;
    const bool is_linear = resource->resType == CU_RESOURCE_TYPE_LINEAR;
    if (resource->flags != 0 || sampler->filterMode != CU_TR_FILTER_MODE_POINT ||
        sampler->flags != CU_TRSF_READ_AS_INTEGER ||
        (is_linear && (linear.format != CU_AD_FORMAT_FLOAT || linear.numChannels != 1))) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return result(fake::create_texture(
        slot(texture), is_linear ? pointer(linear.devPtr) : resource->res.array.hArray,
        is_linear ? linear.sizeInBytes : 0, sampler->addressMode[2] == CU_TR_ADDRESS_MODE_WRAP));
}
CUresult cuTexObjectDestroy(CUtexObject /*texture*/) { return CUDA_SUCCESS; }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return result(fake::load_module(slot(module), image, EM_CUDA));
}
CUresult cuModuleUnload(CUmodule module) { return result(fake::unload_module(module)); }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return result(fake::get_kernel(slot(function), module, name));
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
    return result(fake::get_global(slot(address), bytes, module, name));
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    const fake::Kernel* kernel = fake::kernel_at(function);
    const bool threads = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
    if (kernel == nullptr || (!threads && attribute != CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    *value = threads ? kernel->most_threads : 0;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    fake::Kernel* kernel = fake::kernel_at(function);
    if (kernel == nullptr || attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        value > most_shared_bytes) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    kernel->dynamic_shared_bytes = value;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
    if (stream != nullptr || extra != nullptr) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    return result(fake::launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                               shared_bytes, parameters));
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
    return result(fake::create_event(slot(event), flags));
}
CUresult cuEventDestroy(CUevent event) { return result(fake::destroy_event(event)); }
CUresult cuEventRecord(CUevent event, CUstream stream) {
    return result(fake::record_event(event, stream));
}
CUresult cuEventQuery(CUevent event) { return result(fake::query_event(event)); }
CUresult cuEventSynchronize(CUevent event) { return result(fake::wait_for_event(event)); }

// Every driver exports this name, and later ones a second version beside it.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* time, CUevent start, CUevent stop) {
    return result(fake::elapsed_ms(time, start, stop));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
