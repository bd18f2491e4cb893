// What the languages that a back end's own compiler builds have in common.
#pragma once

#include "agent/languages/spelling.hpp"
#include "tuner/package/signature_check.hpp"

namespace crosstune::languages {

/// `standard` is the language's, for a kernel whose flags name none; it may be empty.
std::vector<std::string> device_flags(const Variant& variant,
                                      const std::vector<std::string>& sources,
                                      const std::string& standard);

/// A device kernel's text, before its language has made a recipe of it.
struct DeviceSource {
    /// Only those that could matter, so that settings that change only the launch share one
    /// compile.
    Macros macros;
    /// All of its files.
    std::string code;
    /// Each function that is launched, with what it is passed.
    std::vector<std::pair<std::string, std::vector<package::Passed>>> calls;
};
DeviceSource device_source(const Variant& variant, const Program& program);

backends::Recipe device_recipe(const Variant& variant, const Program& program,
                               const DeviceSource& source, const std::string& standard);

/// Drops each `#pragma unroll` whose `loop_unroll_factor*` is 0, which leaves the loop to the
/// compiler.
std::string without_zero_unrolling(const std::string& code, const Macros& macros);

} // namespace crosstune::languages
