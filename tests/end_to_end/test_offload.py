"""OpenMP target, on Clang's x86-64 offload device, which has memory of its own."""

import sanitizers
from harness import CASES, ProductTest

TARGET = """
extern "C" void scale(double* out, double* total, const double* in, int n) {
    double sum = 0;
#pragma omp target teams distribute parallel for map(to: in[0:n]) map(from: out[0:n]) \\
    map(tofrom: sum) reduction(+: sum) if(target: MODE != 1)
    for (int i = 0; i < n + (MODE == 2); ++i) {
        out[i] = 2 * in[i] + (MODE == 3);
        sum += MODE == 4 ? *(volatile double*)8 : in[i];
    }
    *total = sum;
}
extern "C" void scale_reference(double* out, double* total, const double* in, int n) {
    *total = 0;
    for (int i = 0; i < n; ++i) *total += (out[i] = 2 * in[i]) / 2;
}
"""

TRIANGLE = """
#include <crosstune/portable.hpp>
namespace ct = crosstune;
void triangle(auto& queue, auto out, auto total, auto in, ct::index n) {
    const auto below =
        ct::range(n, n, n).with_row_bounds([](auto i, auto) { return ct::span{0, i}; });
    queue.assign(out, below, [=](auto i, auto j, auto k) { return in(k, j, i); });
    queue.sum(total(0), below, [=](auto i, auto j, auto k) { return out(i, j, k); });
}
void reference(long* out, long* total, const long* in, long n) {
    *total = 0;
    for (long i = 0; i < n; ++i) for (long j = 0; j < n; ++j) for (long k = 0; k < i; ++k)
        *total += out[(i * n + j) * n + k] = in[(k * n + j) * n + i];
}
"""


class OffloadTest(ProductTest):
    def setUp(self):
        super().setUp()
        flags = ["-O2", "-fopenmp-targets=x86_64-pc-linux-gnu"]
        self.use_backend("openmp_target", compiler="clang++", flags=flags)
        sanitizers.admit_offload_plugins(self)

    def test_the_suite_through_a_server_and_an_agent(self):
        self.sweep_suite(2)
        (platform,) = self.json("platforms")["platforms"]
        self.assertEqual((platform["backend"], platform["stated_class"]), ("openmp_target", "cpu"))

    def test_every_directive_form_gives_the_same_answer(self):
        forms = ["combined", "split", "teams_simd", "parallel"]
        kernel = self.write_kernel(
            TRIANGLE,
            language="portable",
            entry="triangle",
            problem={"n": 13},
            arguments=[
                {"name": "out", "type": "i64", "shape": ["n", "n", "n"], "role": "out"},
                {"name": "total", "type": "i64", "shape": [1], "role": "out"},
                {"name": "in", "type": "i64", "shape": ["n", "n", "n"]},
                {"name": "n", "type": "i64", "value": "n"},
            ],
            parameters={"teams": [0], "threads": [32], "collapse": [1, 3], "layout": ["row"]},
            constraints=["simd == (collapse == 1)", "schedule == ('cyclic' if simd else 'static')"],
            verify={"reference": "reference"},
        )
        result = self.sweep(kernel)
        self.assertEqual(result["counts"], {"ok": 8}, result["failures"])
        self.assertEqual(sorted(self.statuses("form")), sorted(forms))

    def test_a_sum_beside_a_store_keeps_every_lane(self):
        held = ["teams=0", "threads=256"]
        result = self.sweep(CASES / "two-sizes", *(f"--only={pair}" for pair in held))
        self.assertEqual(list(result["counts"]), ["ok"], result["failures"])
        self.assertEqual(len(self.statuses("form")), 4)

    def test_every_schedule_is_right_in_teams_of_one_thread(self):
        held = ["form=combined", "simd=false", "teams=16", "threads=32"]
        result = self.sweep("dot", "--small", *(f"--only={pair}" for pair in held))
        # The three schedules, and the default.
        self.assertEqual(result["counts"], {"ok": 4}, result["failures"])

    def write_target_kernel(self, **changes):
        arguments = [
            {"name": "out", "type": "f64", "shape": ["n"], "role": "out"},
            {"name": "total", "type": "f64", "shape": [1], "role": "out"},
            {"name": "in", "type": "f64", "shape": ["n"]},
            {"name": "n", "type": "i32", "value": "n"},
        ]
        return self.write_kernel(
            TARGET, arguments=arguments, backends={"openmp_target": {}}, **changes
        )

    def test_a_users_regions_find_their_data_mapped_and_faults_get_their_status(self):
        self.sweep(self.write_target_kernel(parameters={"MODE": [0, 1, 2, 3, 4]}))
        wrong = dict.fromkeys((1, 2, 3), "wrong_result")
        self.assertEqual(self.statuses("MODE"), {0: "ok", **wrong, 4: "crash"})
        ((message,),) = self.query("SELECT message FROM measurements WHERE settings LIKE '%:1}'")
        self.assertIn("not written on the device", message)

    def test_a_compiler_that_falls_back_to_the_host_is_no_platform(self):
        self.configure({"backend": "openmp_target", "flags": ["-foffload=disable"]})
        self.assertIn("does not run on a device", self.command("platforms", code=2).stderr)

    def test_code_with_no_directive_is_never_stored_as_a_devices(self):
        done = self.command("sweep", self.write_kernel(), "--platform", "openmp_target", code=1)
        self.assertIn("would run on the host", done.stdout + done.stderr)
        self.assertEqual(self.raced(), 0)
