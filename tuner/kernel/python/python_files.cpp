#include "tuner/kernel/python/python_files.hpp"

namespace crosstune::inline kernel {
namespace {

/// `own` is the file that the manifest names for the function, if it names one.
std::vector<std::string> python_files_of(const std::string& function, const std::string& own,
                                         const Kernel& kernel) {
    if (function.empty() || !(own.empty() ? is_python(kernel) : is_python_file(own))) {
        return {};
    }
    std::vector<std::string> files = python_files_of_entry(kernel);
    if (!own.empty()) {
        files.insert(files.begin(), own);
    }
    return files;
}

} // namespace

std::vector<std::string> python_files_of_entry(const Kernel& kernel) {
    return is_python(kernel) ? kernel.sources : std::vector<std::string>{};
}

std::vector<std::string> python_files_of_init(const Kernel& kernel) {
    return python_files_of(kernel.init, kernel.reference_source, kernel);
}

std::vector<std::string> python_files_of_reference(const Kernel& kernel) {
    return python_files_of(kernel.reference, kernel.reference_source, kernel);
}

std::vector<std::string> python_files_of_check(const Kernel& kernel) {
    return python_files_of(kernel.check, kernel.check_source, kernel);
}

bool has_python_code(const Kernel& kernel) {
    return is_python(kernel) || is_python_file(kernel.reference_source) ||
           is_python_file(kernel.check_source);
}

} // namespace crosstune::inline kernel
