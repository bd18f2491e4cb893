"""Two kinds of node that want different settings, so that only cross-application fills a matrix."""

import json

from harness import ProductTest, scale_source

FASTEST = {"left": 2, "right": 4}


class TwoKindsTest(ProductTest):
    def config_of(self, name):
        platform = {"name": name, "flags": ["-O1", f"-DFASTEST={FASTEST[name]}"]}
        path = self.folder / f"{name}-config.json"
        path.write_text(json.dumps({"discover": False, "platforms": [platform]}))
        return path

    def write_picky_kernel(self, also="", **changes):
        source = "#include <fcntl.h>\n#include <unistd.h>\n" + scale_source(
            f"if (P != FASTEST) usleep(500);\n{also}"
        )
        return self.write_kernel(source, parameters={"P": [1, 2, 3, 4]}, **changes)

    def cells(self):
        cells = self.json("matrix", "scale")["cells"]
        return {(c["source"], c["destination"]): c["status"] for c in cells}

    def assert_full_matrix(self):
        both = {("left", "right"): "measured", ("right", "left"): "measured"}
        self.assertEqual(self.cells(), both)
        bests = self.json("matrix", "scale")["bests"]
        self.assertEqual({name: best["P"] for name, best in bests.items()}, FASTEST)
        self.assertEqual(self.doubled(), [])
