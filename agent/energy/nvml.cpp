#include "agent/energy/meter.hpp"
#include "schema/errors.hpp"

#include <dlfcn.h>

namespace crosstune {
namespace {

class Nvml : public EnergyMeter {
public:
    Nvml(const std::string& library, const std::string& uuid)
        : library_(::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), ::dlclose) {
        if (!library_) {
            throw Error(library + ", which comes with NVIDIA's driver, cannot be loaded");
        }
        const auto shut_down = function<int()>("nvmlShutdown");
        call("nvmlInit_v2");
        session_ = {nullptr, [shut_down](void*) { shut_down(); }};
        call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device_);
        // Cards before Volta have no such counter.
        static_cast<void>(read());
    }

    double joules() override { return read(); }

private:
    [[nodiscard]] double read() const {
        unsigned long long millijoules = 0;
        call("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules);
        return static_cast<double>(millijoules) / 1e3;
    }

    template <class Signature>
    Signature* function(const char* name) const {
        void* found = ::dlsym(library_.get(), name);
        if (found == nullptr) {
            throw Error(std::string("this driver's NVML has no ") + name);
        }
        return reinterpret_cast<Signature*>(found);
    }

    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        if (const int code = function<int(Arguments...)>(name)(arguments...); code != 0) {
            throw Error(std::string(name) + ": " +
                        function<const char*(int)>("nvmlErrorString")(code));
        }
    }

    std::unique_ptr<void, int (*)(void*)> library_;
    std::shared_ptr<void> session_;
    void* device_ = nullptr;
};

} // namespace

std::unique_ptr<EnergyMeter> open_nvml(const std::string& library, const std::string& uuid) {
    return std::make_unique<Nvml>(library, uuid);
}

} // namespace crosstune
