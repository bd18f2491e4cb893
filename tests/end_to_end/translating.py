"""Translates programs, and compiles and runs them beside their originals."""

import subprocess
import unittest
from pathlib import Path

from harness import BINARY, PATIENCE_S, ProductTest

SANITIZED = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
MODELS = (["-fopenacc", "-foffload=disable"], ["-fopenmp", "-foffload=disable"])


@unittest.skipUnless(
    Path(BINARY).with_name("crosstune-transform").exists(), "built without libclang"
)
class TranslatorTest(ProductTest):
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
            env=self.env | {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )

    def output_of(self, name, *flags, compiler=None):
        self.compile(name, *flags, compiler=compiler)
        done = self.execute()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertTrue(done.stdout)
        return done.stdout

    def assert_same_results(self, name, *options, flags=()):
        translated = self.translate(name, *options)
        expected = self.output_of(name, "-w", *flags)
        for model in MODELS:
            with self.subTest(model[0]):
                got = self.output_of(translated, *model, *SANITIZED, *flags)
                self.assertEqual(got.splitlines(), expected.splitlines())
        return translated
