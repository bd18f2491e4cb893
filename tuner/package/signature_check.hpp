// Whether the arguments of kernel.json fit the functions that they are passed to.
#pragma once

#include "tuner/kernel/device_program.hpp"
#include "tuner/package/package.hpp"
#include "tuner/package/signature.hpp"

namespace crosstune::package {

/// One for each of the kernel's arguments, fields included.
std::vector<Passed> each_argument(const Kernel& kernel, const Problem& problem,
                                  const Settings& settings);
/// To a function that runs on the host, which takes every argument and has no textures.
std::vector<Passed> passed_to_host(const Kernel& kernel, const std::vector<Passed>& each);
std::vector<Passed> passed_in(const Launch& launch, const std::vector<Passed>& each);

/// Those in `sources`, or if they have none, in all the kernel's files. `function` may have a
/// namespace and template arguments.
std::vector<Signature> signatures_of(const Package& package,
                                     const std::vector<std::string>& sources,
                                     const std::string& function);

/// Names the first argument that does not fit, or nothing.
std::optional<std::string> misfit(const std::string& function, const Signature& signature,
                                  const std::vector<Passed>& arguments, bool on_device);

/// Throws InputError for what the sources' text shows not to fit, and returns warnings. Types
/// behind typedefs, macros and templates are left to the compiler.
std::vector<std::string> check_signatures(const Package& package, const Problem& problem,
                                          const Settings& settings);

} // namespace crosstune::package
