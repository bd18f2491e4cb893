// The descriptions are laid out as cuda.h has them. HIP's are the same, but for the copy's.
#include "agent/backends/cuda_hip/gpu_texture.hpp"

namespace crosstune::backends {
namespace {

struct ArrayDescription {
    std::array<std::size_t, 3> extents;
    unsigned format;
    unsigned channels;
    unsigned flags;
};

struct ResourceDescription {
    enum Kind : unsigned { array = 0, linear = 2 } kind;
    void* data;
    unsigned format;
    unsigned channels;
    std::size_t bytes;
    std::array<int, 28> reserved;
};

struct TextureDescription {
    std::array<unsigned, 3> address;
    unsigned filter;
    unsigned flags;
    std::array<int, 21> reserved;
};

struct CudaCopy {
    struct End {
        std::array<std::size_t, 4> start;
        enum Kind : unsigned { on_host = 1, in_array = 3 } kind;
        const void* host;
        void* device;
        void* array;
        void* reserved;
        std::size_t row_bytes;
        std::size_t rows;
    } from, to;
    /// The first is in bytes.
    std::array<std::size_t, 3> extents;
};

struct HipCopy {
    struct End {
        void* array;
        std::array<std::size_t, 3> start;
        const void* host;
        std::size_t row_bytes;
        std::size_t width;
        std::size_t rows;
    } from, to;
    std::array<std::size_t, 3> extents;
    unsigned host_to_device = 1;
};

unsigned format_of(ElementType type) {
    static const std::map<ElementType, unsigned> formats{
        {ElementType::u8, 1},   {ElementType::boolean, 1}, {ElementType::u16, 2},
        {ElementType::u32, 3},  {ElementType::i8, 8},      {ElementType::i16, 9},
        {ElementType::i32, 10}, {ElementType::f16, 16},    {ElementType::f32, 32}};
    return formats.at(type);
}

void require_texture(const GpuApi& api, int code) {
    if (code != 0) {
        throw VariantFault(Status::unsupported,
                           "the device refuses the texture: " + api.explain(code));
    }
}

std::shared_ptr<void> filled_array(const GpuApi& api, const TextureSource& source) {
    // An extent of 0 leaves a dimension out of the array. A copy has 1 there.
    ArrayDescription description{{}, format_of(source.type), static_cast<unsigned>(source.lanes)};
    std::array<std::size_t, 3> extents{1, 1, 1};
    for (std::size_t d = 0; d < source.extents.size(); ++d) {
        extents[d] = description.extents[d] = source.extents[d];
    }
    int (*create)(void**, const void*) = api.either("cuArray3DCreate_v2", "hipArray3DCreate");
    int (*destroy)(void*) = api.either("cuArrayDestroy", "hipArrayDestroy");
    int (*copy)(const void*) = api.either("cuMemcpy3D_v2", "hipMemcpy3D");
    void* array = nullptr;
    require_texture(api, create(&array, &description));
    std::shared_ptr<void> owner(array, destroy);
    const std::size_t row_bytes = extents[0] * source.lanes * element_bytes(source.type);
    const void* host = source.on_host.data();
    if (api.is_cuda()) {
        const CudaCopy how{{{}, CudaCopy::End::on_host, host, {}, {}, {}, row_bytes, extents[1]},
                           {{}, CudaCopy::End::in_array, {}, {}, array},
                           {row_bytes, extents[1], extents[2]}};
        require_texture(api, copy(&how));
    } else {
        const HipCopy how{{{}, {}, host, row_bytes, extents[0], extents[1]}, {array}, extents};
        require_texture(api, copy(&how));
    }
    return owner;
}

} // namespace

std::shared_ptr<void> make_gpu_texture(const GpuApi& api, const TextureSource& source) {
    ResourceDescription resource{ResourceDescription::linear, source.on_device,
                                 format_of(source.type), static_cast<unsigned>(source.lanes),
                                 source.on_host.size()};
    std::shared_ptr<void> array;
    if (source.extents.size() > 1 || source.sampler) {
        array = filled_array(api, source);
        resource = {ResourceDescription::array, array.get()};
    }
    const Sampler sampler = source.sampler.value_or(Sampler{});
    TextureDescription texture{.filter = static_cast<unsigned>(sampler.filter)};
    texture.address.fill(static_cast<unsigned>(sampler.address));
    constexpr unsigned read_as_stored = 1;
    constexpr unsigned normalized_coordinates = 2;
    texture.flags = (sampler.normalized_values ? 0 : read_as_stored) |
                    (sampler.normalized_coordinates ? normalized_coordinates : 0);
    int (*create)(void**, const void*, const void*, const void*) =
        api.either("cuTexObjectCreate", "hipTexObjectCreate");
    int (*destroy)(void*) = api.either("cuTexObjectDestroy", "hipTexObjectDestroy");
    void* object = nullptr;
    require_texture(api, create(&object, &resource, &texture, nullptr));
    return {object, [destroy, array](void* made) { destroy(made); }};
}

} // namespace crosstune::backends
