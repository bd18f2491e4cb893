"""Runs crosstune as a user does, with nothing known and nothing cached."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "build" / "release" / "crosstune"
DRIVERS = {"gcc": "g++", "clang": "clang++"}


class BenchError(Exception):
    """A benchmark could not be run, or its results are wrong."""


@dataclass(frozen=True)
class Platform:
    name: str
    compiler: str
    flags: list[str]
    cores: int

    @property
    def driver(self) -> str:
        return DRIVERS[self.compiler]

    @property
    def compile_command(self) -> list[str]:
        return [self.driver, *self.flags, "-std=c++20"]


def build() -> None:
    subprocess.run([ROOT / "scripts" / "run", "--help"], check=True, stdout=subprocess.DEVNULL)


def run_cold(*arguments: str) -> Any:
    """What a command prints with --json."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("CROSSTUNE_")}
        environment |= {"XDG_CACHE_HOME": f"{folder}/cache", "XDG_STATE_HOME": f"{folder}/state"}
        command = [str(BINARY), *arguments, "--db", f"{folder}/results.db", "--json"]
        done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def platforms() -> list[Platform]:
    return [
        Platform(found["name"], found["compiler"], found["flags"], found["cores"])
        for found in run_cold("platforms")["platforms"]
        if found["backend"] == "openmp" and found["compiler"] in DRIVERS
    ]


def sweep(kernel: str, platform: Platform, *options: str) -> Any:
    """The sweep's result on the platform."""
    results = run_cold("sweep", kernel, "--platform", platform.name, *options)["results"]
    return next(result for result in results if result["platform"] == platform.name)
