"""What is wrong does not pass, and what is right does, with no tolerance or option given."""

import json

from harness import CASES, ProductTest, scale_manifest, scale_source

REPORTED = CASES / "reported"
OK, WRONG = "ok", "wrong_result"


def arrays(out="n", fill="random", role="out", kind="f32"):
    return [
        {"name": "y", "type": kind, "shape": [out], "role": role},
        {"name": "x", "type": kind, "shape": ["n"], "fill": fill},
        {"name": "n", "type": "i32", "value": "n"},
    ]


class VerificationTest(ProductTest):
    def write(self, body, reference=None, values=(1, 2), n=4100, extra="", **changes):
        """A function `f` over `y`, `x` and `n`. With no reference, P=1 is the answer."""
        head = "(float* y, const float* x, int n)"
        source = f"#include <cmath>\n{extra}\nvoid f{head} {{ {body} }}\n"
        source += f"void g{head} {{ {reference} }}\n" if reference else ""
        usual = {"arguments": arrays(), "verify": {"reference": "g"} if reference else None}
        return self.write_kernel(
            source, entry="f", parameters={"P": values}, problem={"n": n}, **usual | changes
        )

    def verdicts(self, kernel, parameter="P", code=0):
        self.db.unlink(missing_ok=True)
        self.sweep(kernel, code=code)
        return self.statuses(parameter)


EACH = "for (int i = 0; i < n; ++i)"
FIRST = {1: OK, 2: WRONG}


class Tolerances(VerificationTest):
    def test_small_values_are_no_excuse(self):
        verdicts = self.verdicts(REPORTED / "tiny-values", "TERMS")
        self.assertEqual(verdicts, {0: WRONG, 1: WRONG, 2: OK})

    def test_large_values_do_not_hide_small_ones(self):
        scale = "(i % 4 ? 1e6f : 1e-9f)"
        kernel = self.write(
            f"{EACH} y[i] = P == 2 && i % 4 == 0 ? 0 : {scale} * x[i];",
            f"{EACH} y[i] = {scale} * x[i];",
        )
        self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})

    def test_rounding_passes_where_terms_cancel_at_any_scale(self):
        # The second difference of a smooth curve, in another order; P=3 is 1% off in one term.
        terms = (
            "P == 1 ? (a + c) - 2 * b : P == 2 ? (a - b) * 0.7f / 0.7f + c - b : a + c - 2.01f * b"
        )
        loop = "for (int i = 1; i < n - 1; ++i) "
        loop += "{{ {0} a = x[i - 1], b = x[i], c = x[i + 1]; y[i] = {1}; }}"
        for scale in (1e-12, 1.1, 1e9):
            with self.subTest(scale):
                kernel = self.write(
                    loop.format("float", terms),
                    loop.format("double", "a - 2 * b + c"),
                    (1, 2, 3),
                    n=400,
                    arguments=arrays(fill={"formula": f"{scale} * (1 + (i / 30) ** 2)"}),
                )
                self.assertEqual(self.verdicts(kernel), {1: OK, 2: OK, 3: WRONG})

    def test_a_long_sum_may_round_as_sums_do_and_no_more(self):
        self.assertEqual(set(self.verdicts(REPORTED / "long-sum", "L").values()), {OK})
        kernel = self.write(
            "float s = 0; for (int i = 0; i < n - (P - 1) * n / 500; ++i) s += x[i]; *y = s;",
            f"double s = 0; {EACH} s += x[i]; *y = s;",
            n=4_000_000,
            arguments=arrays(out=1),
        )
        self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})

    def test_a_marker_or_growing_values_do_not_hide_small_ones(self):
        for right in (
            "i % 16 ? 1e9f : 1 + x[i]",
            "i % 16 ? x[i] : 1e-19f * x[i]",
            "expf(i % 16 * 5)",
        ):
            with self.subTest(right):
                wrong = f"{EACH} y[i] = P == 2 && i % 16 == 0 ? 0 : {right};"
                self.assertEqual(self.verdicts(self.write(wrong, f"{EACH} y[i] = {right};")), FIRST)

    def test_zeros_do_not_pass_however_much_cancels(self):
        loop = "for (int i = 1; i < n - 1; ++i) y[i] = {} * (x[i - 1] - 2 * x[i] + x[i + 1]);"
        smooth = arrays(fill={"formula": "300.1 + (i / 30) ** 2 / 10"})
        kernel = self.write(loop.format("(P == 1)"), loop.format(1), n=400, arguments=smooth)
        self.assertEqual(self.verdicts(kernel), FIRST)

    def test_a_reduction_that_skips_data_has_no_rounding_to_hide_behind(self):
        loop = "for (int i = 0; i < {}; ++i)"
        for skipped, body in (
            ("n - 128", "double s = 0; {} s += x[i]; *y = s;"),
            ("n - 100", "int count = 0; {} count += x[i] < 0.5f; *y = count;"),
            ("n / 256", "*y = 0; {} *y = fmaxf(*y, x[i]);"),
        ):
            with self.subTest(body):
                variant = body.format(loop.format(f"(P == 1 ? n : {skipped})"))
                kernel = self.write(variant, body.format(EACH), n=2_000_000, arguments=arrays(1))
                self.assertEqual(self.verdicts(kernel), FIRST)

    def test_fused_operations_pass_in_tails_and_with_no_input(self):
        for body in (
            "float v = 10 * x[i] - 5; y[i] = v * (1 + tanhf(0.8f * (v + 0.045f * v * v * v)));",
            "float v = 20 * x[i] - 10; y[i] = expf(0.3f * v - v * v / 0.7f);",
            "y[i] = 0.7f * sinf(i * 0.001f + 0.3f) + 0.2f * cosf(i * 0.003f);",
            "y[i] = 0.299f * (i % 251) - 0.587f * (i % 241) + 0.288f * (i % 239);",
        ):
            with self.subTest(body):
                kernel = self.write(
                    f"{EACH} {{ {body} }}",
                    values=("off", "fast"),
                    n=50_000,
                    flags=["-march=native", "-ffp-contract={P}"],
                )
                self.assertEqual(set(self.verdicts(kernel).values()), {OK})

    def test_the_partial_results_of_a_long_sum_may_round_too(self):
        blocked = f"float s = 0, t = 0; {EACH}"
        blocked += "{ if (i % P == 0) s += t, t = 0; y[i] = s + (t += x[i]); }"
        kernel = self.write(blocked, f"float s = 0; {EACH} y[i] = s += x[i];", (1, 1024), 1 << 20)
        self.assertEqual(self.verdicts(kernel), {1: OK, 1024: OK})

    def test_a_small_step_must_be_taken(self):
        step = f"{EACH} y[i] += 1e-6f * (1 + x[i]) * y[i];"
        kernel = self.write(f"if (P == 1) {step}", step, arguments=arrays(role="inout"))
        self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})

    def test_a_stated_atol_holds_and_is_remarked_on_if_zeros_pass(self):
        kernel = self.copy_case("reported/tiny-values")
        manifest = json.loads((kernel / "kernel.json").read_text())
        manifest["verify"]["atol"] = 1e-6
        (kernel / "kernel.json").write_text(json.dumps(manifest))
        report = self.json("sweep", kernel)
        self.assertIn("even zeros pass", report["warnings"][0])
        self.assertEqual(report["results"][0]["counts"], {OK: 3})
        # The version is the same without it, and the verdicts are not.
        again = self.json("sweep", REPORTED / "tiny-values")
        self.assertEqual(again["version"], report["version"])
        self.assertEqual(again["results"][0]["counts"], {OK: 1, WRONG: 2})


class Calls(VerificationTest):
    SLOW = "if (P == 1) for (volatile int i = 0; i < 20 * n; i = i + 1) {}"

    def test_a_winner_that_is_wrong_now_and_then_is_found_out(self):
        for call in (1, 3, 60):
            with self.subTest(call):
                fault = f"static int calls; if (P == 2 && ++calls == {call}) out[7] = 0;"
                kernel = self.write_kernel(scale_source(self.SLOW, fault))
                self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})
        self.assertEqual(self.verdicts(REPORTED / "sometimes-wrong", "M"), {0: OK, 1: WRONG})

    def test_one_mismatch_is_final(self):
        once = f'if (P == 2 && mkdir("{self.folder}/once", 0700) == 0) out[7] = 0;'
        kernel = self.write_kernel("#include <sys/stat.h>\n" + scale_source(self.SLOW, once))
        self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})
        self.command("profile", kernel, "--settings", "P=2", code=1)
        self.assertEqual(self.statuses("P")[2], WRONG)

    def test_a_winner_cannot_lean_on_what_another_variant_set_up(self):
        lean = 'if (P == 1) setenv("READY", "1", 1); else if (!getenv("READY")) out[7] = 0;'
        kernel = self.write_kernel("#include <cstdlib>\n" + scale_source(self.SLOW, lean))
        self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})

    def test_a_command_never_passes_on_an_earlier_runs_file(self):
        verdicts = self.verdicts(REPORTED / "stale-output", "m")
        self.assertEqual(verdicts, {"right": OK, "nothing": WRONG})
        script = '[ $1 = 2 ] || { sleep 0.01; echo 42 > "$2"; }'
        for name, file, check, shipped in (
            ("outside", self.folder / "out", ["grep", "42", self.folder / "out"], {}),
            ("script", self.folder / "o", ["sh", "c.sh"], {"c.sh": f"grep 42 {self.folder}/o"}),
            ("unnamed", "out", ["sh", "-c", "grep 42 o?t"], {}),
            ("shipped", "out", ["sh", "-c", "grep 42 o?t"], {"out": "0"}),
        ):
            with self.subTest(name):
                kernel = self.write_command(
                    {"p.sh": script, **shipped},
                    sources=["p.sh", *shipped],
                    run=["sh", "p.sh", "{P}", str(file)],
                    verify={"command": list(map(str, check))},
                )
                self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG})


class DefaultAsAnswer(VerificationTest):
    def doubt(self, kernel):
        """The message, which a second sweep repeats. There is no best after either."""
        self.db.unlink(missing_ok=True)
        first, second = (self.sweep(kernel, code=1) for _ in range(2))
        self.assertEqual((first["settings"], first["error"]), (None, second["error"]))
        self.command("best", kernel, code=1)
        return first["error"]

    def test_a_default_that_leaves_out_what_others_write_does_not_win(self):
        message = self.doubt(REPORTED / "faulty-default")
        self.assertIn("leaves 4 elements unwritten that T=1 and T=4 write", message)
        in_place = self.write(
            "for (int i = 0; i < n / P * P; ++i) y[i] += x[i];",
            values=(64, 4),
            arguments=arrays(role="inout"),
        )
        self.assertIn("leaves 4 elements", self.doubt(in_place))

    def test_a_default_that_others_agree_against_does_not_win(self):
        body = f"float s[P] = {{}}; {EACH} s[i % P] += x[i]; *y = 0; for (float v : s) *y += v;"
        kernel = self.write(body, None, (1, 256, 1024), 2_000_000, arguments=arrays(1, 0.1))
        message = self.doubt(kernel)
        self.assertIn("P=1024 and P=256 agree with each other", message)
        rtol = float(message.split('"rtol": ')[1].split()[0])
        kernel = self.write(
            body, None, (1, 256, 1024), 2_000_000, arguments=arrays(1, 0.1), verify={"rtol": rtol}
        )
        self.assertEqual(set(self.verdicts(kernel).values()), {OK})

    def test_one_integer_sum_against_another_is_no_verdict(self):
        source = "void f(long* y, const long* x, int n) { *y = 0; for (n -= P; n--;) *y += x[n]; }"
        kernel = self.write_kernel(
            source, entry="f", verify=None, arguments=arrays(1, kind="i64"), problem={"n": 99_999}
        )
        self.assertNotIn("rtol", self.doubt(kernel))

    def test_a_commands_default_is_doubted_too(self):
        kernel = self.write_command(
            {"p.sh": "[ $1 = 1 ] && echo sum 41 || echo sum 42"},
            sources="p.sh",
            parameters={"P": [1, 2, 3]},
            run=["sh", "p.sh", "{P}"],
            verify={"pattern": r"sum (\d+)"},
        )
        self.assertIn("P=2 and P=3 agree", self.doubt(kernel))

    def test_a_best_goes_when_more_values_bring_its_default_into_doubt(self):
        body = "for (int i = 0; i < n / P * P; ++i) y[i] = x[i];"
        self.sweep(self.write(body, values=(64, 128)))
        self.sweep(self.write(body, values=(64, 128, 4)), code=1)
        self.command("best", "scale", code=1)
        self.sweep(self.write(body, values=(64, 128)))

    def test_variants_that_are_plainly_faulty_cast_no_doubt(self):
        body = f"{EACH} if (i < n / 2 || P / 2 != 1) y[i] = P < 4 ? x[i] : P < 6 ? 0 : P;"
        verdicts = self.verdicts(self.write(body, values="range(1, 8)"))
        self.assertEqual(verdicts, {1: OK} | dict.fromkeys(range(2, 8), WRONG))


class OwnCheck(VerificationTest):
    CHECK = """bool same(const char*, const void* a, const void* b, long n) {
        const float *got = (const float*)a, *expected = (const float*)b; %s }"""

    def test_a_check_that_a_nan_would_pass_never_sees_one(self):
        check = "while (n--) if (fabs(got[n] - expected[n]) > 1e-3) return false; return true;"
        body = (
            "for (int i = 0; i < (P == 2 ? n - 1 : n); ++i) y[i] = P == 3 ? NAN : i > 9 ? 0 : x[i];"
        )
        kernel = self.write(
            body,
            f"{EACH} y[i] = i > 9 ? 0 : x[i];",
            (1, 2, 3),
            extra=self.CHECK % check,
            verify={"reference": "g", "check": "same"},
        )
        self.assertEqual(self.verdicts(kernel), {1: OK, 2: WRONG, 3: WRONG})

    def test_fewer_partial_minima_are_right(self):
        check = """float p = 9, q = 9; while (n--) p = fminf(p, got[n]), q = fminf(q, expected[n]);
            return p == q;"""
        body = f"""for (int g = 0; g < P; ++g) y[g] = 9;
            {EACH} y[i % P] = fminf(y[i % P], x[i] + (P == 2));"""
        kernel = self.write(
            body,
            values=(8, 4, 16, 2),
            extra=self.CHECK % check,
            arguments=arrays(16, {"random": [1, 2]}),
            verify={"check": "same"},
        )
        self.assertEqual(self.verdicts(kernel), {8: OK, 4: OK, 16: OK, 2: WRONG})

    def test_reductions_on_a_device(self):
        self.use_backend("opencl")
        self.assertEqual(self.verdicts(REPORTED / "partial-sums", "GROUPS"), {4: OK, 16: OK})
        t1_file = REPORTED / "t1-writeonly-accumulator/t1.json"
        self.assertEqual(self.verdicts(t1_file, "WG"), {16: OK, 32: OK})


class Signatures(ProductTest):
    def test_what_the_text_shows_is_refused_by_check_and_by_sweep(self):
        refusal = self.command("check", REPORTED / "check-argument-mismatch", code=2).stderr
        self.assertIn('none is for "int m"', refusal)
        for language, old, new, words in (
            ("cpp", "const double* in", "const float* in", '"in", of type f64'),
            ("c", "const double* in", "const long in[]", '"in", of type f64'),
            ("c", "int n", "int* n", '"n", a scalar of type i32'),
            ("cpp", "int n", "signed char n", '"n", a scalar'),
            ("cpp", "double* out", "double** out", '"out"'),
            ("c", ", int n", "", 'no parameter takes "n"'),
        ):
            source = scale_source().replace(old, new, 1)
            for command in ("check", "sweep"):
                with self.subTest((command, new)):
                    kernel = self.write_kernel(source, language=language)
                    self.assertIn(words, self.command(command, kernel, code=2).stderr)

    def test_bytes_and_other_functions_of_the_name_are_no_misfit(self):
        source = "struct other { int scale(int x) { return x; } };\n"
        source += "auto scale(double* out, unsigned char* in, int n) -> void { *out = *in + P; }"
        kernel = self.write_kernel(source.replace("unsigned char", "double"), verify=None)
        self.command("check", kernel)
        files = {"k.c": "void scale(double* out, unsigned char* in, int n) { *out = *in + P; }"}
        kernel = self.write_kernel(files=files, sources="k.c", language="c", verify=None)
        self.command("check", kernel)

    def test_a_device_gets_no_conversion(self):
        refusal = self.command("check", REPORTED / "opencl-scalar-type", code=2).stderr
        self.assertIn('"n", a scalar of type i32, does not fit parameter 3', refusal)

    def hidden(self, language, file, head, **changes):
        """The check's output for a kernel whose `real` is f32, then f64."""
        for real, code in (("float", 1), ("double", 0)):
            source = f"typedef {real} real;\n{head} {{ out[0] = in[0] + P; }}\n"
            kernel = self.write_kernel(
                files={file: source}, sources=file, language=language, verify=None, **changes
            )
            done = self.command("check", kernel, code=None)
            if language == "cuda" and "was not found; `crosstune doctor`" in done.stderr:
                self.skipTest(done.stderr)
            self.assertEqual(done.returncode, code, done.stdout + done.stderr)
            self.assertEqual("argument in, of type f64" in done.stdout, code == 1, done.stdout)

    def test_a_typedef_hides_nothing_on_the_host(self):
        for language, file in (("c", "k.c"), ("cpp", "k.cpp")):
            self.hidden(language, file, "void scale(double* out, const real* in, int n)")

    def test_a_typedef_hides_nothing_in_cuda(self):
        head = "__global__ void scale(double* out, const real* in, int n)"
        self.hidden("cuda", "k.cu", head, grid=1)

    def test_a_typedef_hides_nothing_in_opencl(self):
        self.use_backend("opencl")
        head = "kernel void scale(global double* out, global const real* in, int n)"
        self.hidden("opencl", "k.cl", head, grid=1, block=1)

    def test_a_fortran_procedure_outside_a_module_is_checked(self):
        self.need("gfortran")
        source = """subroutine scale(out, in, n)
            integer :: n
            real(8) :: out(n)
            real(%d) :: in(n)
            out = in * P / P
            end subroutine
            """
        for kind, code in ((4, 1), (8, 0)):
            kernel = self.write_kernel(
                files={"k.f90": source % kind}, sources="k.f90", language="fortran", verify=None
            )
            done = self.command("check", kernel, code=code)
            self.assertEqual('"in", of type f64, does not fit' in done.stdout, code == 1)

    def test_arguments_in_another_order_than_their_names_are_remarked_on(self):
        arguments = scale_manifest()["arguments"]
        arguments[0]["name"], arguments[1]["name"] = "in", "out"
        done = self.command("check", self.write_kernel(arguments=arguments))
        self.assertIn("is their order right?", done.stderr)


class Parameters(ProductTest):
    def test_one_that_nothing_uses_is_not_tuned(self):
        self.configure({"name": "one"}, {"name": "two"})
        kernel = self.write_kernel(parameters={"P": [1, 2], "TIEL": [1, 2, 4]})
        report = self.json("sweep", kernel)
        self.assertIn('nothing uses "TIEL"', report["warnings"][0])
        tuned = [(result["counts"], list(result["settings"])) for result in report["results"]]
        self.assertEqual(tuned, [({OK: 2}, ["P"])] * 2)
        self.assertEqual(self.json("matrix", "scale")["scored_cells"], 2)
        for question in ([], ["--problem=n=7"], ["--platform=new"]):
            best = self.json("best", "scale", *question)
            self.assertEqual(list(best["settings"]), ["P"], best)

    def test_the_same_on_a_device_and_in_a_command(self):
        command = self.write_command({}, run=["echo", "P"], verify={"pattern": "P"})
        self.assertEqual(self.sweep(command)["settings"], {})
        self.use_backend("opencl")
        result = self.sweep(REPORTED / "misspelt-parameter")
        self.assertEqual((result["settings"], result["counts"]), ({}, {OK: 1}))

    def test_a_use_that_the_text_hides_counts(self):
        (self.folder / "node.h").write_text("enum { value = Q };")
        for source, changes in (
            ("#define JOIN(a, b) a##b\nint q = JOIN(Q, _X);", {"parameters": {"Q_X": [1, 2]}}),
            (f'#include "{self.folder}/node.h"', {"parameters": {"Q": [1, 2]}}),
            ("", {"parameters": {"level": [1, 2]}, "flags": ["-O{level}"]}),
        ):
            kernel = self.write_kernel(source + "\n" + scale_source(), **changes)
            self.assertEqual(self.sweep(kernel)["counts"], {OK: 2})

    def test_a_mention_that_has_no_effect_is_no_use(self):
        for text in (
            "#ifndef Q\n#define Q 4\n#endif",
            "#if 0\nint q = Q;\n#endif",
            'auto q = "Q";',
        ):
            with self.subTest(text):
                source = f"#include <malloc.h>\n{text}\n{scale_source()}"
                kernel = self.write_kernel(source, parameters={"Q": [1, 2]})
                self.assertIn('nothing uses "Q"', self.command("check", kernel).stderr)

    def test_one_that_the_source_overrides_is_not_taken_to_work(self):
        source = scale_source().replace("#endif", "#endif\n#define P 1\n", 1)
        (failure,) = self.sweep(self.write_kernel(source))["failures"]
        self.assertEqual(failure["settings"], {"P": 2})
        self.assertIn("defines P itself", failure["message"])
