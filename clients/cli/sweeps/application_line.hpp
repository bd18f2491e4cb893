#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::cli {

struct ApplicationLine {
    std::vector<std::string> program;
    /// Empty for the usual ones.
    std::string rtol;
    std::string atol;
};

/// The line as a kernel, to run as it would here: in this folder, with the variables of OpenMP and
/// Kokkos, and with the file that standard input is. Its integers become the problem's sizes.
/// Throws InputError.
package::Package application_package(const ApplicationLine& line);

} // namespace crosstune::cli
