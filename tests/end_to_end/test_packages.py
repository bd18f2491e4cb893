"""The .deb of this build, the tarball's check, and the commit in `--version`.
`scripts/check-install` goes through whole installations."""

import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import sanitizers
from harness import BINARY, PATIENCE_S, ProductTest

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "packaging/tarball"))

from portability import is_old_enough, obstacles_in  # noqa: E402


class PackageTest(ProductTest):
    def output(self, *command, **options):
        options = {"env": self.env, "cwd": self.folder, "timeout": PATIENCE_S, **options}
        return subprocess.check_output(command, text=True, **options).strip()


class Deb(PackageTest):
    def test_it_has_everything_and_says_what_it_needs(self):
        self.need("dpkg-shlibdeps")
        if sanitizers.KINDS:
            self.skipTest("a build with sanitizers is not packaged")
        package = self.output(ROOT / "packaging/deb/assemble", Path(BINARY).parent, "out")
        depends = self.output("dpkg-deb", "--field", package, "Depends")
        self.assertRegex(depends, r"libc6 \(>= .*libsqlite3-0")
        self.assertNotRegex(depends, r"clang|g\+\+")
        self.assertIn("g++", self.output("dpkg-deb", "--field", package, "Recommends"))

        self.output("dpkg-deb", "--extract", package, ".")
        for path in (
            "include/crosstune/portable.hpp",
            "lib/python3/dist-packages/crosstune/__init__.py",
            "share/doc/crosstune/copyright",
            "share/doc/crosstune/docs/install.md",
        ):
            self.assertTrue((self.folder / "usr" / path).is_file(), path)
        templates = list(ROOT.glob("packaging/systemd/*.in"))
        self.assertEqual(len(templates), 2)
        for template in templates:
            unit = (self.folder / "usr/share/crosstune/systemd" / template.stem).read_text()
            self.assertIn('ExecStart="/usr/bin/crosstune" ', unit)
            self.assertTrue((self.folder / re.search(r"file:/(.*)", unit)[1]).is_file(), unit)
        self.assertEqual(
            self.output("usr/bin/crosstune", "--version"), self.output(BINARY, "--version")
        )
        self.assertEqual(
            self.output("usr/bin/crosstune", "space", "usr/share/crosstune/suite/himeno"),
            self.output("usr/bin/crosstune", "space", "himeno"),
        )


class OldNodes(PackageTest):
    def library(self, name, source, *flags):
        command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", name, "-L.", *flags]
        self.output(*command, input=source)

    def test_versions_compare_as_numbers(self):
        versions = "GLIBC_2.3.4 GLIBC_2.28 GLIBC_2.29 GCC_3.0 GCC_12.0.0 GLIBCXX_3.4 GLIBC_PRIVATE"
        old = list(filter(is_old_enough, versions.split()))
        self.assertEqual(old, ["GLIBC_2.3.4", "GLIBC_2.28", "GCC_3.0"])

    def test_what_a_node_would_lack_is_named(self):
        self.need("readelf")
        self.library("libplain.so", "int f(void) { return 1; }")
        user = "int f(void); int g(void) { return f(); }"
        self.library("carries.so", user, "-lplain", "-Wl,-rpath,$ORIGIN")
        self.assertEqual(obstacles_in(self.folder), [])

        self.library("elsewhere.so", user, "-lplain", f"-Wl,-rpath,{self.folder}:$ORIGIN/..")
        (self.folder / "versions").write_text("GLIBC_2.34 { f; };")
        self.library("libnew.so", "int f(void) { return 1; }", "-Wl,--version-script=versions")
        self.library("recent.so", user, "-lnew", "-Wl,-rpath,$ORIGIN")
        self.assertEqual(
            obstacles_in(self.folder),
            [
                f"elsewhere.so looks for libraries in {self.folder}",
                "elsewhere.so looks for libraries in $ORIGIN/..",
                "elsewhere.so needs libplain.so",
                "recent.so needs GLIBC_2.34",
            ],
        )


class Commit(PackageTest):
    def built_from(self, source):
        output = self.folder / "built_from.cpp"
        script = self.folder / source / "cmake/Commit.cmake"
        self.output("cmake", f"-DSOURCE={script.parents[1]}", f"-DOUTPUT={output}", "-P", script)
        return re.search(r'return "(.*)"', output.read_text())[1], output.stat().st_mtime_ns

    def test_the_command_names_it(self):
        self.assertRegex(
            self.command("--version").stdout, r"^crosstune [\d.]+ \(commit ([0-9a-f]{12}|unknown)"
        )

    def test_a_checkout_its_changes_and_an_archive_are_told_apart(self):
        self.need("git")
        tree = self.folder / "tree"
        (tree / "cmake").mkdir(parents=True)
        shutil.copy(ROOT / ".gitattributes", tree)
        script = (ROOT / "cmake/Commit.cmake").read_text()
        if "$Format" not in script:
            self.skipTest("this tree is an archive")
        (tree / "cmake/Commit.cmake").write_text(script)
        self.assertEqual(self.built_from("tree")[0], "commit unknown")

        git = ("git", "-C", tree, "-c", "user.name=a", "-c", "user.email=a@localhost")
        for step in ("init -q", "add .", "commit -qm first"):
            self.output(*git, *step.split())
        commit = "commit " + self.output(*git, "rev-parse", "HEAD")[:12]
        clean = self.built_from("tree")
        self.assertEqual(clean[0], commit)
        self.assertEqual(self.built_from("tree"), clean, "the file was written again")

        (tree / "new.cpp").touch()
        self.assertEqual(self.built_from("tree")[0], commit + ", with uncommitted changes")
        self.output(*git, "archive", "--prefix=archive/", "-o", self.folder / "a.tar", "HEAD")
        self.output("tar", "-xf", "a.tar")
        self.assertEqual(self.built_from("archive")[0], commit)


if __name__ == "__main__":
    unittest.main()
