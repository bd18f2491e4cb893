// Which of a kernel's functions are in Python. Each list has the files in which to look for the
// function, and is empty if it is not.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::inline kernel {

inline bool is_python_file(std::string_view path) { return path.ends_with(".py"); }

std::vector<std::string> python_files_of_entry(const Kernel& kernel);
std::vector<std::string> python_files_of_init(const Kernel& kernel);
std::vector<std::string> python_files_of_reference(const Kernel& kernel);
std::vector<std::string> python_files_of_check(const Kernel& kernel);

/// Whether a worker needs the interpreter for it.
bool has_python_code(const Kernel& kernel);

} // namespace crosstune::inline kernel
