#include "agent/backends/cuda_hip/gpu.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::backends {
namespace {

/// The toolkit's own header comes first, since its other headers must agree with the types. Both
/// vendors make `int64_t` a `long long`.
constexpr const char* integer_types = R"(#pragma once
#if !defined(__HIP__) && !defined(SIMT) && __has_include(<cuda/std/cstdint>)
#include <cuda/std/cstdint>
#else
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef int64_t intptr_t; typedef uint64_t uintptr_t; typedef int64_t intmax_t; typedef uint64_t uintmax_t;
#endif
)";

constexpr const char* null_and_offsets = R"(#pragma once
#ifndef NULL
#define NULL 0L
#endif
#ifdef __HIP__
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#define offsetof(type, member) __builtin_offsetof(type, member)
#elif !defined(offsetof)
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#endif
)";

/// NVRTC has it built in.
constexpr const char* assertion = R"(
#if defined(__HIP__) && !defined(assert)
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif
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

Files standard_headers(Backend backend) {
    // NVRTC has no built-in for these two that a constant may use.
    const char* const not_finite = backend == Backend::hip
                                       ? "INFINITY=__builtin_inff() NAN=__builtin_nanf(\"\")"
                                       : "INFINITY=(1.0f/0.0f) NAN=(0.0f/0.0f)";
    const std::string stddef = "#include <stddef.h>\n";
    return {
        {"stdint.h",
         integer_types +
             constants("INT8_MAX=127 INT8_MIN=(-128) UINT8_MAX=255 INT16_MAX=32767 "
                       "INT16_MIN=(-32768) UINT16_MAX=65535 INT32_MAX=2147483647 "
                       "INT32_MIN=(-INT32_MAX-1) UINT32_MAX=4294967295U "
                       "INT64_MAX=9223372036854775807LL INT64_MIN=(-INT64_MAX-1) "
                       "UINT64_MAX=18446744073709551615ULL SIZE_MAX=18446744073709551615UL")},
        {"cstdint", in_std("stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t "
                                       "uint64_t intptr_t uintptr_t")},
        {"math.h", constants(not_finite) +
                       constants("M_PI=3.14159265358979323846 M_PI_2=(M_PI/2) M_PI_4=(M_PI/4) "
                                 "M_E=2.7182818284590452354 M_SQRT2=1.41421356237309504880 "
                                 "M_LN2=0.69314718055994530942 HUGE_VAL=(double(INFINITY))")},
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
         "#if !defined(__HIP__) && !defined(SIMT) && __has_include(<cuda/std/climits>)\n"
         "#include <cuda/std/climits>\n#endif\n" +
             constants("CHAR_BIT=8 INT_MAX=2147483647 INT_MIN=(-INT_MAX-1) UINT_MAX=4294967295U "
                       "LONG_MAX=9223372036854775807L LONG_MIN=(-LONG_MAX-1) "
                       "ULONG_MAX=18446744073709551615UL")},
        {"climits", "#include <limits.h>\n"},
        {"stddef.h", null_and_offsets},
        {"cstddef", in_std("stddef.h", "size_t ptrdiff_t")},
        {"assert.h", assertion},
        {"cassert", assertion},
        {"stdio.h", stddef},
        {"cstdio", stddef},
        {"stdlib.h", stddef},
        {"cstdlib", stddef}};
}

} // namespace

Files stand_in_headers(Backend backend) {
    Files files;
    for (auto& [name, text] : standard_headers(backend)) {
        files["standard/" + name] = std::move(text);
    }
    for (const char* name : {"cuda.h", "cuda_runtime.h", "device_launch_parameters.h"}) {
        files[std::string("last/") + name] = "\n";
    }
    if (backend == Backend::cuda) {
        files["last/hip/hip_runtime.h"] = "\n";
        files["last/hip/hip_fp16.h"] = "#include <cuda_fp16.h>\n";
    } else {
        // hipRTC has these built in, and hipcc finds ROCm's own.
        files["standard/hip/hip_runtime.h"] = "#include <stddef.h>\n#include <assert.h>\n";
        files["standard/hip/hip_fp16.h"] = "\n";
        files["last/cuda_runtime.h"] = "#include <hip/hip_runtime.h>\n";
        files["last/cuda_fp16.h"] = "#include <hip/hip_fp16.h>\n";
    }
    return files;
}

} // namespace crosstune::backends
