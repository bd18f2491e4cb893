"""Small floats, vectors, complex numbers and structs, in each language that runs on the host."""

import json
import struct

from harness import ProductTest

N = {"name": "n", "type": "i32", "value": "n"}

BODIES = """
#include <stdbool.h>
typedef struct { float x; double mass; short id; bool alive; } body;
struct step { int n; float dt[2]; const int* order; };
static void advance(body* bodies, struct step s, int fault) {
    for (int i = 0; i < s.n; ++i) {
        body* b = &bodies[s.order[i]];
        b->x += b->alive ? s.dt[1] * (float)b->mass : s.dt[0];
    }
    if (fault == 1) bodies[7].mass *= 1 + 1e-8;
    if (fault == 2) bodies[s.n - 1].id += 1;
    if (fault == 3) bodies[s.n].x = 0;
    if (fault == 4) ((char*)&bodies[3])[5] = 1;
    if (fault == 5) bodies[9].x *= 1 + 2e-7f;
}
void scale(body* bodies, struct step s) { advance(bodies, s, P); }
void scale_reference(body* bodies, struct step s) { advance(bodies, s, 0); }
"""
FIELDS = [
    {"name": "x", "type": "f32"},
    {"name": "mass", "type": "f64", "fill": {"random": [1, 2]}},
    {"name": "id", "type": "i16", "fill": {"formula": "i"}},
    {"name": "alive", "type": "bool"},
]
STEP = [
    N,
    {"name": "dt", "type": "f32", "value": [0.25, 0.5]},
    {"name": "order", "type": "i32", "shape": ["n"], "fill": {"random": [0, "n"]}},
]

PORTABLE = """
#include <crosstune/portable.hpp>
namespace ct = crosstune;
struct gain { float by; int n; };
void scale(auto& queue, auto out, auto in, auto keep, gain g, ct::SMALL shift) {
    queue.assign(out, ct::range(g.n), [=](ct::index i) {
        const float sum = keep(i) ? in(i, 0) * g.by + in(i, 1) : float(shift);
        return sum * (P == 1 ? 1 + STEP : P == 2 ? 1 + 5 * STEP : 1);
    });
}
"""

FORTRAN = """
module m
  use iso_c_binding
  type cell
    integer :: id
    real(8) :: w(2)
  end type
contains
  subroutine scale(out, cells, z, keep, n)
    complex(8), intent(out) :: out(3, n)
    type(cell), intent(in) :: cells(3, n)
    complex(8), intent(in) :: z
    logical(c_bool), intent(in) :: keep
    if (keep) out = z * cmplx(cells%id, cells%w(2), 8)
    if (P == 2) out(2, 5) = conjg(out(2, 5))
  end subroutine
end module
"""


class Types(ProductTest):
    def messages(self):
        rows = self.query("SELECT settings, message FROM measurements WHERE status != 'ok'")
        return {json.loads(settings)["P"]: message for settings, message in rows}

    def write_bodies(self, language, fields=FIELDS, **array):
        name = "kernel.c" if language == "c" else "kernel.cpp"
        bodies = {"name": "bodies", "shape": ["n"], "role": "inout", "fields": fields, **array}
        return self.write_kernel(
            files={name: BODIES, "bodies.bin": struct.pack("<fxxxxdh?xxxxx", 1, 2, 3, 1) * 1009},
            folder=language,
            name=language,
            language=language,
            sources=name,
            arguments=[bodies, {"name": "s", "fields": STEP}],
            parameters={"P": list(range(6))},
        )

    def test_each_field_of_a_struct_has_its_own_tolerance_and_padding_has_none(self):
        for language, array in (("c", {}), ("cpp", {"fill": "bodies.bin"})):
            result = self.sweep(self.write_bodies(language, **array))
            self.assertEqual(result["counts"], {"ok": 3, "wrong_result": 3}, result["failures"])
            messages = self.messages()
            self.assertRegex(messages[1], r"^bodies.mass\[7\] is")
            self.assertRegex(messages[2], r"^bodies.id\[1008\] is " + ("4" if array else "1009"))
            self.assertIn("out of bounds", messages[3])

    def test_a_struct_of_another_size_does_not_compile(self):
        for language in ("c", "cpp"):
            done = self.command("check", self.write_bodies(language, FIELDS[:2]), code=1)
            self.assertIn("bodies, an array with elements of 16 bytes, does not fit", done.stdout)

    def test_fields_in_another_order_or_of_another_type_are_refused(self):
        for fields, cause in (
            ([FIELDS[1], FIELDS[0], *FIELDS[2:]], "the source has them as x, mass, id, alive"),
            ([{**FIELDS[0], "type": "i32"}, *FIELDS[1:]], 'the source has "float x"'),
        ):
            self.assertIn(
                cause, self.command("check", self.write_bodies("c", fields), code=2).stderr
            )

    def test_a_check_gets_the_structs_whole(self):
        check = """bool same_id(const char* name, const void* got, const void* expected,
                                long count) {
            const body *a = (const body*)got, *b = (const body*)expected;
            return name[6] != 0 || a[count - 1].id == b[count - 1].id;
        }"""
        kernel = self.write_kernel(
            BODIES + check,
            arguments=[
                {"name": "bodies", "shape": ["n"], "role": "inout", "fields": FIELDS},
                {"name": "s", "fields": STEP},
            ],
            parameters={"P": [1, 2]},
            verify={"reference": "scale_reference", "check": "same_id"},
        )
        self.sweep(kernel)
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "wrong_result"})

    def test_each_arrays_tolerance_follows_its_own_precision_where_types_are_mixed(self):
        source = """#include <crosstune/small_float.hpp>
            static void run(crosstune::fp8* sums, float* squares, const float* x, int n, int how) {
                for (int i = 0; i < n; ++i) {
                    float sum = how == 2 ? 1 : 0;
                    for (int k = 0; k < 256; ++k) sum += x[256 * i + k];
                    sums[i] = sum;
                    const volatile float wide = (x[i] + 100) * x[i], part = 100 * x[i];
                    squares[i] = how == 1 ? (double)x[i] * x[i] : wide - part;
                }
            }
            using small = crosstune::fp8;
            void scale(small* s, float* q, const float* x, void*, int n) { run(s, q, x, n, P); }
            void scale_reference(small* s, float* q, const float* x, void*, int n) {
                run(s, q, x, n, 0);
            }"""
        arguments = [
            {"name": "sums", "type": "fp8", "shape": ["n"], "role": "out"},
            {"name": "squares", "type": "f32", "shape": ["n"], "role": "out"},
            {"name": "x", "type": "f32", "shape": ["n", 256], "fill": {"random": [-1, 1]}},
            {"name": "unread", "type": "f16", "shape": ["n"]},
            N,
        ]
        self.sweep(self.write_kernel(source, arguments=arguments))
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "wrong_result"}, self.messages())

    def test_a_field_that_a_variant_leaves_unwritten_is_named(self):
        source = """struct pair { int key; float value; float unused; };
            static void make(pair* out, int n, bool whole) {
                for (int i = 0; i < n; ++i) { out[i].key = i; if (whole) out[i].value = i; }
            }
            void scale(pair* out, int n) { make(out, n, P == 1); out[0].unused = P; }
            void scale_reference(pair* out, int n) { make(out, n, true); }"""
        fields = [
            {"name": "key", "type": "i32"},
            {"name": "value", "type": "f32"},
            {"name": "unused", "type": "f32", "role": "scratch"},
        ]
        out = {"name": "out", "shape": ["n"], "role": "out", "fields": fields}
        self.sweep(self.write_kernel(source, arguments=[out, N]))
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "wrong_result"})
        self.assertIn("out.value[0] was not written", self.messages()[2])

    def write_small(self, small, step):
        gain = [{"name": "by", "type": "f32", "value": 1.5}, N]
        return self.write_kernel(
            PORTABLE,
            folder=small,
            name=small,
            language="portable",
            flags=[f"-DSMALL={small}", f"-DSTEP={step}f"],
            arguments=[
                {"name": "out", "type": small, "shape": ["n"], "role": "out"},
                {"name": "in", "type": f"{small}x2", "shape": ["n"], "layout": "row"},
                {"name": "keep", "type": "bool", "shape": ["n"]},
                {"name": "g", "fields": gain},
                {"name": "shift", "type": small, "value": 0.75},
            ],
            parameters={"P": [0, 1, 2]},
            verify=None,
        )

    def test_a_small_float_may_be_one_step_off_and_not_five(self):
        held = [
            f"--only={one}" for one in "threads=1 streaming=false interleave=1 tile_x=0".split()
        ]
        for small, step in (
            ("f16", 2**-11),
            ("bf16", 2**-8),
            ("fp8", 2**-4),
            ("fp8_e5m2", 2**-3),
        ):
            with self.subTest(small):
                kernel = self.write_small(small, step * 1.0)
                self.sweep(kernel, *held, "--strategy=exhaustive")
                self.assertEqual(self.statuses("P"), {0: "ok", 1: "ok", 2: "wrong_result"})

    def test_the_same_portable_kernel_compiles_for_both_gpus(self):
        for architecture in ("sm_90", "gfx90a"):
            options = ["--arch", architecture, "--variants", 2]
            done = self.command("check", self.write_small("f16", 0.5), *options, code=None)
            if "was not found" in done.stderr:
                self.skipTest(done.stderr)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_complex_numbers_in_c_and_cpp(self):
        arguments = [
            {"name": "out", "type": "complex64", "shape": ["n"], "role": "inout", "fill": 1},
            {"name": "z", "type": "complex64", "value": [0, 2]},
            N,
        ]
        body = "(Z* out, Z z, int n) { for (int i = 0; i < n; ++i) out[i] *= z * z * (float)P; }"
        expected = b"\x93NUMPY\x01\x00\x3e\x00"
        expected += b"{'descr': '<c8', 'fortran_order': False, 'shape': (1009,), }".ljust(62)
        expected += struct.pack("<ff", -4, 0) * 1009
        for name, start in (
            ("k.c", "typedef float _Complex Z;"),
            ("k.cpp", "#include <complex>\nusing Z = std::complex<float>;"),
        ):
            kernel = self.write_kernel(
                files={name: f"{start}\nvoid scale{body}", "out.npy": expected},
                sources=name,
                arguments=arguments,
                verify={"expected": {"out": "out.npy"}},
            )
            self.assertEqual(self.sweep(kernel)["counts"], {"ok": 1, "wrong_result": 1})

    def test_fortran_takes_complex_numbers_logicals_and_derived_types(self):
        self.need("gfortran")
        fields = [
            {"name": "id", "type": "i32", "fill": {"formula": "i"}},
            {"name": "w", "type": "f64", "count": 2, "fill": 3},
        ]
        arguments = [
            {"name": "out", "type": "complex128", "shape": [3, "n"], "role": "out"},
            {"name": "cells", "type": "cell", "shape": [3, "n"], "fields": fields},
            {"name": "z", "type": "complex128", "value": [0, 1]},
            {"name": "keep", "type": "bool", "value": True},
            N,
        ]
        expected = b"".join(struct.pack("<dd", -3, i) for i in range(3 * 1009))
        changes = {
            "files": {"m.F90": FORTRAN, "out.bin": expected},
            "language": "fortran",
            "sources": "m.F90",
            "arguments": arguments,
            "verify": {"expected": {"out": "out.bin"}},
        }
        self.sweep(self.write_kernel(**changes))
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "wrong_result"})
        self.assertRegex(self.messages()[2], r"^out\[1\]\[4\]\[1\] is")
        fields[1]["count"] = 3
        self.assertIn("size", self.command("check", self.write_kernel(**changes), code=1).stdout)
