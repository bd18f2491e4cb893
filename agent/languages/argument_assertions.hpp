// Code that does not compile if an argument does not fit its parameter. It finds what only a
// compiler can: types behind typedefs, macros and templates. It goes after the user's source.
#pragma once

#include "tuner/package/signature_check.hpp"

namespace crosstune::languages {

/// For C++, CUDA and HIP. A unit needs `signature_templates` once before them.
std::string cpp_assertions(const std::string& function,
                           const std::vector<package::Passed>& arguments, bool on_device);
std::string_view signature_templates();

/// For C and OpenCL, which cannot take a function's type apart: the types are named as the
/// function's one definition names them.
std::string c_assertions(const package::Package& package, const std::vector<std::string>& sources,
                         const std::string& function, const std::vector<package::Passed>& arguments,
                         bool on_device);

} // namespace crosstune::languages
