"""Native kernels on a real OpenCL device, such as PoCL's."""

from device_cases import SCALE, DeviceCases
from harness import ProductTest, Server, npy, scale_source

SMOOTH = """
__kernel void smooth(__global float* out, __global const float* in, __constant float* weights,
                     __local float* tile, int n) {
    const int i = get_global_id(0), here = get_local_id(0) + 1;
    tile[here] = i < n ? in[i] : 0;
    if (here == 1) tile[0] = i > 0 ? in[i - 1] : 0;
    if (here == block_size_x) tile[here + 1] = i + 1 < n ? in[i + 1] : 0;
    if (waits) barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= n) return;
    out[i] = weights[0] * tile[here - 1] + weights[1] * tile[here] + weights[2] * tile[here + 1];
}
"""
SMOOTH_REFERENCE = """
void reference(float* out, const float* in, const float* weights, float* tile, int n) {
    for (int i = 0; i < n; ++i)
        out[i] = weights[0] * (i ? in[i - 1] : 0) + weights[1] * in[i] +
                 weights[2] * (i + 1 < n ? in[i + 1] : 0);
}
"""


class OpenClTest(DeviceCases, ProductTest):
    language = "opencl"
    # The first launch compiles too.
    patience_s = 12

    def setUp(self):
        super().setUp()
        self.use_backend("opencl")

    def test_local_memory_through_a_server_and_an_agent(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        local = "block_size_x + 2 if waits < 2 else 10 ** 9"
        kernel = self.write_native(
            SMOOTH,
            {"reference.c": SMOOTH_REFERENCE},
            entry="smooth",
            arguments=[
                {"name": "out", "type": "f32", "shape": ["n"], "role": "out"},
                {"name": "in", "type": "f32", "shape": ["n"]},
                {"name": "weights", "type": "f32", "shape": [3], "memory": "constant"},
                {"name": "tile", "type": "f32", "shape": [local], "memory": "local"},
                {"name": "n", "type": "i32", "value": "n"},
            ],
            parameters={"block_size_x": [16, 64], "waits": [1, 0, 2]},
            constraints=["waits == 1 or block_size_x == 64"],
            verify={"reference": "reference", "source": "reference.c"},
        )
        result = self.sweep(kernel)
        self.assertEqual(self.statuses("waits"), {1: "ok", 0: "wrong_result", 2: "unsupported"})
        self.assertEqual(result["counts"]["ok"], 2)
        self.assertGreater(result["time_ns"], 0)

    def test_best_recognises_the_device_that_was_just_tuned(self):
        kernel = self.write_native(SCALE, parameters={"block_size_x": [16, 64]})
        result = self.sweep(kernel)
        best = self.json("best", kernel)
        self.assertEqual((best["match"], best["platform"]), ("exact", result["platform"]))

    def test_inputs_whose_shape_follows_the_settings_get_an_answer_each(self):
        padded = "n + pad"
        kernel = self.write_native(
            SCALE,
            arguments=[
                {"name": "out", "type": "f64", "shape": [padded], "role": "out"},
                {"name": "in", "type": "f64", "shape": [padded]},
                {"name": "n", "type": "i32", "value": padded},
            ],
            problem_size=padded,
            parameters={"pad": [0, 100, 1000]},
        )
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 3})

    def test_the_users_check_takes_the_place_of_the_tolerances(self):
        check = """
            bool close(const char* name, const void* got, const void* expected, long count) {
                for (long i = 0; i < count; ++i)
                    if (!(((double*)got)[i] - ((double*)expected)[i] < 1.5)) return false;
                return name[0] == 'o';
            }"""
        kernel = self.write_native(
            SCALE,
            {"kernel.cpp": scale_source() + check},
            parameters={"MODE": [3, 4]},
            verify={"reference": "scale_reference", "source": "kernel.cpp", "check": "close"},
        )
        self.sweep(kernel)
        self.assertEqual(self.statuses("MODE"), {3: "ok", 4: "wrong_result"})
        self.assertRegex(self.messages("MODE")[4], "^out is not written in 1 of")

    def test_vectors_of_three_are_padded_on_the_device_and_not_in_files(self):
        source = """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
            __kernel void scale(__global double3* out, __global const double3* in) {
                const int i = get_global_id(0);
                vstore3(2 * in[i] + MODE, 0, (__global double*)(out + i));
            }"""
        vectors = {"type": "double3", "shape": ["n"]}
        kernel = self.write_native(
            source,
            {"out.npy": npy(range(0, 384, 2), (64, 3))},
            problem={"n": 64},
            arguments=[
                {"name": "out", "role": "out", **vectors},
                {"name": "in", "fill": {"formula": "i"}, **vectors},
            ],
            parameters={"block_size_x": [64], "MODE": [0, 1]},
            verify={"expected": {"out": "out.npy"}},
        )
        self.sweep(kernel)
        self.assertEqual(self.statuses("MODE"), {0: "ok", 1: "wrong_result"}, self.messages("MODE"))

    def test_other_languages_do_not_come_here(self):
        self.assertIn("crosstune doctor", self.command("sweep", "triad", code=1).stderr)
        refusal = self.command("sweep", "triad", "--platform", "opencl", code=2).stderr
        self.assertIn('does not run the language "portable"', refusal)
