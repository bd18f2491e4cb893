// Vendors' libraries are loaded at run time, so that one binary starts where they are missing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace crosstune::inline system {

/// It is never unloaded: drivers and compilers leave threads and exit handlers behind.
class SharedLibrary {
public:
    /// Loads the first of `names` that the loader finds, or that one of `folders` holds.
    /// Throws Error, with the loader's reason.
    explicit SharedLibrary(const std::vector<std::string>& names,
                           const std::vector<std::filesystem::path>& folders = {});

    /// The first of `names` that this process has already loaded.
    static std::optional<SharedLibrary> loaded(const std::vector<std::string>& names);

    /// A function's address, which becomes whatever pointer it is assigned to.
    struct Symbol {
        void* address;

        template <class Function>
        operator Function*() const { // NOLINT(*-explicit-*)
            return reinterpret_cast<Function*>(address);
        }
    };

    /// Throws Error if the library lacks it.
    [[nodiscard]] Symbol operator[](const std::string& name) const;
    /// Null if the library lacks it.
    [[nodiscard]] Symbol find(const std::string& name) const;

    [[nodiscard]] std::filesystem::path path() const;

private:
    SharedLibrary() = default;

    void* handle_ = nullptr;
};

/// The library folder of the CUDA Toolkit or of ROCm, going by their usual variables.
std::filesystem::path cuda_folder();
std::filesystem::path rocm_folder();

} // namespace crosstune::inline system
