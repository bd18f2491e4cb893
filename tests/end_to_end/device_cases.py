"""Kernels and checks that CUDA, HIP and OpenCL share."""

import json
import struct

# One source for both dialects, through a header of the kernel's own.
DIALECT = """
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define POINT ((int)get_global_id(0))
#else
#define KERNEL __global__
#define GLOBAL
#define POINT ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#endif
"""

SCALE = """
#include "dialect.h"
KERNEL void scale(GLOBAL double* out, GLOBAL double* in, int n) {
    const int i = POINT;
#if MODE == 1
    this does not compile
#elif MODE == 2
    out[i] = 2 * in[i];
#elif MODE == 3
    if (i < n) out[i] = 2 * in[i] + (i == 1000);
#elif MODE == 4
    if (i < n - 1) out[i] = 2 * in[i];
#elif MODE == 5
    if (i < n) { out[i] = 2 * in[i]; in[i] = 0; }
#elif MODE == 6
    if (i < n) out[i] = 2 * in[i];
    while (((volatile GLOBAL double*)in)[0] < 2) {}
#elif MODE == 7 && defined(__OPENCL_VERSION__)
    out[i + (1L << 44)] = 1;
#elif MODE == 7 && defined(__HIP__) && !defined(SIMT)
    __builtin_trap();
#elif MODE == 7
    __trap();
#elif MODE != 8
    if (i < n) out[i] = 2 * in[i];
#endif
}
"""

FAULTS = {
    0: "ok",
    1: "compile_error",
    2: "wrong_result",
    3: "wrong_result",
    4: "wrong_result",
    5: "wrong_result",
    6: "timeout",
    7: "crash",
    8: "wrong_result",
    9: "unsupported",
    10: "ok",
}

WAVEFRONT = """
#include "dialect.h"
KERNEL void diagonal(GLOBAL long* grid, int n, int d) {
    const int i = POINT + 1, j = d + 2 - i;
    if (i < n && j > 0 && j < n)
        grid[i * n + j] += (grid[(i - 1) * n + j] + grid[i * n + j - 1]) % 97;
}
KERNEL void all_in_order(GLOBAL long* grid, int n) {
    for (int i = 1; i < n; ++i)
        for (int j = 1; j < n; ++j)
            grid[i * n + j] += (grid[(i - 1) * n + j] + grid[i * n + j - 1]) % 97;
}
"""


STRUCTS = """
#include "dialect.h"
#ifdef SIMT
struct alignas(16) float4 { float x, y, z, w; };
#endif
typedef struct { int id; float weight; } item;
typedef struct { int n; float by; } gain;
KERNEL void scale(GLOBAL item* items, char odd, gain g, float4 shift, GLOBAL const int* from) {
    const int i = POINT;
    if (i >= g.n) return;
    items[i].id = from[i] / g.n + odd + (MODE == 1 && i == 5);
    items[i].weight = g.by * shift.w;
}
"""
STRUCTS_REFERENCE = """
typedef struct { int id; float weight; } item;
typedef struct { int n; float by; } gain;
typedef struct { float lanes[4]; } four;
void reference(item* items, char odd, gain g, four shift, const int* from) {
    for (int i = 0; i < 1009; ++i) items[i] = (item){7, 10};
}
"""

TEXTURES = """
#include "dialect.h"
#ifdef __OPENCL_VERSION__
#define LINE __read_only image1d_t
#define BOX __read_only image3d_t
#define FETCH(line, x) read_imagef(line, x).s0
#define SAMPLE(box, x, y, z) read_imagef(box, (int4)(x, y, z, 0)).s0
#else
#ifdef __HIP__
#define LINE hipTextureObject_t
#else
#define LINE cudaTextureObject_t
#endif
#define BOX LINE
#define FETCH(line, x) tex1Dfetch<float>(line, x)
#define SAMPLE(box, x, y, z) tex3D<float>(box, x, y, z)
#endif
KERNEL void scale(GLOBAL float* out, LINE line, BOX box) {
    const int i = POINT;
    if (i < 24) out[i] = FETCH(line, i) + SAMPLE(box, i % 4, i / 4 % 3, (i / 12 + MODE) % 2);
}
"""


class NativeKernels:
    """Mixed into a ProductTest whose one platform runs `language`."""

    language = "cuda"

    def write_native(self, source, files=None, **changes):
        manifest = {
            "language": self.language,
            "sources": "kernel.src",
            "problem_size": "n",
            "parameters": {"block_size_x": [64]},
            "verify": {"reference": "scale_reference", "source": "kernel.cpp"},
            **changes,
        }
        files = {"kernel.src": source, "dialect.h": DIALECT, **(files or {})}
        return self.write_kernel(files=files, **manifest)

    def messages(self, parameter):
        rows = self.query("SELECT settings, message FROM measurements")
        return {json.loads(settings)[parameter]: message for settings, message in rows}


class DeviceCases(NativeKernels):
    def test_structs_and_vectors_by_value_and_in_arrays(self):
        fields = [{"name": "id", "type": "i32"}, {"name": "weight", "type": "f32"}]
        gain = [
            {"name": "n", "type": "i32", "value": "n"},
            {"name": "by", "type": "f32", "value": 2.5},
        ]
        kernel = self.write_native(
            STRUCTS,
            {"reference.c": STRUCTS_REFERENCE},
            arguments=[
                {"name": "items", "shape": ["n"], "role": "out", "fields": fields},
                {"name": "odd", "type": "i8", "value": 7},
                {"name": "g", "fields": gain},
                {"name": "shift", "type": "float4", "value": [1, 2, 3, 4]},
                {"name": "from", "type": "i32", "shape": ["n"], "fill": {"random": [0, "n"]}},
            ],
            parameters={"MODE": [0, 1]},
            verify={"reference": "reference", "source": "reference.c"},
        )
        self.sweep(kernel)
        self.assertEqual(self.statuses("MODE"), {0: "ok", 1: "wrong_result"}, self.messages("MODE"))
        self.assertIn("items.id[5] is 8; expected 7", self.messages("MODE")[1])

    def test_textures_of_one_and_three_dimensions(self):
        texture = {"type": "f32", "memory": "texture", "fill": {"formula": "i"}}
        kernel = self.write_native(
            TEXTURES,
            {"out.bin": struct.pack("<24f", *range(0, 48, 2))},
            problem={"n": 24},
            arguments=[
                {"name": "out", "type": "f32", "shape": ["n"], "role": "out"},
                {"name": "line", "shape": ["n"], **texture},
                {"name": "box", "shape": [2, 3, 4], **texture},
            ],
            parameters={"MODE": [0, 1]},
            verify={"expected": {"out": "out.bin"}},
        )
        self.sweep(kernel)
        self.assertEqual(self.statuses("MODE"), {0: "ok", 1: "wrong_result"}, self.messages("MODE"))

    def test_each_fault_gets_its_status_and_the_sweep_goes_on(self):
        kernel = self.write_native(
            SCALE,
            parameters={"MODE": list(FAULTS)},
            block="2 ** 20 if MODE == 9 else 64",
            timeout_s=self.patience_s,
        )
        result = self.sweep(kernel, "--strategy", "exhaustive")
        self.assertEqual(self.statuses("MODE"), FAULTS)
        self.assertIn(result["settings"]["MODE"], (0, 10))
        messages = self.messages("MODE")
        self.assertIn("kernel.src", messages[1])
        self.assertIn("out of bounds: element 1009 of out", messages[2])
        self.assertIn("out[1000] is", messages[3])
        self.assertIn("out[1008] was not written", messages[4])
        self.assertIn('wrote to in, which has the role "in"', messages[5])
        self.assertIn("threads in a block", messages[9])
        # The variant that is too large is not compiled; the tools and the reference are.
        self.assertEqual(result["compiled"], len(FAULTS) - 1 + 2)

    def test_a_loop_of_launches_is_held_against_a_reference_with_its_own_grid(self):
        step = {"type": "i32", "value": "step"}
        kernel = self.write_native(
            WAVEFRONT,
            entry=None,
            problem_size=None,
            problem={"n": 23},
            arguments=[
                {"name": "grid", "type": "i64", "shape": ["n", "n"], "role": "inout"},
                {"name": "n", "type": "i32", "value": "n"},
            ],
            parameters={"threads": [4, 16], "short": [0, 1]},
            launches=[
                {
                    "entry": "diagonal",
                    "repeat": "2 * n - 3 - short",
                    "grid": "min(step + 1, n - 1) / threads",
                    "block": "threads",
                    "arguments": ["grid", "n", step],
                }
            ],
            verify={"reference": {"entry": "all_in_order", "grid": 1, "block": 1}},
            cache="flushed",
        )
        result = self.sweep(kernel)
        self.assertEqual(self.statuses("short"), {0: "ok", 1: "wrong_result"})
        self.assertEqual(result["counts"], {"ok": 2, "wrong_result": 2})
        # Neither parameter reaches the source, so all four share one compile.
        self.assertEqual(result["compiled"], 3)

    def test_a_t1_file_is_swept_as_it_stands(self):
        source = """#include "dialect.h"
            KERNEL void add(GLOBAL const float* a, GLOBAL const float* b,
                            GLOBAL float* sum, float c) {
                sum[POINT] = a[POINT] + b[POINT] + c + (width == 128);
            }"""

        def vector(name, access, **fill):
            array = {"Type": "float", "Size": 1024, "MemoryType": "Vector"}
            return {"Name": name, "AccessType": access, **array, **fill}

        t1 = {
            "ConfigurationSpace": {
                "TuningParameters": [{"Name": "width", "Type": "uint", "Values": "[32, 64, 128]"}]
            },
            "KernelSpecification": {
                "Language": "OpenCL" if self.language == "opencl" else "CUDA",
                "KernelName": "add",
                "KernelFile": "kernel.src",
                "CompilerOptions": [""],
                "GlobalSizeType": "OpenCL",
                "GlobalSize": {"X": "1024"},
                "LocalSize": {"X": "width"},
                "Arguments": [
                    vector("a", "ReadOnly", FillType="Generator", DataSource="i"),
                    vector("b", "ReadOnly", FillType="BinaryRaw", DataSource="b.bin"),
                    vector("sum", "WriteOnly", FillType="Constant", FillValue=0),
                    {"Name": "c", "Type": "float", "MemoryType": "Scalar", "FillValue": 3},
                ],
                "ReferenceArguments": [
                    {
                        "Name": "answer",
                        "TargetName": "sum",
                        "FillType": "Generator",
                        "DataSource": "2 * i + 3",
                        "ValidationThreshold": 0.1,
                    }
                ],
            },
        }
        files = {"add.json": json.dumps(t1), "b.bin": struct.pack("<1024f", *range(1024))}
        self.sweep(self.write_native(source, files) / "add.json")
        self.assertEqual(self.statuses("width"), {32: "ok", 64: "ok", 128: "wrong_result"})

    def test_arguments_that_the_function_does_not_take_are_named(self):
        arguments = [
            {"name": "out", "type": "f64", "shape": ["n"], "role": "out"},
            {"name": "in", "type": "f64", "shape": ["n"]},
            {"name": "n", "type": "i64", "value": "n"},
        ]
        done = self.command("sweep", self.write_native(SCALE, arguments=arguments), code=2)
        self.assertIn("parameter 3 of scale", done.stderr)
        source = "typedef int whole;\n" + SCALE.replace("int n", "whole n")
        self.sweep(self.write_native(source, arguments=arguments), code=1)
        self.assertIn("parameter 3 of scale", self.messages("block_size_x")[64])
