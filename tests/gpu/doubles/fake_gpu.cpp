#include "tests/gpu/doubles/fake_gpu.hpp"

#include "tests/gpu/doubles/twin.hpp"
#include "tests/gpu/harness/functions.hpp"

#include <crosstune/device/plan.hpp>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/file.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <utility>

namespace fake {
namespace {

struct Module {
    void* twin = nullptr;
    std::string image;
    std::vector<simt::Function> functions;
    std::map<std::string, Kernel> kernels;
};

struct Event {
    bool recorded = false;
    std::optional<std::chrono::steady_clock::time_point> reached;
};

struct State {
    bool started = false;
    std::vector<Card> visible;
    std::optional<int> current;
    int shared_bytes = 0;
    /// Once a kernel has failed, every call does.
    Code sticky = success;
    std::map<const char*, std::size_t> allocations;
    std::map<void*, std::unique_ptr<Module>> modules;
    std::map<void*, std::unique_ptr<Event>> events;
    std::deque<std::function<void()>> queued;
    std::vector<std::function<void()>> apart;
    std::deque<crosstune::planned_launch> planned;
    std::deque<Array> arrays;
    std::deque<simt::Texture> textures;
} state;

/// A lambda's size differs between the real compiler and the twin's, and the agent passes as many
/// bytes as the real one says. So the twin's work stays here, and the plan holds only its number.
void keep_work(const crosstune::plan& plan) {
    for (crosstune::index i = 0; i < std::min(plan.count, plan.capacity); ++i) {
        state.planned.push_back(plan.launches[i]);
        const std::size_t number = state.planned.size();
        std::memcpy(plan.launches[i].work, &number, sizeof(number));
    }
}

/// The number 0 is that of a launch that only reports its site.
const void* kept_work(const void* parameter) {
    static const crosstune::planned_launch blank{};
    std::size_t number = 0;
    std::memcpy(&number, parameter, sizeof(number));
    return (number == 0 ? blank : state.planned.at(number - 1)).work;
}

std::vector<std::string> items_of(const std::string& text, char separator) {
    std::vector<std::string> items;
    std::istringstream stream(text);
    for (std::string item; std::getline(stream, item, separator);) {
        items.push_back(item);
    }
    return items;
}

Code ready() {
    return !state.started ? not_initialized : !state.current ? invalid_context : state.sticky;
}

Code drain() {
    for (; !state.queued.empty(); state.queued.pop_front()) {
        if (state.sticky == success) {
            state.queued.front()();
        }
    }
    return state.sticky;
}

bool is_device_range(const void* start, std::size_t bytes) {
    const auto* first = static_cast<const char*>(start);
    const auto above = state.allocations.upper_bound(first);
    return above != state.allocations.begin() &&
           first + bytes <= std::prev(above)->first + std::prev(above)->second;
}

/// Runs the action if the context is sound and the arguments are valid.
template <class Action>
Code checked(bool valid, Code otherwise, Action action) {
    return ready() != success ? ready() : !valid ? otherwise : action();
}

bool is_within_limits(Extent grid, Extent block) {
    return grid.x >= 1 && grid.x <= INT32_MAX && grid.y >= 1 && grid.y <= Limits::rows_of_blocks &&
           grid.z >= 1 && grid.z <= Limits::rows_of_blocks && block.z <= Limits::depth &&
           block.x * block.y * block.z >= 1 &&
           std::size_t{block.x} * block.y * block.z <= Limits::threads;
}

} // namespace

void log(const std::string& line) {
    if (const char* file = std::getenv("FAKE_GPU_LOG")) {
        std::ofstream(file, std::ios::app)
            << state.visible.at(*state.current).uuid + " " + line + "\n";
    }
}

std::optional<std::vector<std::string>> list_in(const char* variable) {
    const char* text = std::getenv(variable);
    return text == nullptr ? std::nullopt : std::optional(items_of(text, ','));
}

std::vector<Card> installed_cards() {
    std::vector<Card> cards;
    const char* text = std::getenv("FAKE_GPUS");
    for (const std::string& item : items_of(text == nullptr ? "" : text, ';')) {
        cards.push_back({item.substr(0, item.find('=')), item.substr(item.find('=') + 1)});
    }
    return cards;
}

Code start(std::vector<Card> visible, int lanes, int shared_bytes) {
    state.started = !visible.empty();
    state.visible = std::move(visible);
    state.shared_bytes = shared_bytes;
    warpSize = lanes;
    return state.started ? success : no_device;
}

const std::vector<Card>& visible_cards() { return state.visible; }

Code check_device(int device) {
    return !state.started                                      ? not_initialized
           : device < 0 || device >= std::ssize(state.visible) ? invalid_device
                                                               : success;
}

Code make_current(int device) {
    if (const char* lock = std::getenv("FAKE_GPU_EXCLUSIVE");
        lock != nullptr && !state.current &&
        ::flock(::open(lock, O_RDWR | O_CREAT, 0600), LOCK_EX | LOCK_NB) != 0) {
        return device_unavailable;
    }
    if (check_device(device) == success) {
        state.current = device;
        log("context");
    }
    return check_device(device);
}

Code allocate(void** address, std::size_t bytes) {
    return checked(bytes > 0, invalid_value, [&] {
        *address = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
        std::memset(*address, 0xCD, bytes);
        state.allocations[static_cast<char*>(*address)] = bytes;
        return success;
    });
}

Code release(void* address) {
    return checked(state.allocations.contains(static_cast<char*>(address)), invalid_value, [&] {
        drain();
        state.allocations.erase(static_cast<char*>(address));
        std::free(address);
        return success;
    });
}

Code copy(void* to, const void* from, std::size_t bytes, Direction direction) {
    const bool valid =
        bytes == 0 || (is_device_range(to, bytes) == (direction != Direction::down) &&
                       is_device_range(from, bytes) == (direction != Direction::up));
    return checked(valid, invalid_value, [&] {
        state.queued.emplace_back([=] { std::memmove(to, from, bytes); });
        if (direction == Direction::down) {
            log("download " + std::to_string(bytes));
        }
        // A copy within the device does not wait.
        return direction == Direction::across ? success : drain();
    });
}

Code load_module(void** module, const void* image, int machine) {
    const bool valid = std::memcmp(image, ELFMAG, SELFMAG) == 0 &&
                       static_cast<const Elf64_Ehdr*>(image)->e_machine == machine;
    return checked(valid, invalid_image, [&] {
        const auto* bytes = static_cast<const char*>(image);
        // A library announces its functions only when it is first loaded.
        static std::map<void*, std::vector<simt::Function>> announced;
        void* twin = ::dlopen(bytes + elf_bytes(image), RTLD_NOW | RTLD_LOCAL);
        if (twin == nullptr) {
            return invalid_image;
        }
        announced.try_emplace(twin, simt::take_functions());
        auto loaded = std::make_unique<Module>(
            Module{twin, std::string(bytes, elf_bytes(image)), announced[twin]});
        *module = loaded.get();
        state.modules[*module] = std::move(loaded);
        return success;
    });
}

Code unload_module(void* module) {
    return checked(state.modules.contains(module), invalid_handle, [&] {
        drain();
        state.modules.erase(module);
        return success;
    });
}

/// The two compilers name lambdas differently, so the library's launches are paired in any order.
/// The real API says no more about which is which.
Code get_kernel(void** kernel, void* module, const char* name) {
    return checked(state.modules.contains(module), invalid_handle, [&] {
        Module& loaded = *state.modules[module];
        if (loaded.image.find(name + std::string(1, '\0')) == std::string::npos) {
            return not_found;
        }
        auto found = std::ranges::find_if(loaded.functions, [&](const simt::Function& function) {
            return function.name != nullptr && function.name == std::string(name);
        });
        if (found == loaded.functions.end()) {
            found = std::ranges::find(loaded.functions, nullptr, &simt::Function::name);
        }
        if (found != loaded.functions.end() && !loaded.kernels.contains(name)) {
            // A kernel can stand for one that takes too many registers for a large block.
            const auto* limit = static_cast<const int*>(::dlsym(loaded.twin, "fake_most_threads"));
            loaded.kernels[name] = {*found, limit != nullptr ? *limit : Limits::threads,
                                    state.shared_bytes};
            loaded.functions.erase(found);
        }
        *kernel = loaded.kernels.contains(name) ? &loaded.kernels[name] : nullptr;
        return *kernel != nullptr ? success : not_found;
    });
}

Code get_global(void** address, std::size_t* bytes, void* module, const char* name) {
    return checked(state.modules.contains(module), invalid_handle, [&] {
        *address = ::dlsym(state.modules[module]->twin, name);
        Dl_info info{};
        void* symbol = nullptr;
        if (*address == nullptr || ::dladdr1(*address, &info, &symbol, RTLD_DL_SYMENT) == 0) {
            return not_found;
        }
        *bytes = state.allocations[static_cast<char*>(*address)] =
            static_cast<Elf64_Sym*>(symbol)->st_size;
        return success;
    });
}

Kernel* kernel_at(void* handle) {
    for (auto& [address, module] : state.modules) {
        for (auto& [name, kernel] : module->kernels) {
            if (&kernel == handle) {
                return &kernel;
            }
        }
    }
    return nullptr;
}

Code launch(void* handle, Extent grid, Extent block, unsigned shared_bytes, void** parameters) {
    const Kernel* kernel = kernel_at(handle);
    return checked(kernel != nullptr, invalid_handle, [&] {
        const simt::Function function = kernel->function;
        const bool too_large = static_cast<int>(block.x * block.y * block.z) > kernel->most_threads;
        if (!is_within_limits(grid, block) || too_large ||
            static_cast<int>(shared_bytes) > kernel->dynamic_shared_bytes) {
            log("refused");
            return too_large ? out_of_resources : invalid_value;
        }
        std::vector<std::string> values;
        for (int i = 0; i < function.parameters; ++i) {
            // With room, so that it lies on the heap and is aligned.
            const void* value =
                function.name == nullptr && i == 0 ? kept_work(parameters[i]) : parameters[i];
            values.emplace_back(static_cast<const char*>(value), function.parameter_bytes[i])
                .reserve(32);
        }
        log(std::string("launch ") + (function.name != nullptr ? function.name : "portable") + " " +
            std::to_string(grid.x) + " " + std::to_string(block.x));
        state.queued.emplace_back([=, values = std::move(values)]() mutable {
            std::vector<void*> pointers;
            for (std::string& value : values) {
                pointers.push_back(value.data());
            }
            if (simt::run({grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, function.thread,
                          pointers.data()) != nullptr) {
                state.sticky = launch_failed;
            } else if (function.name != nullptr && function.name == std::string("crosstune_plan")) {
                keep_work(**static_cast<crosstune::plan**>(pointers[0]));
            }
        });
        return success;
    });
}

void enqueue_apart(std::function<void()> work) { state.apart.push_back(std::move(work)); }

Code wait_for_all() {
    return checked(true, success, [] {
        drain();
        for (const auto& work : std::exchange(state.apart, {})) {
            work();
        }
        return state.sticky;
    });
}

Code create_array(void** array, std::size_t width, std::size_t height, std::size_t depth,
                  bool has_floats) {
    return checked(has_floats && width > 0 && (height > 0 || depth == 0), invalid_value, [&] {
        *array = &state.arrays.emplace_back(
            Array{width, std::max<std::size_t>(height, 1), std::max<std::size_t>(depth, 1)});
        return success;
    });
}

Code fill_array(void* array, const void* from, std::size_t row_bytes, std::size_t rows,
                std::size_t layers) {
    Array& to = *static_cast<Array*>(array);
    return checked(row_bytes == 4 * to.width && rows == to.height && layers == to.depth,
                   invalid_value, [&] {
                       const auto* first = static_cast<const char*>(from);
                       to.bytes.assign(first, first + row_bytes * rows * layers);
                       return success;
                   });
}

Code create_texture(void** texture, const void* data, std::size_t bytes, bool wraps) {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(data) % 256 == 0;
    return checked(bytes == 0 || (is_device_range(data, bytes) && is_aligned), invalid_value, [&] {
        simt::Texture made{data, static_cast<int>(bytes / 4), 1, 1, false, wraps};
        if (const auto* array = static_cast<const Array*>(data); bytes == 0) {
            made = {array->bytes.data(),
                    static_cast<int>(array->width),
                    static_cast<int>(array->height),
                    static_cast<int>(array->depth),
                    true,
                    wraps};
        }
        *texture = &state.textures.emplace_back(made);
        return success;
    });
}

Code create_event(void** event, unsigned flags) {
    return checked(flags == 0, invalid_value, [&] {
        auto made = std::make_unique<Event>();
        *event = made.get();
        state.events[*event] = std::move(made);
        return success;
    });
}

Code destroy_event(void* event) {
    return checked(state.events.erase(event) == 1, invalid_handle, [] { return success; });
}

Code record_event(void* event, const void* stream) {
    return checked(state.events.contains(event) && stream == nullptr, invalid_handle, [&] {
        Event& target = *state.events[event] = {.recorded = true};
        state.queued.emplace_back([&target] { target.reached = std::chrono::steady_clock::now(); });
        return success;
    });
}

Code query_event(void* event) {
    return checked(state.events.contains(event), invalid_handle, [&] {
        return state.events[event]->recorded && !state.events[event]->reached ? not_ready : success;
    });
}

Code wait_for_event(void* event) {
    return checked(state.events.contains(event), invalid_handle, drain);
}

Code elapsed_ms(float* time, void* start, void* stop) {
    const auto recorded = [](void* event) {
        return state.events.contains(event) && state.events[event]->recorded;
    };
    return checked(recorded(start) && recorded(stop), invalid_handle, [&] {
        const auto &from = state.events[start]->reached, &to = state.events[stop]->reached;
        if (!from || !to) {
            return not_ready;
        }
        *time = std::chrono::duration<float, std::milli>(*to - *from).count();
        return success;
    });
}

const char* text_of(int code) {
    return code == launch_failed ? "unspecified launch failure" : "refused by the double";
}

} // namespace fake
