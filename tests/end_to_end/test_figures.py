"""The SVG figures of `matrix`, `portable`, `roofline`, `explain` and `report`."""

import re
from urllib.parse import quote
from xml.etree import ElementTree

from harness import ProductTest, Server
from scripted_results import HOSTILE, ScriptedResults, exchange

SVG = "{http://www.w3.org/2000/svg}"


class Figures(ProductTest):
    def setUp(self):
        super().setUp()
        self.server = Server(self)
        self.results = ScriptedResults(self.server)
        self.results.import_stencils()

    def draw(self, *command):
        self.command(*command, "-o", "figure.svg")
        return (self.folder / "figure.svg").read_text()

    def words(self, svg):
        root = ElementTree.fromstring(svg)
        tags = {element.tag.removeprefix(SVG) for element in root.iter()}
        self.assertLessEqual(tags, {"svg", "title", "g", "rect", "text", "polyline", "polygon"})
        ground = root.find(f"{SVG}rect").attrib
        self.assertEqual(ground, {k: root.get(k) for k in ("width", "height")} | {"fill": "#fff"})
        self.assertNotRegex(svg, r'[ ",]-?(nan|inf)\b')
        return " ".join(element.text for element in root.iter(f"{SVG}text"))

    def test_each_stands_alone_and_is_the_one_that_the_dashboard_downloads(self):
        self.results.sweep_hostile()
        for command, query, wanted in (
            (["matrix", "stencil"], "kernel=stencil", ["stencil (n=1)", "failed there", "not run"]),
            (["matrix", "--all"], "kernels=all", ["of all kernels", "native, stencil"]),
            (["portable", "stencil"], "kernel=stencil", ["stencil (n=1)", "tile=", "failed there"]),
            (["explain", "stencil"], "kernel=stencil", ["stencil (n=1)", "<i>mode</i>", "100%"]),
            (
                ["explain", "stencil", "--platform", HOSTILE],
                f"kernel=stencil&platforms={quote(HOSTILE)}",
                ["tile"],
            ),
            (["roofline", "--stored"], "", ["Roofline of left", "40.2 GB/s", "FP64", "n=1009"]),
        ):
            with self.subTest(command):
                svg = self.draw(*command)
                for text in (HOSTILE, *wanted):
                    self.assertIn(text, self.words(svg))
                with exchange(self.server, "GET", f"/v1/{command[0]}?format=svg&{query}") as sent:
                    self.assertEqual(sent.read().decode(), svg)

    def test_the_matrix_has_each_cell_in_its_row_and_column(self):
        texts = list(ElementTree.fromstring(self.draw("matrix", "stencil")).iter(f"{SVG}text"))
        at = {(text.get("x"), text.get("y")): text.text for text in texts}
        rows = {t.text: t.get("y") for t in texts if t.get("text-anchor") == "end"}
        columns = {t.text: t.get("x") for t in texts if t.get("transform")}
        for cell in self.json("matrix", "stencil")["cells"]:
            words = {"failed": "failed", "missing": "not run"}.get(cell["status"])
            self.assertEqual(
                at[columns[cell["destination"]], rows[cell["source"]]],
                words or f"{cell['efficiency']:.2f}",
            )

    def test_noisy_cells_and_platforms_left_out_are_marked(self):
        self.results.import_without_a_best()
        for command in ("matrix", "portable"):
            self.assertIn("having no best: device 2.", self.words(self.draw(command, "partial")))
        self.assertRegex(
            self.words(self.draw("explain", "partial")), "Left out, because .*device 2"
        )
        for name in ("left", "right"):
            self.results.join(name)
        self.results.submit(["left", "right"])
        self.results.finish(self.results.lease("left"), [2, 4])
        self.results.finish(self.results.lease("right"), [4, 2])
        self.assertRegex(self.words(self.draw("matrix", "scale")), r"0\.\d\d\* .*noisy")
        self.assertIn("hollow: noisy", self.words(self.draw("portable", "scale")))

    def test_a_folder_gets_a_file_named_for_the_kernel_and_problem(self):
        self.command("matrix", "stencil", "--problem", "n=2", "-o", "figures/")
        self.assertTrue((self.folder / "figures/efficiency-of-stencil-n-2.svg").is_file())

    def test_a_name_of_another_kind_of_file_is_refused(self):
        for command in (
            ["matrix", "stencil"],
            ["portable", "stencil"],
            ["explain", "stencil"],
            ["roofline"],
        ):
            self.assertIn("as SVG", self.command(*command, "-o", "x.pdf", code=2).stderr)
        for command in (["report"], ["export", "stencil", "--format=csv"]):
            for name in ("x.PDF", "x.svg"):
                self.assertIn("does not write", self.command(*command, "-o", name, code=2).stderr)
        self.assertEqual(list(self.folder.glob("x*")), [])

    def test_what_has_nothing_to_show_says_so(self):
        self.results.import_rows([{"kernel": "one", "platform": "p", "x": 1, "time_ms": 1}])
        words = self.words(self.draw("matrix", "one"))
        self.assertIn("needs two platforms", words)
        self.assertNotIn("0.00", words)
        refused = self.command("explain", "one", "-o", "x.svg", code=1)
        self.assertIn("nothing to draw", refused.stderr)

    def test_a_figure_can_go_down_a_pipe(self):
        self.assertIn("</svg>", self.command("matrix", "stencil", "-o", "/dev/stdout").stdout)

    def test_figures_with_like_titles_get_files_of_their_own(self):
        self.results.import_rows(
            {"kernel": kernel, "platform": platform, "x": 1, "time_ms": 1}
            for kernel in ("a_b", "A.b")
            for platform in "pq"
        )
        self.command("report", "a_b", "A.b", "-o", "r.md")
        self.assertEqual(len(list(self.folder.glob("r-figures/*efficiency*"))), 2)

    def test_a_report_has_the_same_figures(self):
        figures = [self.draw(command, "stencil") for command in ("matrix", "portable", "explain")]
        page = self.command("report", "stencil").stdout
        self.assertEqual(re.findall(r"(?s)<figure>(.*?)</figure>", page), figures)
        self.command("report", "stencil", "-o", "out/my report.md")
        links = re.findall(
            r"(?m)^!\[.*\]\(<(.*)>\)$", (self.folder / "out/my report.md").read_text()
        )
        self.assertEqual([(self.folder / "out" / link).read_text() for link in links], figures)
