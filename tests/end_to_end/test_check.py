"""`crosstune check`, with the real NVRTC and hipRTC and no device."""

from pathlib import Path

from device_cases import DIALECT, SCALE
from harness import BINARY, CASES, ProductTest

# scripts/setup.sh puts it there.
OLDEST_NVRTC = Path(BINARY).parents[1] / "nvrtc-12.0/lib"

HEADERS = """
#include <stdint.h>
#include <assert.h>
#include <stddef.h>
#include <cmath>
#include <cuda.h>
#ifndef __HIP__
#include <cooperative_groups.h>
static_assert(sizeof(CUtensorMap) == 128, "");
#endif
struct pair { int32_t first; int64_t second; };
constexpr float far = INFINITY;
static_assert(offsetof(pair, second) == 8 && INT32_MAX > 0 && sizeof(uintptr_t) == 8, "");
__global__ void scale(double* out, const double* in, int32_t n) {
    assert(in != NULL);
    out[n] = far;
}
"""
WGMMA = """__global__ void scale(double* out, const double* in, int n) {
    asm volatile("wgmma.fence.sync.aligned;");
}"""

HEAVY = """
__global__ void __launch_bounds__(1024, 2) scale(double* out, const double* in, int n) {
    __shared__ double staged[COUNT];
    double kept[64];
    for (int i = 0; i < 64; ++i) kept[i] = staged[(threadIdx.x + i) % COUNT] = in[threadIdx.x * i];
    __syncthreads();
    for (int round = 0; round < n; ++round)
#pragma unroll
        for (int i = 0; i < 64; ++i) kept[i] += kept[(i + 1) % 64] * staged[round];
    for (int i = 0; i < 64; ++i) out[threadIdx.x * i] = kept[i];
}
"""


class CheckTest(ProductTest):
    def write_cuda(self, source, **changes):
        files = {"kernel.cu": source, "dialect.h": DIALECT}
        manifest = {"language": "cuda", "sources": "kernel.cu", "grid": 1, "verify": None}
        return self.write_kernel(files=files, **manifest, **changes)

    def variants(self, *arguments, code=0):
        try:
            (platform,) = self.json("check", *arguments, code=code)["platforms"]
        except AssertionError as failure:
            if "was not found; `crosstune doctor`" in str(failure):
                self.skipTest(f"no compiler for {arguments[-1]}")
            raise
        return platform["variants"]

    def check_suite(self, architecture, machine):
        """test_cuda.py and test_hip.py put other variants through the same compilers."""
        for name in self.json("kernels")["suite"]:
            (default,) = self.variants(name, "--variants", 1, "--arch", architecture)
            self.assertEqual(default["status"], "ok", default)
            self.assertGreater(default["resources"]["registers"], 0, name)
            # The default keeps everything in registers.
            self.assertEqual(default["resources"]["stack_bytes"], 0, name)
        sample = self.variants("triad", "--variants", 2, "--arch", architecture)
        self.assertEqual([variant["status"] for variant in sample], ["ok"] * 2, sample)
        self.variants(CASES / "two-sizes", "--variants", 1, "--arch", architecture)
        files = self.folder.glob(".cache/crosstune/libraries/*.code")
        images = [file.read_bytes() for file in files]
        self.assertEqual({(image[:4], image[18]) for image in images}, {(b"\x7fELF", machine)})

    def test_the_suite_compiles_for_nvidia(self):
        self.check_suite("sm_90", 190)

    def test_the_suite_compiles_for_amd(self):
        self.check_suite("gfx90a", 224)

    def check_run_time_compiler(self, architecture):
        kernels = [self.write_cuda(HEADERS, parameters=None)]
        if architecture == "sm_90":
            kernels.append(
                self.write_cuda(WGMMA, folder="a", parameters=None, flags="-arch=sm_90a")
            )
        for kernel in kernels:
            self.variants(kernel, "--arch", architecture)
            (platform,) = self.json("check", kernel, "--arch", architecture)["platforms"]
            self.assertRegex(platform["built_by"], "rtc$")
        sample = self.variants("stencil7", "--variants", 5, "--arch", architecture)
        self.assertIn(True, [variant["settings"]["wide_loads"] for variant in sample])

    def test_the_standard_headers_agree_with_the_vendors_own(self):
        self.check_run_time_compiler("sm_90")
        self.check_run_time_compiler("gfx90a")

    def test_the_oldest_nvrtc_takes_the_same(self):
        if not OLDEST_NVRTC.exists():
            self.skipTest("NVRTC 12.0 is not installed; scripts/test gets it with micromamba")
        self.env.update(LD_LIBRARY_PATH=str(OLDEST_NVRTC), CUDA_HOME=str(OLDEST_NVRTC.parent))
        self.check_run_time_compiler("sm_90")
        self.check_suite("sm_90", 190)

    def test_shared_memory_and_spills_are_reported_and_too_much_is_unsupported(self):
        kernel = self.write_cuda(HEAVY, parameters={"COUNT": [100, 100000]})
        for architecture in ("sm_90", "gfx90a"):
            fits, too_large = self.variants(kernel, "--arch", architecture)
            self.assertEqual(fits["resources"]["shared_bytes"], 800)
            self.assertGreater(fits["resources"]["spill_bytes"], 0)
            self.assertEqual(too_large["status"], "unsupported", too_large)

    def test_the_usual_headers_and_constants_are_there(self):
        headers = "cmath cstdint cstddef cstdio float.h limits.h math.h cuda_runtime.h".split()
        source = (
            "".join(f"#include <{name}>\n" for name in headers)
            + """
            __global__ void scale(double* out, const double* in, std::int32_t n) {
                const std::size_t i = threadIdx.x;
                out[i] = n < INT_MAX ? std::sqrt(M_PI * std::abs(in[i])) + FLT_EPSILON : INFINITY;
            }"""
        )
        for architecture in ("sm_90", "gfx90a"):
            self.variants(self.write_cuda(source, parameters=None), "--arch", architecture)

    def test_a_parameter_that_only_a_flag_or_a_nodes_header_names_is_defined(self):
        source = SCALE.replace(
            "const int i", "__shared__ volatile char s[SIZE]; s[POINT] = 1; const int i"
        )
        (self.folder / "site.h").write_text("#define SIZE TILE\n")
        for text, changes in (
            (source, {"flags": ["-DSIZE=TILE"]}),
            ("#include <site.h>\n" + source, {"include_paths": [str(self.folder)]}),
        ):
            variants = self.variants(
                self.write_cuda(text, parameters={"TILE": [64, 128]}, **changes)
            )
            self.assertEqual([one["resources"]["shared_bytes"] for one in variants], [64, 128])

    def test_a_compile_error_fails_the_check_and_names_the_line(self):
        kernel = self.write_cuda(SCALE, parameters={"MODE": [0, 1]})
        good, bad = self.variants(kernel, code=1)
        self.assertEqual((good["status"], bad["status"]), ("ok", "compile_error"))
        self.assertIn("kernel.cu(6)", bad["message"])

    def check_that_it_is_a_compile_error(self, architecture):
        (variant,) = self.variants("triad", "--variants", 1, "--arch", architecture, code=1)
        self.assertEqual(variant["status"], "compile_error")

    def test_a_compiler_that_refuses_the_architecture_is_a_message(self):
        self.check_that_it_is_a_compile_error("sm_1")

    def test_a_compiler_that_dies_is_a_message(self):
        # ROCm 5.2 corrupts its own heap on this name, so the sanitizer's report is expected.
        self.env["ASAN_OPTIONS"] = "log_path=stderr"
        self.check_that_it_is_a_compile_error("gfx1")

    def test_a_compile_has_a_time_limit(self):
        kernel = self.write_cuda(SCALE, parameters={"MODE": [0]}, compile_timeout_s=0.001)
        (variant,) = self.variants(kernel, code=1)
        self.assertEqual(variant["status"], "timeout")

    def test_host_kernels_are_checked_on_this_nodes_platforms(self):
        self.assertEqual(len(self.variants(self.write_kernel())), 2)
        refusal = self.command("check", self.write_kernel(), "--arch", "sm_90", code=2).stderr
        self.assertIn('does not run the language "cpp"', refusal)
        self.assertIn("sm_90", self.command("check", "triad", "--arch", "a100", code=2).stderr)
