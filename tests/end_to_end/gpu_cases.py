"""Checks that CUDA and HIP share, on a real card and on test doubles."""

import json
from pathlib import Path

from device_cases import SCALE, DeviceCases, NativeKernels
from harness import BINARY

DOUBLES = Path(BINARY).parent / "tests/doubles"
UUIDS = [f"{digit * 8}-0123-4567-89ab-cdef01234567" for digit in "abc"]

DOT = """
#include <stdint.h>
#include <cuda_runtime.h>
__constant__ float weights[3];
template <int UNROLL, class T>
__global__ void partial_sums(T* partial, const T* x, int32_t n) {
    extern __shared__ double dynamic_shared[];
    T total = 0;
#pragma unroll loop_unroll_factor_i
    for (int i = 0; i < UNROLL; ++i) {
        const int at = (blockIdx.x * UNROLL + i) * block_size_x + threadIdx.x;
        total += at < n ? weights[at % 3] * x[at] : 0;
    }
    dynamic_shared[threadIdx.x] = total;
    for (int half = block_size_x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) dynamic_shared[threadIdx.x] += dynamic_shared[threadIdx.x + half];
    }
    if (threadIdx.x == 0) partial[blockIdx.x] = dynamic_shared[0];
}
extern "C" __global__ void finish(double* sum, const double* partial, int count) {
    *sum = 0;
    for (int i = 0; i < count; ++i) *sum += SIGN * partial[i];
}
"""
DOT_REFERENCE = """
void dot(double* sum, double* partial, const double* x, const float* weights, int n) {
    *sum = 0;
    for (int i = 0; i < n; ++i) *sum += weights[i % 3] * x[i];
}
"""


class OnGpu(NativeKernels):
    def use(self, backend, *others):
        self.backend = backend
        self.configure({"name": "gpu", "backend": backend, "device": 0}, *others)


class GpuCases(DeviceCases, OnGpu):
    patience_s = 3

    def test_the_suite_matches_its_references_on_sizes_that_no_block_divides(self):
        names = self.sweep_suite(self.variants, "-cuda")
        raced = self.query("SELECT metrics FROM measurements WHERE round IS NULL")
        self.assertEqual(len(raced), len(names) * (self.variants + 1))
        for (metrics,) in raced:
            self.assertGreater(json.loads(metrics)["registers"], 0)

    def test_templates_constants_shared_memory_and_flags_in_two_launches(self):
        blocks = "-(-n // (block_size_x * UNROLL))"
        kernel = self.write_native(
            DOT,
            {"dot.c": DOT_REFERENCE},
            entry=None,
            problem={"n": 1000},
            arguments=[
                {"name": "sum", "type": "f64", "shape": [1], "role": "out"},
                {"name": "partial", "type": "f64", "shape": [blocks], "role": "scratch"},
                {"name": "x", "type": "f64", "shape": ["n"]},
                {"name": "weights", "type": "f32", "shape": [3], "memory": "constant"},
                {"name": "n", "type": "i32", "value": "n"},
            ],
            parameters={
                "block_size_x": [64],
                "UNROLL": [2, 3],
                "loop_unroll_factor_i": [0, 2],
                "sign": [1, -1],
                "kib": [60, 1000],
            },
            constraints=[
                "(UNROLL == 3) == (loop_unroll_factor_i == 2)",
                "UNROLL == 2 or sign == 1",
            ],
            flags=["-DSIGN={sign}", "-O3"],
            grid_div_x=["block_size_x", "UNROLL"],
            launches=[
                {
                    "entry": "partial_sums<UNROLL, double>",
                    "shared_bytes": "1024 * kib",
                    "arguments": ["partial", "x", "n"],
                },
                {
                    "entry": "finish",
                    "grid": 1,
                    "block": 1,
                    "arguments": ["sum", "partial", {"type": "i32", "value": blocks}],
                },
            ],
            verify={"reference": "dot", "source": "dot.c"},
            work={"bytes": f"8 * n + 16 * {blocks}"},
        )
        result = self.sweep(kernel)
        self.assertEqual(
            result["counts"], {"ok": 2, "wrong_result": 1, "unsupported": 3}, result["failures"]
        )
        partial_sums = {2: 8, 3: 6}[result["settings"]["UNROLL"]]
        work = result["bytes_per_second"] * result["time_ns"] / 1e9
        self.assertAlmostEqual(work, 8000 + 16 * partial_sums)


class OnDouble(OnGpu):
    """The real compilers build each variant, and doubles of the drivers run it on the CPU."""

    def use_double(self, backend, *others):
        if not (DOUBLES / backend).exists():
            self.skipTest(f"the build found no header and compiler for {backend}")
        self.env.update(
            LD_LIBRARY_PATH=str(DOUBLES / backend),
            FAKE_GPU_LOG=str(self.folder / "driver.log"),
        )
        self.install("Card A")
        self.use(backend, *others)

    def install(self, *names):
        self.env["FAKE_GPUS"] = ";".join(f"{name}={uuid}" for name, uuid in zip(names, UUIDS))

    def driver_log(self):
        return [line.split() for line in (self.folder / "driver.log").read_text().splitlines()]


class DoubleCases(GpuCases, OnDouble):
    variants = 2

    def test_only_the_second_of_two_cards_is_visible(self):
        self.install("Card A", "Card B")
        self.env[self.visibility] = "1"
        self.sweep(self.write_native(SCALE))
        (platform,) = self.json("platforms")["platforms"]
        self.assertEqual((platform["device"], platform["backend"]), ("Card B", self.backend))
        self.assertEqual({line[0] for line in self.driver_log()}, {UUIDS[1]})
        ((context,),) = self.query("SELECT description FROM contexts")
        self.assertIn(":bb:" if self.backend == "hip" else UUIDS[1], context)
