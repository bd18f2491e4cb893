#include "system/shared_library.hpp"

#include "system/errors.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

namespace crosstune::inline system {
namespace {

namespace fs = std::filesystem;

fs::path root_named_by(std::initializer_list<const char*> variables, const char* usual) {
    for (const char* variable : variables) {
        if (const char* root = std::getenv(variable); root != nullptr && *root != '\0') {
            return root;
        }
    }
    return usual;
}

} // namespace

SharedLibrary::SharedLibrary(const std::vector<std::string>& names,
                             const std::vector<fs::path>& folders) {
    std::vector<fs::path> places{""};
    places.insert(places.end(), folders.begin(), folders.end());
    std::string reason;
    for (const fs::path& folder : places) {
        for (const std::string& name : names) {
            handle_ = ::dlopen((folder / name).c_str(), RTLD_NOW | RTLD_LOCAL);
            if (handle_ != nullptr) {
                return;
            }
            // A library that is there and broken says more than one that is absent.
            const std::string error = ::dlerror();
            const bool absent = error.starts_with((folder / name).string() + ": cannot open");
            reason = reason.empty() && !absent ? error : reason;
        }
    }
    throw Error(reason.empty() ? names.front() + " was not found" : reason);
}

std::optional<SharedLibrary> SharedLibrary::loaded(const std::vector<std::string>& names) {
    SharedLibrary library;
    for (const std::string& name : names) {
        library.handle_ = ::dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD);
        if (library.handle_ != nullptr) {
            return library;
        }
    }
    return std::nullopt;
}

SharedLibrary::Symbol SharedLibrary::find(const std::string& name) const {
    return {::dlsym(handle_, name.c_str())};
}

SharedLibrary::Symbol SharedLibrary::operator[](const std::string& name) const {
    const Symbol symbol = find(name);
    if (symbol.address == nullptr) {
        throw Error(fmt::format("{} has no function {}", path().string(), name));
    }
    return symbol;
}

fs::path SharedLibrary::path() const {
    link_map* map = nullptr;
    return ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

fs::path cuda_folder() {
    return root_named_by({"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}, "/usr/local/cuda") / "lib64";
}

fs::path rocm_folder() { return root_named_by({"ROCM_PATH"}, "/opt/rocm") / "lib"; }

} // namespace crosstune::inline system
