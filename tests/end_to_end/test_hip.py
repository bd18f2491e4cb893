"""HIP, with the real compiler and a double of the driver."""

from device_cases import SCALE
from gpu_cases import DOUBLES, DoubleCases
from harness import ProductTest


class HipDoubleTest(DoubleCases, ProductTest):
    visibility = "ROCR_VISIBLE_DEVICES"

    def setUp(self):
        super().setUp()
        self.use_double("hip")

    def test_one_kernel_spans_both_vendors_with_a_source_for_each(self):
        if not (DOUBLES / "cuda").exists():
            self.skipTest("the build found no header and compiler for cuda")
        self.env["LD_LIBRARY_PATH"] += f":{DOUBLES / 'cuda'}"
        self.use("hip", {"name": "nvidia", "backend": "cuda"})
        amd = {"language": "hip", "source": "amd.hip", "parameters": {"block_size_x": [128]}}
        kernel = self.write_native(
            "#ifdef __HIP__\n#error\n#endif\n" + SCALE,
            {"amd.hip": "#include <hip/hip_runtime.h>\n#ifndef __HIP__\n#error\n#endif\n" + SCALE},
            backends={"hip": amd},
        )
        self.json("sweep", kernel)
        cells = self.json("matrix", kernel)["cells"]
        self.assertEqual([cell["status"] for cell in cells], ["measured"] * 2)
        tried = self.query("SELECT count(DISTINCT series || settings) FROM measurements")
        self.assertEqual(tried, [(4,)])
