// The programs and libraries that the process has loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

/// Before a function that stands in for a runtime's own.
#define CROSSTUNE_STAND_IN extern "C" __attribute__((visibility("default")))
/// Within one, declares `real`.
#define CROSSTUNE_REAL(name) static constinit RuntimeFunction<decltype(name)> real(#name)
#define CROSSTUNE_CALLER __builtin_return_address(0)

namespace crosstune::preload {

struct Module {
    /// Empty for the program itself.
    const char* name = nullptr;
    /// What is added to the addresses in its file.
    std::uintptr_t bias = 0;
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    std::size_t thread_local_bytes = 0;

    [[nodiscard]] bool holds(std::uintptr_t address) const {
        return begin <= address && address < end;
    }
    [[nodiscard]] std::string path() const;
};

/// Its name is null if there is none.
Module module_of(const void* address);

struct FoundFunction {
    void* address = nullptr;
    /// If not, it holds only for callers in `callers`.
    bool is_global = false;
    Module callers;
};

/// What `caller` would have called if this library were not loaded. A runtime that came with a
/// dlopen, as Python's extensions do, is visible only from the modules that need it.
FoundFunction find_function(const char* name, const void* caller);

/// The same through a small cache of this thread's. `name` is told from others by its address.
const FoundFunction& cached_function(const char* name, const void* caller);

/// A function of one of the application's runtimes.
template <class Signature>
class RuntimeFunction {
public:
    explicit constexpr RuntimeFunction(const char* name) : name_(name) {}

    /// Null if no runtime has it.
    Signature* from(const void* caller) {
        void* address = global_.load(std::memory_order_relaxed);
        return reinterpret_cast<Signature*>(address != nullptr ? address : search(caller));
    }

private:
    [[gnu::noinline]] void* search(const void* caller) {
        const FoundFunction& latest = cached_function(name_, caller);
        if (latest.is_global) {
            global_.store(latest.address, std::memory_order_relaxed);
        }
        return latest.address;
    }

    const char* name_;
    std::atomic<void*> global_{nullptr};
};

} // namespace crosstune::preload
