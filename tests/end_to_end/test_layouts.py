"""The portable library's layouts in sweeps."""

import ctypes.util
import math
import unittest

from harness import ProductTest

SOURCE = """
#include <crosstune/layouts.hpp>
#include <crosstune/portable.hpp>
namespace ct = crosstune;

struct Body { float x, v, mass; };

void push(auto& queue, auto state, auto energy, auto given, ct::index rows, ct::index n) {
    const auto bodies = ct::as_structs<Body>(state);
    const auto forces = ct::as_structs<Body>(given);
    queue.for_each(ct::range(rows, n), [=](ct::index i, ct::index j) {
        Body body = bodies.load(i, j);
        body.v += forces.get(&Body::v, i, n - 1 - j);
        bodies.store(body, i, j);
        bodies.set(&Body::x, body.x + body.v, i, j);
        energy(i, j) = body.mass * body.v;
    });
}
"""
REFERENCE = """
extern "C" void reference(float* s, float* energy, const float* given, long rows, long n) {
    for (long at = 0, field = rows * n; at < field; ++at) {
        s[field + at] += given[field + at / n * n + n - 1 - at % n];
        s[at] += s[field + at];
        energy[at] = s[2 * field + at] * s[field + at];
    }
}
"""
LAYOUTS = ["row", "aos", "aosoa2", "aosoa16", "aosoa64+pad", "column+pad"]


class LayoutsTest(ProductTest):
    def kernel(self, layouts, source=SOURCE):
        fixed = {"threads": [256], "teams": [0], "collapse": [1], "tile_x": [0], "tile_y": [0]}
        fixed |= {"schedule": ["static"], "streaming": [False], "interleave": [1]}
        bodies = {"type": "f32", "shape": [3, "rows", "n"]}
        return self.write_kernel(
            source,
            files={"reference.cpp": REFERENCE},
            language="portable",
            entry="push",
            loops=2,
            problem={"rows": 1000, "n": 101},
            arguments=[
                {"name": "state", "role": "inout", **bodies},
                {"name": "energy", "type": "f32", "shape": ["rows", "n"], "role": "out"},
                {"name": "given", **bodies},
                {"name": "rows", "type": "i64", "value": "rows"},
                {"name": "n", "type": "i64", "value": "n"},
            ],
            parameters={"layout": layouts, **fixed},
            verify={"reference": "reference", "source": "reference.cpp"},
        )

    def test_every_layout_gives_the_right_answer(self):
        self.sweep(self.kernel(LAYOUTS))
        self.assertEqual(self.statuses("layout"), dict.fromkeys(LAYOUTS, "ok"))

    def test_the_conversion_is_reported_apart_with_the_calls_that_repay_it(self):
        delay = "if (decltype(given)::unit_dimension == 2) usleep(200000);\n    const auto bodies"
        source = "#include <unistd.h>\n" + SOURCE.replace("const auto bodies", delay)
        folder = self.kernel(["row", "aosoa16"], source)
        result = self.sweep(folder)
        cost = result["conversion"]
        self.assertEqual(result["settings"]["layout"], "aosoa16")
        self.assertGreater(cost["time_ns"], 0)
        self.assertGreater(cost["row_major_time_ns"], 1.5 * result["time_ns"])
        saved_ns = cost["row_major_time_ns"] - result["time_ns"]
        self.assertEqual(cost["pays_after_calls"], math.ceil(cost["time_ns"] / saved_ns))
        self.assertEqual(self.json("best", folder, "--platform", "one")["conversion"], cost)
        for command in ("sweep", "best"):
            printed = self.command(command, folder, "--platform", "one").stdout
            self.assertRegex(printed, r"convert .* pays after \d+ call")

    def test_row_major_needs_no_conversion_and_alone_gives_the_comparison(self):
        self.assertIsNone(self.sweep(self.kernel(["row"]))["conversion"])
        self.db.unlink()
        cost = self.sweep(self.kernel(["aos"]))["conversion"]
        self.assertEqual((cost["row_major_time_ns"], cost["pays_after_calls"]), (None, None))

    def test_they_compile_for_gpus(self):
        folder = self.kernel(["aosoa16"])
        for architecture, library in (("sm_90", "nvrtc"), ("gfx90a", "amdhip64")):
            with self.subTest(architecture):
                if not ctypes.util.find_library(library):
                    self.skipTest(f"no lib{library}")
                self.command("check", folder, "--arch", architecture, "--variants", "2")


if __name__ == "__main__":
    unittest.main()
