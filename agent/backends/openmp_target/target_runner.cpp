// OpenMP target. Arrays are on the device and marked as present before a variant is called, so its
// `map` clauses move nothing. OpenMP has no device events: the host's clock times the regions.
#include "agent/backends/openmp/host_runner.hpp"
#include "agent/backends/openmp_target/target.hpp"
#include "system/shared_library.hpp"

#include <fmt/core.h>

namespace crosstune::backends {
namespace {

class TargetMemory : public arrays::DeviceMemory {
public:
    explicit TargetMemory(const std::string& tools) : library_({tools}) {}

    arrays::Buffer allocate(std::size_t bytes) override {
        void* address = allocate_(bytes, device_);
        if (address == nullptr) {
            throw Error("cannot allocate " + bytes_text(static_cast<double>(bytes)) +
                        " on the device");
        }
        return {address, [free = free_, device = device_](void* taken) { free(taken, device); }};
    }

    arrays::Buffer part(const arrays::Buffer& whole, std::size_t offset,
                        std::span<std::byte> on_host) override {
        check(associate_(on_host.data(), whole.get(), on_host.size(), offset, device_), "map");
        return {static_cast<std::byte*>(whole.get()) + offset,
                [this, whole, on_host](void*) { disassociate_(on_host.data(), device_); }};
    }

    void upload(const arrays::Buffer& to, std::span<const std::byte> from) override {
        check(copy_(to.get(), from.data(), from.size(), 0, 0, device_, host_), "upload");
    }

    void download(std::span<std::byte> to, const arrays::Buffer& from) override {
        check(copy_(to.data(), from.get(), to.size(), 0, 0, host_, device_), "download");
    }

    void copy(const arrays::Buffer& to, const arrays::Buffer& from, std::size_t bytes) override {
        check(copy_(to.get(), from.get(), bytes, 0, 0, device_, device_), "copy");
        // GCC's runtime returns before the copy is done, and the next region would be timed with
        // it.
        std::array<std::byte, 1> first{};
        download(first, to);
    }

    std::uint64_t fingerprint(const arrays::Buffer& buffer, std::size_t bytes) override {
        return hash_(buffer.get(), bytes / sizeof(std::uint64_t));
    }

private:
    static void check(int code, const char* action) {
        if (code != 0) {
            throw Error(fmt::format("OpenMP cannot {} an array (code {})", action, code));
        }
    }

    [[nodiscard]] int number(const char* name) const {
        int (*function)() = library_[name];
        return function();
    }

    SharedLibrary library_;

    int device_ = number("omp_get_default_device");
    int host_ = number("omp_get_initial_device");
    // clang-format off
    void* (*allocate_)(std::size_t, int) = library_["omp_target_alloc"];
    void (*free_)(void*, int) = library_["omp_target_free"];
    int (*copy_)(void*, const void*, std::size_t, std::size_t, std::size_t, int, int) = library_["omp_target_memcpy"];
    int (*associate_)(const void*, const void*, std::size_t, std::size_t, int) = library_["omp_target_associate_ptr"];
    int (*disassociate_)(const void*, int) = library_["omp_target_disassociate_ptr"];
    std::uint64_t (*hash_)(const void*, std::uint64_t) = library_["crosstune_hash"];
    // clang-format on
};

class TargetRunner : public HostRunner {
public:
    TargetRunner(const Kernel& kernel, const Order& opening)
        : HostRunner(kernel, opening), memory_(opening.tools) {}

    /// A function stores the result of a reduction from the host, after its region.
    arrays::DeviceMemory* memory_for(const Argument& array, const Shape& shape) override {
        const bool is_one_result = is_output(array.role) && shape == Shape{1};
        return is_one_result && !is_portable(kernel_) ? nullptr : &memory_;
    }

    Call bind(const Order& order, Callee callee, const Binding& binding) override {
        Call call = HostRunner::bind(order, callee, binding);
        int (*on_device)() = SharedLibrary({order.library}).find("crosstune_on_device");
        if (on_device == nullptr || on_device() == 0) {
            throw VariantFault(Status::unsupported, "its target regions fall back to the host");
        }
        return call;
    }

    void flush_caches(const Binding& binding) override {
        if (opening_.device) {
            memory_.flush_cache(*opening_.device);
        } else {
            HostRunner::flush_caches(binding);
        }
    }

private:
    TargetMemory memory_;
};

} // namespace

std::unique_ptr<Runner> make_target_runner(const Kernel& kernel, const Order& opening) {
    return std::make_unique<TargetRunner>(kernel, opening);
}

} // namespace crosstune::backends
