#pragma once

#include "agent/platform/node_files.hpp"

namespace crosstune::build {

/// The headers that a source can reach through these flags, under any `#if`. It is for NVRTC,
/// hipRTC and OpenCL, which do not say what they read. Relative paths start at `folder`.
platform::Paths included_files(std::string_view source, const std::vector<std::string>& flags,
                               const std::filesystem::path& folder);

} // namespace crosstune::build
