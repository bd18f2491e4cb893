#include "agent/preload/loaded_code.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

namespace crosstune::preload {
namespace {

Module module_from(const dl_phdr_info& info) {
    Module module{.name = info.dlpi_name, .bias = info.dlpi_addr, .begin = UINTPTR_MAX};
    for (int i = 0; i < info.dlpi_phnum; ++i) {
        const auto& segment = info.dlpi_phdr[i];
        if (segment.p_type == PT_LOAD) {
            module.begin = std::min(module.begin, module.bias + segment.p_vaddr);
            module.end = std::max(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
        } else if (segment.p_type == PT_TLS) {
            module.thread_local_bytes = segment.p_memsz;
        }
    }
    return module;
}

std::vector<Module> all_modules() {
    std::vector<Module> modules;
    ::dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t, void* list) {
            static_cast<std::vector<Module>*>(list)->push_back(module_from(*info));
            return 0;
        },
        &modules);
    return modules;
}

/// The handle stays open, so that the function stays loaded.
void* function_visible_from(const Module& module, const char* name) {
    void* handle = module.name == nullptr || *module.name == '\0'
                       ? nullptr
                       : ::dlopen(module.name, RTLD_LAZY | RTLD_NOLOAD);
    void* address = handle == nullptr ? nullptr : ::dlsym(handle, name);
    const Module own = module_of(reinterpret_cast<const void*>(&module_of));
    if (address != nullptr && !own.holds(reinterpret_cast<std::uintptr_t>(address))) {
        return address;
    }
    if (handle != nullptr) {
        ::dlclose(handle);
    }
    return nullptr;
}

} // namespace

std::string Module::path() const {
    if (name == nullptr || *name != '\0') {
        return name == nullptr ? "" : name;
    }
    std::array<char, PATH_MAX> path{};
    return ::readlink("/proc/self/exe", path.data(), path.size() - 1) > 0 ? path.data() : "";
}

Module module_of(const void* address) {
    for (const Module& module : all_modules()) {
        if (module.holds(reinterpret_cast<std::uintptr_t>(address))) {
            return module;
        }
    }
    return {};
}

FoundFunction find_function(const char* name, const void* caller) {
    FoundFunction found{.address = ::dlsym(RTLD_NEXT, name), .callers = module_of(caller)};
    found.is_global = found.address != nullptr;
    if (!found.is_global) {
        found.address = function_visible_from(found.callers, name);
    }
    // After a tail call, the return address is not in the module that made the call.
    for (const Module& module : found.address == nullptr ? all_modules() : std::vector<Module>{}) {
        found.address =
            found.address != nullptr ? found.address : function_visible_from(module, name);
    }
    ::dlerror(); // The application must not find our failures there.
    return found;
}

const FoundFunction& cached_function(const char* name, const void* caller) {
    static thread_local std::array<std::pair<const char*, FoundFunction>, 12> cache;
    static thread_local std::size_t oldest = 0;
    for (const auto& [known, found] : cache) {
        if (known == name && found.callers.holds(reinterpret_cast<std::uintptr_t>(caller))) {
            return found;
        }
    }
    return (cache[oldest++ % cache.size()] = {name, find_function(name, caller)}).second;
}

} // namespace crosstune::preload
