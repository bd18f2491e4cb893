#include "agent/backends/opencl/opencl.hpp"
#include "agent/backends/opencl/opencl_api.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {
namespace {

constexpr std::uint64_t with_profiling = 2;
constexpr std::uint64_t read_write = 1;

/// cl_image_desc
struct ImageDescription {
    unsigned kind;
    std::array<std::size_t, 3> extents{1, 1, 1};
    std::array<std::size_t, 5> unused{};
};

class OpenClDevice : public Device {
public:
    explicit OpenClDevice(const platform::DeviceInfo& wanted)
        : Device(wanted), context_(api_.open(wanted)),
          queue_(api_.make(api_.create_queue, "clReleaseCommandQueue", context_.handle.get(),
                           context_.device, with_profiling)) {}
    ~OpenClDevice() override { unload_tools(); }

    arrays::Buffer allocate(std::size_t bytes) override {
        return api_.make(api_.create_buffer, "clReleaseMemObject", context_.handle.get(),
                         read_write, bytes, nullptr);
    }

    arrays::Buffer part(const arrays::Buffer& whole, std::size_t offset,
                        std::span<std::byte> on_host) override {
        const std::array region{offset, on_host.size()};
        return api_.make(api_.create_part, "clReleaseMemObject", whole.get(), read_write,
                         OpenClApi::buffer_region, region.data());
    }

    void upload(const arrays::Buffer& to, std::span<const std::byte> from) override {
        OpenClApi::check(api_.write(queue_.get(), to.get(), 1, 0, from.size(),
                                    const_cast<std::byte*>(from.data()), 0, nullptr, nullptr),
                         "copying to the device");
    }

    void download(std::span<std::byte> to, const arrays::Buffer& from) override {
        OpenClApi::check(
            api_.read(queue_.get(), from.get(), 1, 0, to.size(), to.data(), 0, nullptr, nullptr),
            "copying from the device");
    }

    void copy(const arrays::Buffer& to, const arrays::Buffer& from, std::size_t bytes) override {
        OpenClApi::check(
            api_.copy(queue_.get(), from.get(), to.get(), 0, 0, bytes, 0, nullptr, nullptr),
            "copying on the device");
    }

    Module load(const std::string& image) override {
        const char* bytes = image.data();
        const std::size_t size = image.size();
        Module program = api_.make(api_.from_binary, "clReleaseProgram", context_.handle.get(), 1,
                                   &context_.device, &size, &bytes, nullptr);
        OpenClApi::check(api_.build(program.get(), 1, &context_.device, "", nullptr, nullptr),
                         "loading compiled code");
        return program;
    }

    DeviceFunction function(const Module& module, const DeviceEntry& entry) override {
        const auto kernel =
            api_.make(api_.create_kernel, "clReleaseKernel", module.get(), entry.symbol.c_str());
        const auto need = [&](OpenClApi::Name name) {
            return OpenClApi::info<std::int64_t>(api_.group_info, kernel.get(), context_.device,
                                                 name);
        };
        return {entry, kernel, need(OpenClApi::kernel_work_group_size),
                need(OpenClApi::kernel_local_mem_size)};
    }

    /// Here constant memory is passed as any other buffer is.
    void set_constant(const Module& /*module*/, const std::string& /*name*/,
                      std::span<const std::byte> /*bytes*/) override {}

    /// Each launch is timed by itself, so the gaps between them are left out.
    Nanoseconds run(const std::vector<DeviceLaunch>& launches, int times) override {
        std::vector<OpenClApi::Handle> events;
        for (int done = 0; done < times; ++done) {
            for (const DeviceLaunch& launch : launches) {
                events.push_back(enqueue(launch));
            }
        }
        blame_variant(api_.finish(queue_.get()));
        std::uint64_t total_ns = 0;
        for (const OpenClApi::Handle& event : events) {
            blame_variant(OpenClApi::info<int>(api_.event_info, event.get(),
                                               OpenClApi::event_execution_status));
            const auto moment = [&](OpenClApi::Name name) {
                return OpenClApi::info<std::uint64_t>(api_.event_time, event.get(), name);
            };
            total_ns += moment(OpenClApi::command_end) - moment(OpenClApi::command_start);
        }
        return Nanoseconds(static_cast<double>(total_ns));
    }

    Nanoseconds run_from_host(const std::function<void()>& /*call*/, int /*times*/) override {
        throw Error("an OpenCL entry is a __kernel function");
    }

    /// An image. The numbers are those of cl_channel_order, cl_channel_type and cl_mem_object_type.
    std::shared_ptr<void> make_texture(const TextureSource& source) override {
        static const std::map<ElementType, unsigned> types{
            {ElementType::i8, 0x10D7},  {ElementType::i16, 0x10D8},     {ElementType::i32, 0x10D9},
            {ElementType::u8, 0x10DA},  {ElementType::boolean, 0x10DA}, {ElementType::u16, 0x10DB},
            {ElementType::u32, 0x10DC}, {ElementType::f16, 0x10DD},     {ElementType::f32, 0x10DE}};
        constexpr std::array<unsigned, 3> orders{0x10B0, 0x10B2, 0x10B5};
        constexpr std::array<unsigned, 3> kinds{0x10F4, 0x10F1, 0x10F2};
        constexpr std::uint64_t read_only_copy = 4 | 32;
        const std::array format{orders.at(source.lanes / 2), types.at(source.type)};
        ImageDescription description{kinds.at(source.extents.size() - 1)};
        std::ranges::copy(source.extents, description.extents.begin());
        try {
            return api_.make(api_.create_image, "clReleaseMemObject", context_.handle.get(),
                             read_only_copy, format.data(), &description, source.on_host.data());
        } catch (const Error& error) {
            throw VariantFault(Status::unsupported,
                               std::string("the device refuses the image: ") + error.what());
        }
    }

private:
    static void blame_variant(int code) {
        if (code != 0) {
            throw VariantFault(Status::crash,
                               fmt::format("the device reports OpenCL error {}", code));
        }
    }

    OpenClApi::Handle enqueue(const DeviceLaunch& launch) {
        void* kernel = launch.function->handle.get();
        for (unsigned i = 0; i < launch.values.size(); ++i) {
            const auto& [bytes, local_bytes] = launch.values[i];
            if (const int code = bytes.empty()
                                     ? api_.set_argument(kernel, i, local_bytes, nullptr)
                                     : api_.set_argument(kernel, i, bytes.size(), bytes.data())) {
                throw VariantFault(
                    Status::compile_error,
                    fmt::format("parameter {} of {} does not take its argument (OpenCL error {})",
                                i + 1, launch.function->entry.name, code));
            }
        }
        std::array<std::size_t, 3> global{};
        std::array<std::size_t, 3> local{};
        unsigned axes = 1;
        for (unsigned d = 0; d < global.size(); ++d) {
            local[d] = launch.geometry.block[d];
            global[d] = launch.geometry.grid[d] * local[d];
            axes = global[d] > 1 ? d + 1 : axes;
        }
        void* event = nullptr;
        if (const int code = api_.launch(queue_.get(), kernel, axes, nullptr, global.data(),
                                         local.data(), 0, nullptr, &event)) {
            constexpr int invalid_work_group_size = -54;
            throw VariantFault(
                Status::unsupported,
                fmt::format(
                    "the launch failed with OpenCL error {}{}", code,
                    code == invalid_work_group_size
                        ? ": the block is too large, or is not the kernel's reqd_work_group_size"
                        : ""));
        }
        return {event, api_.release_event};
    }

    OpenClApi api_;
    OpenClApi::Context context_;
    OpenClApi::Handle queue_;
};

} // namespace

std::unique_ptr<Device> open_opencl_device(const platform::DeviceInfo& info) {
    return std::make_unique<OpenClDevice>(info);
}

} // namespace crosstune::backends
