"""`crosstune init`, from a source in each language and from its own examples."""

import json
import shutil

from harness import ProductTest

CUDA = """
#include <vector>
#include <cuda_fp16.h>
#include "types.cuh"
#ifndef UNROLL
#define UNROLL 4
#endif
namespace app {
template <class T, int TILE>
__global__ void __launch_bounds__(256) push(particle* __restrict__ all, const T* field,
        __half* energy, real dt, const size_t count, limits box) {
    const size_t i = blockIdx.x * TILE + threadIdx.x;
#if USE_BOX == 2
    dt *= box.of.high[1];
#endif
    for (int k = 0; k < UNROLL * REPEATS && i < count; ++k) all[i].at.x += dt * field[i];
    energy[i] = __float2half(all[i].mass);
}
}
__global__ void clear(int* flags) { const int block_size_x = 0; flags[0] = block_size_x; }
void launch(float* x, int n, cudaStream_t queue) { clear<<<1, n, 0, queue>>>((int*)x); }
int main() { std::vector<int> unused; }
"""
TYPES = """#pragma once
#ifdef SINGLE
typedef float real;
#else
using real = double;
#endif
struct particle {
    float4 at;
    float mass, charge;
    __device__ float weight() const { return mass; }
};
template <class T, int N> struct bounds { T high[N]; };
typedef struct { int cells; bounds<real, 2> of; } limits;
"""
C = """
#include <stdint.h>
static int helper(int x) { return x; }
void smooth(int rows, int columns, float out[rows][columns], const float in[rows][columns]) {
    for (int i = 0; i < rows; i += ROWS_AT_ONCE)
        for (int j = 0; j < columns; ++j) out[i][j] = in[i][helper(j)];
}
void smooth_reference(int rows, int columns, float out[rows][columns],
                      const float in[rows][columns]) {
    for (int i = 0; i < rows * columns; ++i) out[0][i] = in[0][i];
}
"""
PORTABLE = """#include <crosstune/portable.hpp>
void flip(auto& queue, auto out, auto in, double gain, crosstune::index n) {
    queue.assign(out, crosstune::range(n, n), [=](auto i, auto j) { return gain * in(j, i); });
}
"""
FORTRAN = """
module solver
  integer, parameter :: wp = kind(1.0d0)
contains
  subroutine relax(u, f, &
                   total, n)
    implicit none
    integer, intent(in) :: n
    real(wp), intent(inout) :: u(0:n, n)  ! with a halo
    real(kind=wp), dimension(:, :), intent(in) :: f
    real, intent(out) :: total
    u(1:, :) = u(1:, :) + SWEEPS * f
    total = 1
  end subroutine
end module
"""
OPENCL = """// As a C++ program includes it.
R"(
#ifndef WIDTH
  #define WIDTH 2
#endif
#if WIDTH == 2
  typedef float2 vector;
#endif
)"
R"(
#if defined(ROUTINE_TWICE)
__kernel __attribute__((reqd_work_group_size(64 / WIDTH, 1, 1)))
void twice(const int n, __global vector* y, const __global vector* restrict x) {
  if (get_global_id(0) < n) y[get_global_id(0)] = 2 * x[get_global_id(0)];
}
#endif
)"
"""


class Init(ProductTest):
    def draft(self, name, text, *options):
        self.write_program(name, text)
        manifest = self.folder / name.split("/")[0] / "kernel.json"
        manifest.unlink(missing_ok=True)
        self.command("init", name, *options)
        return json.loads(manifest.read_text())

    def summary(self, manifest):
        return [
            " ".join(str(one[key]) for key in ("name", "type", "role") if key in one)
            for one in manifest["arguments"]
        ]

    def test_a_cuda_file_with_host_code_templates_and_structs(self):
        self.need("nvcc")
        self.write_program("include/types.cuh", TYPES)
        self.write_program("src/push.cu", CUDA)
        refusal = self.command("init", "src/push.cu", code=2).stderr
        self.assertIn("choose one of app::push or clear with --entry", refusal)
        manifest = self.draft("src/push.cu", CUDA, "--entry", "push")
        self.assertEqual(manifest["entry"], "app::push<float, TILE>")
        self.assertEqual(manifest["include_paths"], ["../include"])
        self.assertEqual(
            self.summary(manifest),
            ["all inout", "field f32 in", "energy f16 out", "dt f64", "count u64", "box"],
        )
        fields = manifest["arguments"][0]["fields"]
        self.assertEqual([field["type"] for field in fields], ["float4", "f32", "f32"])
        parameters = manifest["parameters"]
        self.assertEqual(
            set(parameters), {"UNROLL", "USE_BOX", "REPEATS", "TILE", "threads_along_x"}
        )
        self.assertEqual((parameters["UNROLL"], parameters["USE_BOX"]), ([4], [2, 0]))
        self.command("check", "src", "--arch=sm_90", "--variants=1")
        self.assertIn("exists", self.command("init", "src/push.cu", code=2).stderr)
        manifest = self.draft("src/push.cu", CUDA, "--entry", "launch")
        self.assertNotIn("problem_size", manifest)
        self.assertEqual(manifest["arguments"][2], {"name": "stream", "type": "u64", "value": 0})

    def test_drafts_for_the_host_sweep_as_they_are(self):
        manifest = self.draft("c/smooth.c", C)
        self.assertEqual(manifest["arguments"][2]["shape"], ["rows", "columns"])
        self.assertEqual(manifest["verify"], {"reference": "smooth_reference"})
        self.assertEqual(manifest["parameters"], {"ROWS_AT_ONCE": [1]})
        manifest = self.draft("portable/flip.cpp", PORTABLE)
        self.assertEqual(self.summary(manifest), ["out f64 out", "in f64 in", "gain f64", "n i64"])
        for folder in ("c", "portable"):
            self.assertEqual(self.sweep(f"./{folder}", "--budget=1")["counts"], {"ok": 1})

    def test_a_fortran_module(self):
        self.need("gfortran")
        manifest = self.draft("f/solver.F90", FORTRAN)
        self.assertEqual(
            self.summary(manifest), ["u f64 inout", "f f64 in", "total f32 out", "n i32"]
        )
        self.assertEqual(manifest["parameters"], {"SWEEPS": [1]})
        self.assertEqual(self.sweep("./f")["counts"], {"ok": 1})

    def test_opencl_in_raw_strings(self):
        self.use_backend("opencl")
        manifest = self.draft("cl/twice.opencl", OPENCL)
        self.assertEqual(self.summary(manifest), ["n i32", "y float2 out", "x float2 in"])
        self.assertEqual(manifest["block"], ["64 // WIDTH", 1, 1])
        self.assertEqual(self.sweep("./cl", "--budget=1")["counts"], {"ok": 1})

    def test_a_kernel_under_conditions_in_a_file_with_a_guard(self):
        source = """#ifndef FILL_INCLUDED
            #define FILL_INCLUDED 1
            #ifndef PRECISION
            #define PRECISION 32
            #endif
            #if defined(ROUTINE_FILL)
            #if PRECISION == 64 || PRECISION == 128
            __kernel void fill(__global float* y) { y[get_global_id(0)] = PRECISION; }
            #endif
            #endif
            #endif
            """
        parameters = self.draft("cl/fill.cl", source)["parameters"]
        del parameters["block_size_x"]
        self.assertEqual(parameters, {"ROUTINE_FILL": [1], "PRECISION": [64]})

    def test_old_line_ends_and_an_output_in_a_new_folder(self):
        self.write_program("smooth.c", C.replace("\n", "\r"))
        self.command("init", "smooth.c", "-o", "new/kernel.json")
        self.assertEqual(self.sweep("./new", "--budget=1")["counts"], {"ok": 1})

    def test_a_makefile(self):
        self.need("make")
        rules = "TILE ?= 8\nprogram:\n\tprintf '#!/bin/sh\\necho PASSED' >$@; chmod +x $@\n"
        manifest = self.draft("tree/Makefile", rules)
        self.assertEqual(manifest["build"], ["make", "-C", ".", "TILE={TILE}"])
        self.assertEqual(self.sweep("./tree")["counts"], {"ok": 1})

    def test_what_cannot_be_read_is_refused_and_nothing_is_written(self):
        self.write_program("in/notes.txt", "")
        self.write_program("in/empty.cu", "// __global__ void k() {}")
        self.write_program("in/open.c", "#if 1\nvoid f(int* x) {")
        for arguments, cause in (
            (["in/notes.txt"], "give --language"),
            (["in/empty.cu"], "found no function"),
            (["in/open.c"], "unterminated #if"),
            (["in/absent.cu"], "absent.cu"),
            (["in/empty.cu", "--entry=k"], 'defines no function "k"'),
            (["in/folder", "--entry=k"], "are for a source file"),
        ):
            self.assertIn(cause, self.command("init", *arguments, code=2).stderr)
        self.assertEqual(len(list((self.folder / "in").iterdir())), 3)

    def test_the_examples_for_devices_fortran_and_commands_work(self):
        for language in ("cuda", "hip", "opencl", "fortran", "command"):
            self.command("init", language, "--language", language)
        small = ["--budget=2", "--problem=rows=101,columns=67"]
        self.assertEqual(
            self.sweep("./command", "--budget=1", "--problem=n=99")["counts"], {"ok": 1}
        )
        if shutil.which("gfortran"):
            self.assertEqual(self.sweep("./fortran", *small)["counts"], {"ok": 2})
        for language in ("cuda", "hip"):
            done = self.command("check", f"./{language}", "--variants=1", code=None)
            self.assertTrue(done.returncode == 0 or "was not found" in done.stderr, done)
        self.use_backend("opencl")
        self.assertEqual(self.sweep("./opencl", *small)["counts"], {"ok": 2})
