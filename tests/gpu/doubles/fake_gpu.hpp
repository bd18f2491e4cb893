// What the test doubles of CUDA's driver and HIP's runtime share: a device that refuses what
// their documentation refuses, and runs kernels on the harness, late, as a queue would.
//
//   FAKE_GPUS      names, each `NAME=UUID`, with `;` between them
//   FAKE_GPU_LOG   a file that gets a line for each context, event, launch and download
//   FAKE_GPU_EXCLUSIVE   a file to lock, so that one process at a time has a context
#pragma once

#include "tests/gpu/harness/function.hpp"

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace fake {

/// The numbers are the same in both APIs.
enum Code : int {
    success = 0,
    invalid_value = 1,
    not_initialized = 3,
    device_unavailable = 46,
    no_device = 100,
    invalid_device = 101,
    invalid_image = 200,
    invalid_context = 201,
    invalid_handle = 400,
    not_found = 500,
    not_ready = 600,
    out_of_resources = 701,
    launch_failed = 719,
};

struct Card {
    std::string name;
    /// 32 hexadecimal digits, with NVIDIA's dashes.
    std::string uuid;
};

struct Limits {
    static constexpr int threads = 1024;
    static constexpr int depth = 64;
    static constexpr int rows_of_blocks = 65535;
    static constexpr int units = 2;
    static constexpr int cache_bytes = 1 << 20;
    static constexpr std::size_t memory_bytes = std::size_t{1} << 30;
};

struct Extent {
    unsigned x, y, z;
};

struct Kernel {
    simt::Function function{};
    int most_threads = Limits::threads;
    int dynamic_shared_bytes = 0;
};

std::vector<Card> installed_cards();
/// The items of a variable such as CUDA_VISIBLE_DEVICES, if it is set.
std::optional<std::vector<std::string>> list_in(const char* variable);

Code start(std::vector<Card> visible, int lanes, int shared_bytes);
const std::vector<Card>& visible_cards();
Code check_device(int device);
Code make_current(int device);

Code allocate(void** address, std::size_t bytes);
Code release(void* address);
enum class Direction : char { up, down, across };
Code copy(void* to, const void* from, std::size_t bytes, Direction direction);

/// `machine` is the ELF machine that the image must be for.
Code load_module(void** module, const void* image, int machine);
Code unload_module(void* module);
Code get_kernel(void** kernel, void* module, const char* name);
Code get_global(void** address, std::size_t* bytes, void* module, const char* name);
/// Null unless it is one.
Kernel* kernel_at(void* handle);
/// `parameters` is read at once.
Code launch(void* handle, Extent grid, Extent block, unsigned shared_bytes, void** parameters);

/// Work on a non-blocking stream, which no event of the default stream waits for.
void enqueue_apart(std::function<void()> work);
Code wait_for_all();

/// Of 4-byte elements. An extent of 0 is a dimension that it lacks.
struct Array {
    std::size_t width;
    std::size_t height;
    std::size_t depth;
    std::vector<char> bytes;
};
Code create_array(void** array, std::size_t width, std::size_t height, std::size_t depth,
                  bool has_floats);
/// Only a whole array can be filled.
Code fill_array(void* array, const void* from, std::size_t row_bytes, std::size_t rows,
                std::size_t layers);
/// `data` is an array or, with `bytes`, linear memory.
Code create_texture(void** texture, const void* data, std::size_t bytes, bool wraps);

void log(const std::string& line);

Code create_event(void** event, unsigned flags);
Code destroy_event(void* event);
Code record_event(void* event, const void* stream);
Code query_event(void* event);
Code wait_for_event(void* event);
Code elapsed_ms(float* time, void* start, void* stop);

const char* text_of(int code);

} // namespace fake
