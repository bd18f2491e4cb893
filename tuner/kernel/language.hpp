// The languages of kernel.json, and all that is known of each outside its folder in
// agent/languages.
#pragma once

#include "schema/backend.hpp"

namespace crosstune::inline kernel {

/// Those from `command` on have no recipe. A `region` is a part of an application, and only the
/// server writes its kernel.json.
enum class Language : std::uint8_t {
    portable,
    cpp,
    c,
    fortran,
    cuda,
    hip,
    opencl,
    command,
    python,
    application,
    region
};

/// What a kernel's `entry` is.
enum class EntryKind : std::uint8_t {
    /// It takes a queue of the portable library, and views of the arrays.
    queue_function,
    /// It takes pointers, and runs on the host or offloads from there.
    function,
    device_kernel,
    /// It takes arrays and settings, in an interpreter that the worker holds.
    python_function,
    /// A program with a build and a run line stands in its place.
    none,
};

/// What compiles a source file.
enum class SourceKind : std::uint8_t { cpp, c, fortran, device, none };

struct LanguageTraits {
    Language language;
    std::string_view name;
    EntryKind entry;
    /// Of the back ends that run it. With none, `entry` decides which do.
    Dialect dialect;
    /// Of a file whose name does not tell.
    SourceKind source;
    /// Where a sweep runs it unless `backends` names more. With none, wherever it can run.
    std::optional<Backend> usual_backend;
    /// Of the files in a folder that are its sources, in lower case and with spaces between.
    std::string_view endings;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wmissing-field-initializers"
// clang-format off
inline constexpr auto language_table = std::to_array<LanguageTraits>({
    {Language::portable, "portable", EntryKind::queue_function, Dialect::none,   SourceKind::cpp,     host_backend, ".cpp .cc .cxx"},
    {Language::cpp,      "cpp",      EntryKind::function,       Dialect::host,   SourceKind::cpp,     host_backend, ".cpp .cc .cxx .c"},
    {Language::c,        "c",        EntryKind::function,       Dialect::host,   SourceKind::c,       host_backend, ".c"},
    {Language::fortran,  "fortran",  EntryKind::function,       Dialect::host,   SourceKind::fortran, host_backend, ".f90 .f95 .f03 .f08 .f .for"},
    {Language::cuda,     "cuda",     EntryKind::device_kernel,  Dialect::cuda,   SourceKind::device,  {},           ".cu"},
    {Language::hip,      "hip",      EntryKind::device_kernel,  Dialect::cuda,   SourceKind::device,  Backend::hip, ".hip .cu .cpp"},
    {Language::opencl,   "opencl",   EntryKind::device_kernel,  Dialect::opencl, SourceKind::device,  {},           ".cl .opencl .ocl"},
    {Language::command,  "command",  EntryKind::none,           Dialect::none,   SourceKind::none,    host_backend, ""},
    {Language::python,   "python",   EntryKind::python_function, Dialect::none,  SourceKind::none,    host_backend, ".py"},
    {Language::application, "application", EntryKind::none,     Dialect::none,   SourceKind::none,    host_backend, ""},
    {Language::region,   "region",   EntryKind::none,           Dialect::none,   SourceKind::none,    host_backend, ""},
});
// clang-format on
#pragma GCC diagnostic pop
static_assert(has_row_for_each(language_table, &LanguageTraits::language, Language::region));

constexpr const LanguageTraits& traits_of(Language language) {
    return language_table.at(static_cast<std::size_t>(language));
}
constexpr bool is_device_language(Language language) {
    return traits_of(language).entry == EntryKind::device_kernel;
}

bool runs_on(Language language, Backend backend);

/// What compiles this source of a kernel for the host.
SourceKind host_source_kind(const std::string& source, Language language);

std::vector<std::string> names_of_values(Language tag);

} // namespace crosstune::inline kernel
