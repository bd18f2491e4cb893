#include "agent/worker/session.hpp"

#include "agent/worker/cache_flush.hpp"
#include "tuner/kernel/portable_settings.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cfenv>
#include <cstring>

namespace crosstune {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

/// Clocks ramp up, and pages and threads settle, before a worker's first sample.
constexpr auto device_warm_up = 250ms;
/// Shorter calls are repeated within a sample, so that the clock's own cost does not show.
constexpr auto shortest_sample = 200us;
constexpr int max_calls_per_sample = 2000;
/// A longer call gains nothing from caches that the one before it left warm.
constexpr auto warm_up_below = 100ms;

/// Tells the agent that user code is running.
class Watched {
public:
    explicit Watched(CallWatch& watch) : watch_(watch) {
        watch_.started_ns = std::chrono::nanoseconds(Steady::now().time_since_epoch()).count();
    }
    Watched(const Watched&) = delete;
    Watched& operator=(const Watched&) = delete;
    ~Watched() { watch_.started_ns = 0; }

private:
    CallWatch& watch_;
};

/// Threads take these modes from the one that starts them.
void reset_floating_point([[maybe_unused]] bool flush_denormals) {
    std::fesetenv(FE_DFL_ENV);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | (flush_denormals ? 0x8040U : 0));
#elif defined(__aarch64__)
    asm volatile("msr fpcr, %0" ::"r"(flush_denormals ? 1UL << 24 : 0UL));
#endif
}

/// Puts back what `schedule(runtime)` meant before any variant ran.
void reset_schedule(void* library) {
    static std::optional<std::pair<int, int>> initial;
    void* get = ::dlsym(library, "omp_get_schedule");
    void* set = ::dlsym(library, "omp_set_schedule");
    if (get == nullptr || set == nullptr) {
        return;
    }
    if (!initial) {
        auto& [kind, chunk] = initial.emplace();
        reinterpret_cast<void (*)(int*, int*)>(get)(&kind, &chunk);
    }
    reinterpret_cast<void (*)(int, int)>(set)(initial->first, initial->second);
}

std::uint64_t pack_scalar(ElementType type, const Value& value) {
    std::uint64_t bits = 0;
    with_element_type(type, [&]<class T>(T scalar) {
        if constexpr (std::is_floating_point_v<T>) {
            scalar = static_cast<T>(std::get<double>(value));
        } else {
            scalar = static_cast<T>(std::get<std::int64_t>(value));
        }
        std::memcpy(&bits, &scalar, sizeof(T));
    });
    return bits;
}

} // namespace

Session::Session(const Order& opening, CallWatch& watch)
    : opening_(opening), watch_(watch),
      kernel_(parse_kernel(read_file(opening.manifest), "kernel.json")),
      instance_(instantiate(kernel_, opening.problem)), data_(kernel_, instance_, worker_data_fd) {
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        const Argument& argument = kernel_.arguments[i];
        scalars_.push_back(
            argument.value ? pack_scalar(argument.type, instance_.arguments[i].scalar) : 0);
    }
}

Session::Function Session::load(const std::string& library, const char* symbol) {
    const Watched watched(watch_);
    // Never closed: OpenMP runtimes do not survive being unloaded.
    void* handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* function = handle == nullptr ? nullptr : ::dlsym(handle, symbol);
    if (function == nullptr) {
        throw Error(std::string("cannot load the compiled kernel: ") + ::dlerror());
    }
    // What an earlier variant changed must not carry over to this one.
    reset_floating_point(opening_.flush_denormals);
    reset_schedule(handle);
    if (void* set_threads = ::dlsym(handle, "omp_set_num_threads")) {
        reinterpret_cast<void (*)(int)>(set_threads)(static_cast<int>(opening_.cores.size()));
    }
    return reinterpret_cast<Function>(function);
}

std::shared_ptr<Array> Session::array_for(std::size_t position, const std::string& layout) {
    const Argument& argument = kernel_.arguments[position];
    const Shape& shape = instance_.arguments[position].shape;
    const std::pair key{
        position, place(parse_layout(layout, shape.size()), shape, element_bytes(argument.type))};
    if (const auto found = arrays_.find(key); found != arrays_.end()) {
        return found->second;
    }
    // Other layouts are kept for interleaving, while there is room.
    double bytes = instance_.memory_bytes;
    for (const auto& [other, array] : arrays_) {
        bytes += static_cast<double>(array->bytes());
    }
    if (bytes > 0.5 * static_cast<double>(opening_.memory_bytes)) {
        std::erase_if(arrays_, [&](const auto& entry) { return entry.first.first == position; });
    }
    auto array = std::make_shared<Array>(argument, position, shape, key.second, opening_.cores);
    if (is_input(argument.role)) {
        array->load(data_.input(position));
    }
    if (argument.role == Role::in && !preparing_) {
        array->make_read_only();
    }
    return arrays_[key] = array;
}

Session::Call Session::bind(Function function, const Settings* settings) {
    const bool portable = kernel_.language == Language::portable && settings != nullptr;
    Call call{.function = function, .launch = portable ? launch_of(*settings) : launch_settings{}};
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        const Argument& argument = kernel_.arguments[i];
        const auto array = argument.value
                               ? nullptr
                               : array_for(i, portable ? layout_of(argument, *settings) : "row");
        call.arrays.push_back(array);
        call.arguments.push_back(array ? static_cast<void*>(array->handle()) : &scalars_[i]);
    }
    return call;
}

Session::Nanoseconds Session::invoke(Call& call, int times) {
    const Watched watched(watch_);
    const auto start = Steady::now();
    for (int i = 0; i < times; ++i) {
        call.function(call.arguments.data(), &call.launch);
    }
    return std::max<Nanoseconds>(Steady::now() - start, 1ns);
}

Reply Session::invoke_checked(Call& call) {
    for (std::size_t i = 0; i < call.arrays.size(); ++i) {
        if (kernel_.arguments[i].role == Role::inout) {
            call.arrays[i]->load(data_.input(i));
        } else if (kernel_.arguments[i].role != Role::in) {
            call.arrays[i]->poison();
        }
    }
    Reply reply{.samples_ns = {invoke(call).count()}};
    for (const auto& array : call.arrays) {
        if (const auto fault = array ? array->check_guards() : std::nullopt) {
            return {.status = Status::wrong_result, .message = *fault, .memory_damaged = true};
        }
    }
    return reply;
}

void Session::run_init(const std::string& support) {
    preparing_ = true;
    Call call = bind(load(support, "crosstune_init"), nullptr);
    if (const Reply reply = invoke_checked(call); reply.status != Status::ok) {
        throw Error(kernel_.init + " " + reply.message);
    }
    for (std::size_t i = 0; i < call.arrays.size(); ++i) {
        if (call.arrays[i] && is_input(kernel_.arguments[i].role)) {
            call.arrays[i]->store(data_.input(i));
        }
    }
    arrays_.clear();
    preparing_ = false;
}

Reply Session::prepare(const Order& order) {
    data_.fill(std::filesystem::path(opening_.manifest).parent_path(), opening_.cores);
    if (!kernel_.init.empty()) {
        run_init(order.support);
    }
    if (kernel_.answer == Answer::files) {
        return {};
    }
    Call call = kernel_.answer == Answer::reference
                    ? bind(load(order.support, "crosstune_reference"), nullptr)
                    : bind(load(order.library, "crosstune_entry"), &order.settings);
    Reply reply = invoke_checked(call);
    for (std::size_t i = 0; i < call.arrays.size() && reply.status == Status::ok; ++i) {
        const Argument& array = kernel_.arguments[i];
        if (array.role == Role::out && !call.arrays[i]->was_written()) {
            reply = {.status = Status::wrong_result,
                     .message = "wrote nothing to the output " + array.name};
        } else if (is_output(array.role)) {
            call.arrays[i]->store(data_.expected(i));
        }
    }
    return reply;
}

Reply Session::verify(const Order& order) {
    last_sampled_.reset();
    Call call = bind(load(order.library, "crosstune_entry"), &order.settings);
    Reply reply = invoke_checked(call);
    if (reply.status != Status::ok) {
        return reply;
    }
    last_call_[order.settings] = Nanoseconds(reply.samples_ns.front());
    for (std::size_t i = 0; i < call.arrays.size(); ++i) {
        if (is_output(kernel_.arguments[i].role)) {
            if (const auto fault = call.arrays[i]->compare(data_.expected(i))) {
                return {.status = Status::wrong_result, .message = *fault};
            }
        }
    }
    return {};
}

double Session::time_one_sample(Call& call, Nanoseconds one_call) {
    const int calls =
        static_cast<int>(std::clamp<double>(shortest_sample / one_call, 1, max_calls_per_sample));
    const bool flushed = kernel_.cache == CacheState::flushed;
    if (!flushed && std::ranges::count(kernel_.arguments, Role::inout, &Argument::role) == 0) {
        return invoke(call, calls).count() / calls;
    }
    Nanoseconds total{};
    for (int done = 0; done < calls; ++done) {
        for (std::size_t i = 0; i < call.arrays.size(); ++i) {
            if (kernel_.arguments[i].role == Role::inout) {
                call.arrays[i]->restore(data_.input(i));
            }
            if (flushed && call.arrays[i]) {
                flush_from_caches(call.arrays[i]->handle()->data, call.arrays[i]->bytes());
            }
        }
        total += invoke(call);
    }
    return total.count() / calls;
}

Reply Session::sample(const Order& order) {
    Call call = bind(load(order.library, "crosstune_entry"), &order.settings);
    Nanoseconds& one_call = last_call_.try_emplace(order.settings, shortest_sample).first->second;
    const auto start = Steady::now();
    const bool still_warm = last_sampled_ == order.settings && start - last_sampled_at_ < 2ms;
    if (!device_warm_ || (!still_warm && one_call < warm_up_below)) {
        do {
            one_call = Nanoseconds(time_one_sample(call, one_call));
        } while (!device_warm_ && Steady::now() - start < device_warm_up);
        device_warm_ = true;
    }
    Reply reply;
    for (int i = 0; i < order.count; ++i) {
        one_call = Nanoseconds(reply.samples_ns.emplace_back(time_one_sample(call, one_call)));
    }
    last_sampled_ = order.settings;
    last_sampled_at_ = Steady::now();
    return reply;
}

} // namespace crosstune
