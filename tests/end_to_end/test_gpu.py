"""CUDA or HIP on a real card, where REAL_GPU names the back end, as scripts/gpu-check has it."""

import os
import unittest

from gpu_cases import GpuCases
from harness import ProductTest


@unittest.skipUnless(os.environ.get("REAL_GPU"), "needs a GPU: scripts/gpu-check runs it")
class RealGpuTest(GpuCases, ProductTest):
    variants = 12

    def setUp(self):
        super().setUp()
        self.use(os.environ["REAL_GPU"])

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
