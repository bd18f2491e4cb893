// Compiles portable kernels for a GPU, which needs NVRTC but no device.
#include "tuner/kernel/package.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>
#include <elf.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>

using namespace crosstune;

namespace {

/// The test's SKIP_RETURN_CODE.
constexpr int skipped = 77;

void* load_nvrtc() {
    std::vector<std::string> folders{"", "/usr/local/cuda/lib64/"};
    if (const char* home = std::getenv("CUDA_HOME")) {
        folders.insert(folders.begin() + 1, std::string(home) + "/lib64/");
    }
    for (const std::string& folder : folders) {
        for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12"}) {
            if (void* library = dlopen((folder + name).c_str(), RTLD_NOW)) {
                return library;
            }
        }
    }
    fmt::print("skipped: libnvrtc 12 or 13 is not installed\n");
    std::exit(skipped);
}

/// Every NVRTC function returns 0 for success. The arguments' types make the prototype.
template <class... Arguments>
int nvrtc(const char* name, Arguments... arguments) {
    static void* const library = load_nvrtc();
    void* function = dlsym(library, name);
    REQUIRE_MESSAGE(function != nullptr, std::string(name));
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

std::string output_of(void* program, const std::string& getter) {
    std::size_t size = 0;
    REQUIRE(nvrtc((getter + "Size").c_str(), program, &size) == 0);
    std::string bytes(size, '\0');
    REQUIRE(nvrtc(getter.c_str(), program, bytes.data()) == 0);
    return bytes;
}

std::string compile_cubin(const std::string& source) {
    const char* const* no_headers = nullptr;
    void* program = nullptr;
    REQUIRE(nvrtc("nvrtcCreateProgram", &program, source.c_str(), "kernel.cu", 0, no_headers,
                  no_headers) == 0);
    const auto destroy = [](void* created) { nvrtc("nvrtcDestroyProgram", &created); };
    const std::unique_ptr<void, decltype(destroy)> owner(program, destroy);
    const std::array options{"--gpu-architecture=sm_90", "--std=c++20", "-default-device",
                             "-I" CROSSTUNE_PORTABLE_HEADERS};
    const int result =
        nvrtc("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
    const std::string log = output_of(program, "nvrtcGetProgramLog");
    REQUIRE_MESSAGE(result == 0, log);
    return output_of(program, "nvrtcGetCUBIN");
}

template <class T>
T read_at(const std::string& bytes, std::size_t offset) {
    REQUIRE(offset + sizeof(T) <= bytes.size());
    T value{};
    std::memcpy(&value, bytes.data() + offset, sizeof(T));
    return value;
}

/// A cubin is an ELF file with one code section for each entry function.
int count_entries(const std::string& cubin, std::string_view name) {
    const auto file = read_at<Elf64_Ehdr>(cubin, 0);
    const auto section = [&](std::size_t i) {
        return read_at<Elf64_Shdr>(cubin, file.e_shoff + i * file.e_shentsize);
    };
    const std::size_t titles = section(file.e_shstrndx).sh_offset;
    int count = 0;
    for (std::size_t i = 0; i < file.e_shnum; ++i) {
        const std::string_view title = &cubin.at(titles + section(i).sh_name);
        count += title.starts_with(".text.") && title.find(name) != std::string_view::npos ? 1 : 0;
    }
    return count;
}

std::string planning_entry(const Kernel& kernel) {
    const std::map<ElementType, std::string> types{
        {ElementType::f32, "float"}, {ElementType::f64, "double"}, {ElementType::i64, "long"}};
    std::vector<std::string> parameters;
    for (const Argument& argument : kernel.arguments) {
        const std::string& type = types.at(argument.type);
        parameters.push_back(argument.value
                                 ? type + " " + argument.name
                                 : fmt::format("crosstune::view<{}{}, {}> {}",
                                               argument.role == Role::in ? "const " : "", type,
                                               argument.shape.size(), argument.name));
    }
    return fmt::format(R"(
        extern "C" __global__ void make_plan(crosstune::plan* plan, {}) {{
            crosstune::planning_queue queue(plan);
            {}(queue, {});
        }})",
                       join(parameters), kernel.entry, join(names_of(kernel.arguments)));
}

} // namespace

TEST_CASE("each suite kernel compiles unchanged, with one function for each launch") {
    // A sum takes two launches: one to clear its result.
    for (const auto& [name, launches] :
         std::map<std::string, int>{{"triad", 1}, {"jacobi", 2}, {"stencil7", 1}, {"himeno", 3}}) {
        const Package package = suite_package(name).value();
        INFO(package.kernel.name);
        const std::string cubin = compile_cubin(package.file(package.kernel.sources.at(0)) +
                                                planning_entry(package.kernel));
        CHECK(count_entries(cubin, "make_plan") == 1);
        CHECK(count_entries(cubin, "run_launch") == launches);
    }
}

TEST_CASE("row bounds and sums of 32-bit and 64-bit types compile") {
    for (const char* type : {"float", "double", "int", "unsigned", "long", "unsigned long"}) {
        const std::string cubin = compile_cubin(fmt::format("using T = {};", type) + R"(
            #include <crosstune/portable.hpp>
            namespace ct = crosstune;
            extern "C" __global__ void make_plan(ct::plan* plan, ct::view<T, 2> a, T* total) {
                const auto below = [](ct::index i) { return ct::span{0, i}; };
                ct::planning_queue(plan).sum(*total, ct::range(9, 9).with_row_bounds(below),
                                             [=](ct::index i, ct::index j) { return a(i, j); });
            })");
        CHECK(count_entries(cubin, "run_launch") == 2);
    }
}
