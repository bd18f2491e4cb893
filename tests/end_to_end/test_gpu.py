"""CUDA or HIP on a real card, where REAL_GPU names the back end, as scripts/gpu-check has it."""

import os
import unittest

from device_cases import SCALE
from gpu_cases import GpuCases
from harness import ProductTest


@unittest.skipUnless(os.environ.get("REAL_GPU"), "needs a GPU: scripts/gpu-check runs it")
class RealGpuTest(GpuCases, ProductTest):
    variants = 12

    def setUp(self):
        super().setUp()
        self.use(os.environ["REAL_GPU"])

    def test_a_host_entry_with_thrust_on_a_stream_of_its_own(self):
        if self.backend != "cuda":
            self.skipTest("it needs NVIDIA's Thrust")
        self.need("nvcc")
        source = """#include <thrust/execution_policy.h>
            #include <thrust/transform.h>
            void scale(double* out, const double* in, int n) {
                static cudaStream_t stream;
                if (!stream) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
                thrust::transform(thrust::cuda::par_nosync.on(stream), in, in + n - MODE, out,
                                  [] __device__(double x) { return 2 * x; });
            }"""
        self.sweep(self.write_native(source, problem_size=None, parameters={"MODE": [0, 1]}))
        self.assertEqual(self.statuses("MODE"), {0: "ok", 1: "wrong_result"})

    def test_a_file_with_host_code(self):
        source = "#include <vector>\n" + SCALE + "int main() { return std::vector<int>().size(); }"
        self.sweep(self.write_native(source, parameters={"MODE": [0, 3]}))
        self.assertEqual(self.statuses("MODE"), {0: "ok", 3: "wrong_result"})

    def test_cupti_counts_the_triads_flops_and_traffic(self):
        if self.backend != "cuda":
            self.skipTest("only NVIDIA's counters are read")
        n = 1 << 25
        names = "flops dram_bytes instructions loads stores branches cache_misses cf_executed"
        options = ["--problem", f"n={n}", *(f"--metric={name}" for name in names.split())]
        (profile,) = self.json("profile", "triad", *options)["triad"]
        if "ERR_NVGPUCTRPERM" in profile["unavailable"].get("flops", ""):
            self.skipTest(profile["unavailable"]["flops"])
        self.assertEqual(profile["unavailable"], {})
        self.assertAlmostEqual(float(profile["Metrics"]["flops"]) / (2 * n), 1, delta=0.01)
        self.assertAlmostEqual(float(profile["Metrics"]["dram_bytes"]) / (24 * n), 1, delta=0.25)
