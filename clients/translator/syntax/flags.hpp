// From a compiler's options to those that libclang reads a file with.
#pragma once

#include <string>
#include <vector>

namespace crosstune::translator {

/// By `-x`, else by the extension.
bool is_cpp_source(const std::string& name, const std::vector<std::string>& flags);

/// Keeps only what changes the meaning of the text, since the options may be another compiler's.
std::vector<std::string> parser_flags(const std::vector<std::string>& flags, bool is_cpp);

/// libclang comes with neither omp.h nor openacc.h.
void add_gcc_headers(std::vector<std::string>& arguments);

} // namespace crosstune::translator
