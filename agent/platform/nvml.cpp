#include "agent/platform/nvml.hpp"

#include <dlfcn.h>

namespace crosstune::platform {

Nvml::Nvml(const std::string& library, const std::string& uuid)
    : library_(::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), ::dlclose) {
    if (!library_) {
        throw Error(library + ", which comes with NVIDIA's driver, cannot be loaded");
    }
    const auto shut_down = reinterpret_cast<int (*)()>(symbol("nvmlShutdown"));
    call("nvmlInit_v2");
    session_ = {nullptr, [shut_down](void*) { shut_down(); }};
    call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device_);
}

void* Nvml::symbol(const char* name) const {
    void* found = ::dlsym(library_.get(), name);
    if (found == nullptr) {
        throw Error(std::string("this driver's NVML has no ") + name);
    }
    return found;
}

void Nvml::check(const char* name, int code) const {
    if (code != 0) {
        throw Error(std::string(name) + ": " +
                    reinterpret_cast<const char* (*)(int)>(symbol("nvmlErrorString"))(code));
    }
}

} // namespace crosstune::platform
