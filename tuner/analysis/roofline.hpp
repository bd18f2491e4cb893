#pragma once

#include "schema/reports/efficiency.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::analysis {

/// A device's bandwidth depends on how much of the traffic is written. Beside the highest, `Roofs`
/// has the bandwidth of each mix that was measured, under the name that this gives: `bandwidth_33`
/// for a third. A kernel is taken to read each input and write each output once, and to do both to
/// a scratch array.
std::string bandwidth_name_for(const Kernel& kernel, const Problem& problem);

std::map<std::int64_t, double> bandwidths_by_percent_written(const Roofs& roofs);

/// Those that bound arithmetic, or else the others.
Roofs roofs_among(Roofs roofs, bool of_arithmetic);

/// The shortest time that the roofs allow for a kernel's declared `work`, or nothing if it declares
/// none that they bound. Flops count at the precision of most of its floating-point elements, and
/// bytes at the bandwidth of its mix, between the two nearest that were measured.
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
