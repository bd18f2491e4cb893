// The files that an application's profile and trace go to.
#pragma once

#include <cstdio>
#include <functional>
#include <string>

namespace crosstune::profiler {

enum class OutputKind : unsigned char { profile, trace };

/// Leaves the file readable by its owner alone. It replaces only an empty file, or an earlier one
/// of the same kind. Where it cannot write, it says why and returns false.
bool write_output(const std::string& path, OutputKind kind,
                  const std::function<void(std::FILE*)>& write);

} // namespace crosstune::profiler
