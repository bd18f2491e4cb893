"""Fortran module procedures, with OpenMP and OpenACC directives."""

import shutil
import unittest

from harness import ProductTest, Server, npy

KINDS = "module kinds\n  integer, parameter :: dp = kind(1d0)\nend module\n"

SHIFT = """
module moves
  use kinds
  implicit none
contains
  subroutine shift(out, in, step)
    real(dp), intent(out) :: out(:, :)
    real(dp), intent(in) :: in(:, :)
    integer, value :: step
    integer :: i, j
#if MODE == 1
    this does not compile
#elif MODE == 2
    error stop "gave up"
#endif
    !$acc parallel loop num_gangs(GANGS) vector_length(LANES) collapse(DEPTH)
    do j = 1, size(out, 2)
      do i = 1, size(out, 1) + merge(1, 0, MODE == 3)
        out(i, j) = in(i, j) + step * i + merge(1, 0, MODE == 4)
      end do
    end do
  end subroutine
end module
"""

REFERENCE = """
subroutine plain(out, in, step)
  double precision :: out(2, 3), in(2, 3)
  integer :: step
  out = in + spread([step, 2 * step], 2, 3)
end subroutine
"""


@unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")
class FortranTest(ProductTest):
    def write_fortran(self, modes, **changes):
        files = {
            "kinds.f90": KINDS,
            "shift.f90": SHIFT,
            "plain.f90": REFERENCE,
            "in.npy": npy([1, 2, 3, 4, 5, 6], [2, 3]),
            "out.npy": npy([11, 12, 13, 24, 25, 26], [2, 3]),
        }
        manifest = {
            "language": "fortran",
            "sources": ["kinds.f90", "shift.f90"],
            "entry": "shift",
            "flags": ["-fopenacc"],
            "arguments": [
                {"name": "out", "type": "f64", "shape": [2, 3], "role": "out"},
                {"name": "in", "type": "f64", "shape": [2, 3], "fill": "in.npy"},
                {"name": "step", "type": "i32", "value": 10},
            ],
            "parameters": {"MODE": modes, "GANGS": [4], "LANES": [32], "DEPTH": [1, 2]},
            "constraints": ["MODE == 0 or DEPTH == 1"],
            "verify": {"reference": "plain", "source": "plain.f90"},
        }
        return self.write_kernel(files=files, **{**manifest, **changes})

    def test_faulty_variants_through_a_server_and_an_agent(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        result = self.sweep(self.write_fortran([0, 1, 2, 3, 4]))
        self.assertEqual(
            self.statuses("MODE"),
            {0: "ok", 1: "compile_error", 2: "crash", 3: "wrong_result", 4: "wrong_result"},
        )
        self.assertEqual(result["counts"]["ok"], 2)
        self.assertIn("shift.f90:12", str(result["failures"]))
        self.assertEqual(list(self.folder.rglob("*.mod")), [])

    def test_arrays_are_column_major_and_files_keep_their_indices(self):
        kernel = self.write_fortran(
            [0], entry="moves::shift", verify={"expected": {"out": "out.npy"}}
        )
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 2})

    def test_a_platform_with_no_fortran_compiler_says_so(self):
        self.configure({"name": "one", "compiler": "clang++"})
        done = self.command("sweep", self.write_fortran([0]), "--platform", "one", code=1)
        self.assertIn("no Fortran compiler", done.stdout + done.stderr)
