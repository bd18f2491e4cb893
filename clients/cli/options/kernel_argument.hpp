// What a KERNEL argument stands for: a folder, a file or a name.
#pragma once

#include "schema/protocol/transport.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::cli {

/// The kernel in this folder or file, as it is submitted. Nothing if the argument is a name.
/// Throws InputError.
std::optional<package::Package> local_package(const std::string& kernel);

/// The same, or else the kernel of the suite. Throws InputError if it is neither.
package::Package local_or_suite_package(const std::string& kernel);

/// The other implementations that such a kernel lists.
std::vector<package::Package> other_implementations(const std::string& kernel);

/// A name is kept, and a folder or file becomes NAME@HASH of what it holds now.
std::string kernel_reference(const std::string& kernel);

struct KernelQuery {
    /// `kernel`, and for a folder whose kernel.json the server may not have, `manifest`.
    Query query;
    /// Set if the argument is a name, and a folder here holds that kernel with edits since.
    std::string remark;
};

/// What asks the server about this argument.
KernelQuery kernel_query(const std::string& kernel, Transport& server, const std::stop_token& stop);

} // namespace crosstune::cli
