"""The ways to describe a kernel, and the refusals of broken ones."""

import json
import shutil
import subprocess

from harness import CASES, ProductTest, npy, scale_manifest, scale_source


class Kinds(ProductTest):
    def test_init_writes_a_kernel_that_works_and_overwrites_nothing(self):
        for language in ("cpp", "c", "portable"):
            self.command("init", language, "--language", language)
            result = self.sweep(language, "--budget", 3, "--problem", "rows=101,columns=67")
            self.assertEqual(result["counts"], {"ok": 3})
            self.assertIn("exists", self.command("init", language, code=2).stderr)
        self.assertEqual(
            [k["name"] for k in self.json("kernels")["kernels"]], ["c", "cpp", "portable"]
        )

    def test_every_order_of_dimensions_gives_the_same_answer(self):
        self.command("init", "t", "--language", "portable")
        path = self.folder / "t/kernel.json"
        manifest = json.loads(path.read_text())
        manifest["arguments"][1]["layout"] = "input"
        manifest["parameters"] = {"layout": ["row", "column+pad"], "input": ["21", "row+pad"]}
        path.write_text(json.dumps(manifest))
        result = self.sweep("t", "--budget", 30, "--problem", "rows=150,columns=70")
        self.assertEqual(result["counts"], {"ok": 30})

    def test_code_with_fixed_strides_serves_no_other_size_or_layout(self):
        self.command("init", "t", "--language", "portable")
        path = self.folder / "t/kernel.json"
        manifest = json.loads(path.read_text())
        manifest["parameters"] = {"fixed_strides": [True], "streaming": [False], "interleave": [1]}
        path.write_text(json.dumps(manifest))
        for columns in (70, 71):
            problem = f"rows=50,columns={columns}"
            result = self.sweep("t", "--budget", 8, "--strategy", "random", "--problem", problem)
            self.assertEqual(result["counts"], {"ok": 8})

    def test_fixed_strides_leave_arrays_of_two_sizes_with_one_type(self):
        self.assertEqual(self.sweep(CASES / "two-sizes", "--budget", 2)["counts"], {"ok": 2})

    def test_a_new_portable_kernel_learns_from_the_platforms_others(self):
        first = self.sweep("stencil5", "--small", "--budget", 40)
        self.assertEqual(first["learned_from"], [])
        second = self.sweep("stencil9", "--small", "--budget", 3)
        self.assertEqual(second["learned_from"], ["stencil5"])
        self.assertEqual(
            self.sweep("jacobi", "--small", "--budget", 3, "--cold")["learned_from"], []
        )

    def test_sources_headers_libraries_and_size_macros(self):
        (self.folder / "two.c").write_text("double two(void) { return 2; }")
        subprocess.run("gcc -shared -fPIC two.c -o libtwo.so".split(), cwd=self.folder, check=True)
        files = {
            "helper.c": "double two(void); double helper(void) { return two(); }",
            "../include dir/outer.h": '#include "inner.h"',
            "../include dir/inner.h": 'extern "C" double helper();',
            "lib/libtwo.so": (self.folder / "libtwo.so").read_bytes(),
        }
        source = "#include <outer.h>\nstatic_assert(SIZE == 12 && EXTRA);\n" + scale_source(
            "if (helper() != 2) return;"
        )
        manifest = scale_manifest(
            problem_macros=True,
            include_paths=["../include dir"],
            library_paths=["lib"],
            libraries=["two", "m"],
            flags=["-DEXTRA=1"],
        )
        manifest["source"] = ["helper.c", "kernel.cpp"]
        manifest["problem"] = {"count": 100, "SIZE": 5}
        text = (
            json.dumps(manifest)
            .replace('["n"]', '["count"]')
            .replace('"value": "n"', '"value": "count"')
        )
        kernel = self.write_kernel(source, {**files, "kernel.json": text})
        self.assertEqual(self.sweep(kernel, "--problem", "SIZE=12")["counts"], {"ok": 2})
        (self.folder / "include dir/inner.h").write_text('extern "C" double helper(); // edited')
        self.assertEqual(self.sweep(kernel, "--problem", "SIZE=12")["reused"], 0)

    def test_the_compile_cache_serves_nothing_stale_or_empty(self):
        self.sweep(self.write_kernel())
        for library in self.folder.glob(".cache/crosstune/libraries/*.so"):
            library.write_text("")
        self.assertEqual(self.sweep("kernel", "--db=again.db")["compiled"], 3)
        self.assertEqual(self.sweep("kernel", "--db=cached.db")["compiled"], 0)
        kernel = self.write_kernel(
            "#include <node.h>\n" + scale_source(), include_paths=[str(self.folder)]
        )
        for code, header in enumerate(("", "#error changed")):
            (self.folder / "node.h").write_text(header)
            self.sweep(kernel, f"--db={code}.db", code=code)

    def test_inputs_and_answers_from_npy_files(self):
        arguments = scale_manifest()["arguments"]
        arguments[1]["fill"] = "in.npy"
        kernel = self.write_kernel(
            scale_source(after="out[2] += P - 1;"),
            {"in.npy": npy([1, 2, 3], [3]), "out.npy": npy([2, 4, 6], [3])},
            problem={"n": 3},
            arguments=arguments,
            verify={"expected": {"out": "out.npy"}},
        )
        self.assertIn("out[2] is 7", self.sweep(kernel)["failures"][0]["message"])
        self.assertIn("out.npy", self.command("sweep", kernel, "--problem", "n=4", code=2).stderr)

    def test_inputs_from_an_init_function_with_flushed_caches(self):
        source = scale_source("if (in[n - 1] != n - 1) return;")
        source += "void set_up(double*, double* in, int n) { while (n--) in[n] = n; }"
        result = self.sweep(self.write_kernel(source, init="set_up", cache="flushed"))
        self.assertEqual(result["counts"], {"ok": 2})

    def test_the_default_as_the_answer_is_labelled_weaker(self):
        kernel = self.write_kernel(scale_source(after="out[0] = P;"), verify=None, default={"P": 2})
        self.assertIn("Weaker", self.command("sweep", kernel).stdout)
        self.assertEqual(self.statuses("P"), {1: "wrong_result", 2: "ok"})
        self.assertEqual(self.json("best", "scale", "--platform=one")["verified_by"], "default")

    def test_strings_survive_the_compiler_and_the_store_with_each_strategy(self):
        source = scale_source(
            "TYPE a = 1, b = 2; const TYPE all[] = {LIST}; (void)all; (void)TEXT;"
        )
        parameters = {"TYPE": ["unsigned int"], "LIST": ["a,b"], "TEXT": ["\"$x 'é' \\n\""]}
        wanted = {name: values[0] for name, values in parameters.items()}
        for strategy in ("auto", "exhaustive", "random"):
            kernel = self.write_kernel(source, name=strategy, parameters=parameters)
            result = self.sweep(kernel, "--strategy", strategy, "--budget", 100)
            self.assertEqual((result["settings"], result["counts"]), (wanted, {"ok": 1}))
            self.assertEqual(self.json("best", strategy, "--platform=one")["settings"], wanted)

    def test_a_constraint_on_a_size_holds_for_each_problem(self):
        kernel = self.write_kernel(
            problem={"n": 12},
            parameters={"P": [2, 3, 4]},
            constraints=["n % P == 0"],
            default={"P": 4},
        )
        report = self.json("sweep", kernel, "--problem", "n=12", "--problem", "n=9")
        self.assertEqual([r["counts"] for r in report["results"]], [{"ok": 3}, {"ok": 1}])
        self.assertIn("stands in", report["warnings"][0])
        best = self.json("best", "scale", "--platform=one", "--problem", "n=6")
        self.assertEqual((best["match"], best["settings"]), ("nearest_problem", {"P": 3}))
        best = self.json("best", "scale", "--platform=one", "--problem", "n=10")
        self.assertEqual(best["settings"], {"P": 2})

    def test_files_as_people_save_them(self):
        text = json.dumps(scale_manifest(), indent=1).replace("{", "{ // note\n/* more */", 1)
        kernel = self.write_kernel(
            "\ufeff" + scale_source().replace("\n", "\r\n"),
            {"kernel.json": "\ufeff" + text.replace("\n", "\r\n")},
            folder="mes noyaux/échelle $1",
        )
        result = self.sweep(kernel, "--state", "état d'ici, 1", "--db", "é ?/a b.db")
        self.assertEqual(result["counts"], {"ok": 2})
        moved = shutil.move(kernel, self.folder / "moved")
        self.assertEqual(self.sweep(f"{moved}/kernel.json", "--db", "é ?/a b.db")["reused"], 2)


class Refusals(ProductTest):
    def test_a_broken_manifest_exits_2_naming_the_file_and_the_key(self):
        huge = scale_manifest()["arguments"]
        huge[0]["shape"] = ["n", "n", "n", "n"]
        for changes, words in (
            ({"files": {"kernel.json": '{\n"name": "a",,'}}, ["line 2"]),
            ({"parameter": {}}, ['"parameter"', 'did you mean "parameters"']),
            ({"constraints": ["P > 0", "Q > 1"]}, ["constraints[1]", '"Q"']),
            ({"constraints": ["4 % (P - 2) == 0"]}, ["constraints[0]", "division by zero", "P=2"]),
            ({"default": {"P": 3}}, ["default.P"]),
            ({"default": {"P": 1}, "constraints": ["P > 1"]}, ["default", "P > 1"]),
            ({"constraints": ["P > 2"]}, ["constraints[0]", "empty"]),
            (
                {"files": {"kernel.json": json.dumps(scale_manifest(source="gone.cpp"))}},
                ["source", "gone.cpp"],
            ),
            ({"arguments": huge}, ["arguments[0].shape", "memory"]),
        ):
            with self.subTest(words):
                self.write_kernel(**changes)
                done = self.command("sweep", "kernel", code=2)
                for word in ["kernel/kernel.json", *words]:
                    self.assertIn(word, done.stderr)
                self.assertEqual(done.stdout, "")
        self.assertEqual(self.json("kernels")["kernels"], [])

    def test_bad_usage_exits_2_and_says_what_is_right(self):
        self.write_kernel()
        for arguments, word in (
            ("swep", '"sweep"'),
            ("sweep", "KERNEL"),
            ("sweep himno", '"himeno"'),
            ("sweep no/such", "no/such"),
            ("sweep kernel --budget 0", "30s"),
            ("sweep kernel --strategy randm", '"random"'),
            ("sweep kernel --problem m=1", '"m"'),
            ("sweep kernel --problem n=0", "shape"),
            ("sweep kernel --platform two", "one"),
            ("sweep kernel --only P=9", "1, 2"),
            ("sweep kernel --detach", "--server"),
            ("sweep kernel --db kernel/kernel.cpp", "not a database"),
            ("sweep kernel --config kernel/kernel.json", "unknown key"),
            ("kernels --server ftp://127.0.0.1:1", "not a URL"),
            ("agent", "--server"),
            ("serve --listen nonsense", "HOST:PORT"),
        ):
            with self.subTest(arguments):
                self.assertIn(word, self.command(*arguments.split(), code=2).stderr)

    def test_nothing_found_exits_1_and_creates_nothing(self):
        for arguments in ("best x --platform one", "matrix x", "status 3"):
            self.command(*arguments.split(), code=1)
        self.assertFalse(self.db.exists())
