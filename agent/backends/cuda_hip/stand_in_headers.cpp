#include "agent/backends/cuda_hip/gpu.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::backends {
namespace {

constexpr const char* integers = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
#ifdef __HIP__
typedef long long int64_t; typedef unsigned long long uint64_t;
#else
typedef long int64_t; typedef unsigned long uint64_t;
#endif
)";

/// From `NAME=VALUE`, with spaces between. What the compiler has already is left alone.
std::string constants(std::string_view list) {
    std::string text;
    for (const std::string& item : split(list, ' ')) {
        const std::vector<std::string> parts = split(item, '=');
        text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", parts[0], parts[1]);
    }
    return text;
}

std::string in_std(const char* header, std::string_view names) {
    std::string text = fmt::format("#include <{}>\nnamespace std {{\n", header);
    for (const std::string& name : split(names, ' ')) {
        text += fmt::format("using ::{};\n", name);
    }
    return text + "}\n";
}

} // namespace

Files stand_in_headers() {
    Files files{
        {"stdint.h", integers},
        {"cstdint",
         in_std("stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t")},
        {"math.h", constants("M_PI=3.14159265358979323846 M_PI_2=(M_PI/2) M_PI_4=(M_PI/4) "
                             "M_E=2.7182818284590452354 "
                             "M_SQRT2=1.41421356237309504880 M_LN2=0.69314718055994530942 "
                             "INFINITY=__int_as_float(0x7f800000) NAN=__int_as_float(0x7fc00000) "
                             "HUGE_VAL=(double(INFINITY))")},
        {"cmath",
         in_std("math.h",
                "abs acos asin atan atan2 cbrt ceil copysign cos cosh erf exp exp2 fabs floor fma "
                "fmax fmin fmod hypot "
                "isfinite isinf isnan log log10 log2 pow round sin sinh sqrt tan tanh trunc")},
        {"float.h",
         constants("FLT_MAX=3.402823466e+38F FLT_MIN=1.175494351e-38F FLT_EPSILON=1.192092896e-07F "
                   "DBL_MAX=1.7976931348623157e+308 DBL_MIN=2.2250738585072014e-308 "
                   "DBL_EPSILON=2.2204460492503131e-16")},
        {"cfloat", "#include <float.h>\n"},
        {"limits.h",
         constants("CHAR_BIT=8 INT_MAX=2147483647 INT_MIN=(-INT_MAX-1) UINT_MAX=4294967295U "
                   "LONG_MAX=9223372036854775807L LONG_MIN=(-LONG_MAX-1) "
                   "ULONG_MAX=18446744073709551615UL")},
        {"climits", "#include <limits.h>\n"},
        {"cstddef", in_std("stddef.h", "size_t")}};
    for (const char* name :
         {"assert.h", "cassert", "cstdio", "cstdlib", "cuda.h", "cuda_runtime.h",
          "device_launch_parameters.h", "hip/hip_runtime.h", "stddef.h", "stdio.h", "stdlib.h"}) {
        files[name] = "\n";
    }
    return files;
}

} // namespace crosstune::backends
