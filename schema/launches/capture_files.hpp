// What the capturing library leaves in a folder, one file for each fact:
//
//   language, entry, source, header-NAME, options (one on each line), global, local, shared,
//   and for argument K one of K.value, K.local (its size), or K.before and K.after.
//
// `seen` lists the kernels that were launched instead, and `fault` says why one cannot be captured.
// `done` is written last.
#pragma once

namespace crosstune::inline schema {

/// The folder, and the name of the kernel.
inline constexpr const char* capture_folder_variable = "CROSSTUNE_CAPTURE";
inline constexpr const char* capture_kernel_variable = "CROSSTUNE_CAPTURE_KERNEL";

} // namespace crosstune::inline schema
