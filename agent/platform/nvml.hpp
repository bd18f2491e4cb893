#pragma once

#include "system/errors.hpp"

#include <memory>
#include <string>

namespace crosstune::platform {

inline constexpr const char* nvml_library = "libnvidia-ml.so.1";

/// One card, through NVIDIA's management library.
class Nvml {
public:
    /// `library` is a path or a name. Throws Error.
    Nvml(const std::string& library, const std::string& uuid);

    /// Calls a function with the card and these arguments. Throws Error.
    template <class... Arguments>
    void ask(const char* name, Arguments... arguments) const {
        call(name, device_, arguments...);
    }

private:
    [[nodiscard]] void* symbol(const char* name) const;
    void check(const char* name, int code) const;

    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        check(name, reinterpret_cast<int (*)(Arguments...)>(symbol(name))(arguments...));
    }

    std::unique_ptr<void, int (*)(void*)> library_;
    std::shared_ptr<void> session_;
    void* device_ = nullptr;
};

} // namespace crosstune::platform
