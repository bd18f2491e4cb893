#include "tuner/kernel/language.hpp"

#include <filesystem>

namespace crosstune::inline kernel {

bool runs_on(Language language, Backend backend) {
    switch (traits_of(language).entry) {
    case EntryKind::queue_function: return traits_of(backend).queue != PortableQueue::none;
    case EntryKind::function:
    case EntryKind::device_kernel: return traits_of(backend).dialect == traits_of(language).dialect;
    case EntryKind::python_function: return backend == host_backend || runs_cuda(backend);
    case EntryKind::none: break;
    }
    return backend != Backend::unknown;
}

SourceKind host_source_kind(const std::string& source, Language language) {
    const std::string ending = std::filesystem::path(source).extension();
    if (lower_case(ending).starts_with(".f")) {
        return SourceKind::fortran;
    }
    const bool is_c = traits_of(language).source == SourceKind::c && ending != ".cpp";
    return is_c || ending == ".c" ? SourceKind::c : SourceKind::cpp;
}

std::vector<std::string> names_of_values(Language /*tag*/) { return names_of(language_table); }

} // namespace crosstune::inline kernel
