#include "agent/backends/cuda_hip/compilers/compilers.hpp"

#include <doctest/doctest.h>

using namespace crosstune;

TEST_CASE("a kernel's own architecture is kept only as a variety of the device's") {
    using Words = std::vector<std::string>;
    for (const Words& own :
         {Words{"-arch=sm_90a"}, Words{"-arch", "sm_90a"}, Words{"--gpu-architecture=compute_90a"},
          Words{"-gencode", "arch=compute_90a,code=sm_90a",
                "-gencode=arch=compute_80,code=sm_80"}}) {
        Words flags = own;
        flags.emplace_back("-DARCH=90a");
        CHECK(backends::for_architecture(flags, "sm_90").architecture == "sm_90a");
        for (const char* other : {"sm_80", "gfx90a"}) {
            CHECK(backends::for_architecture(flags, other).architecture == other);
            CHECK(backends::for_architecture(flags, other).flags == Words{"-DARCH=90a"});
        }
    }
}
