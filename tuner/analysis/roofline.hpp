#pragma once

#include "schema/reports/efficiency.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::analysis {

/// The shortest time that the roofs allow for a kernel's declared `work`, or nothing if it declares
/// none that they bound. Flops count at the precision of most of its floating-point elements.
std::optional<double> roofline_time_ns(const Kernel& kernel, const Problem& problem,
                                       const Roofs& roofs);

/// The same for work given by its roof: bytes for `bandwidth`, and operations for the others.
std::optional<double> roofline_time_ns(const std::map<std::string, double>& work,
                                       const Roofs& roofs);

/// `bytes=2e8,fp32=1.4e11`, for one call. Throws InputError.
std::map<std::string, double> parse_work(const std::string& text);

/// `DEVICE:bandwidth=200,fp64=900`, in GB/s and GFLOP/s. Throws InputError.
std::pair<std::string, Roofs> parse_peak(const std::string& text);

} // namespace crosstune::analysis
