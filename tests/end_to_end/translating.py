"""Translates programs, and compiles and runs them beside their originals."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BINARY, CASES, PATIENCE_S, ProductTest

SANITIZED = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
MODELS = (["-fopenacc", "-foffload=disable"], ["-fopenmp", "-foffload=disable"])
OFFLOAD = ["-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", "-w"]


@unittest.skipUnless(
    Path(BINARY).with_name("crosstune-transform").exists(), "built without libclang"
)
class TranslatorTest(ProductTest):
    def setUp(self):
        super().setUp()
        shutil.copy(CASES / "transform/show.h", self.folder)

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def translate(self, name, *options):
        output = f"translated{Path(name).suffix}"
        self.command("transform", name, "-o", output, *options)
        return output

    def compile(self, name, *flags, compiler=None):
        """Returns the compiler's messages."""
        compiler = compiler or ("gcc" if name.endswith(".c") else "g++")
        command = [compiler, name, *flags, "-lm", "-o", "program"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def execute(self, *arguments):
        return subprocess.run(
            [self.folder / "program", *arguments],
            env=self.env | {"OMP_NUM_THREADS": "2"},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )

    def output(self, *arguments):
        done = self.execute(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertTrue(done.stdout)
        return done.stdout

    def output_of(self, name, *flags, compiler=None):
        self.compile(name, *flags, compiler=compiler)
        return self.output()

    def assert_same_results(self, name, *options, flags=()):
        translated = self.translate(name, *options)
        expected = self.output_of(name, "-w", *flags)
        for model in MODELS:
            with self.subTest(model[0]):
                got = self.output_of(translated, *model, *SANITIZED, *flags)
                self.assertEqual(got.splitlines(), expected.splitlines())
        return translated

    def outcome(self, source, **options):
        """Asserts that the translation prints what the original does, and tells how it ran: on the
        copy, `direct` or with `checked` uses; or in the `original` layout."""
        (how,) = self.outcomes(source, [()], **options)
        return how

    def outcomes(self, source, runs, name="a.c", flags=(), sanitized=True, may_refuse=False):
        """The same for each run's arguments, from one translation and one set of builds."""
        translated = f"translated{Path(name).suffix}"
        command = [BINARY, "transform", self.write(name, source), "-o", translated]
        done = subprocess.run(
            command, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        if may_refuse and done.returncode == 2:
            self.assertRegex(done.stderr, rf"{name}:\d+:\d+: a escapes")
            return ["refused"] * len(runs)
        self.assertEqual(done.returncode, 0, done.stderr)
        flags = [*flags, "-w", *(["-std=c++20"] if name.endswith(".cpp") else [])]
        self.compile(name, *flags)
        expected = [self.output(*run) for run in runs]
        for options in ([*MODELS[0], "-O2"], [*MODELS[1], *SANITIZED])[: 1 + sanitized]:
            self.compile(translated, *options, *flags)
            self.assertEqual([self.output(*run) for run in runs], expected)
        checks = re.search(r"_ct\d+_(element|redirect)\(", (self.folder / translated).read_text())
        on_copy = "checked" if checks else "direct"
        said = [self.execute(*run).stderr for run in runs]
        return ["original" if "runs in the original layout" in text else on_copy for text in said]

    def require_device(self):
        probe = "int main() { int x = 0;\n#pragma omp target map(to: x)\nx = 1; return x; }"
        command = ["clang", self.write("probe.c", probe), *OFFLOAD, "-o", "program"]
        if subprocess.run(command, cwd=self.folder).returncode or self.execute().returncode:
            self.skipTest("clang cannot offload to the host's processor")
