"""How long the model takes to propose a point, by the size of the space and of its knowledge."""

import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from product import BINARY, ROOT
from recorded_spaces import SHARED

COLUMNS = [
    "Proposal in",
    "Observations",
    "Sources",
    "Set-up (ms)",
    "Median (ms)",
    "Slowest (ms)",
    "Target (ms)",
]
GEMM = SHARED / "data" / "benchmark_hub" / "t1" / "gemm_milo.json"
TILES = SHARED / "cases" / "spaces" / "nested-tiles.json"


def compile_harness(folder: Path) -> Path:
    folders = [BINARY.parent / name for name in ("tuner", "schema", "system")]
    libraries = [str(file) for folder in folders for file in folder.glob("libcrosstune_*.a")]
    program = folder / "proposal_time"
    command = ["g++", "-std=c++20", "-O2", f"-I{ROOT}", str(ROOT / "bench" / "proposal_time.cpp")]
    command += ["-Wl,--start-group", *libraries, "-Wl,--end-group"]
    command += ["-lfmt", "-lcrypto", "-lz", "-lutf8proc", "-o", str(program)]
    subprocess.run(command, check=True)
    return program


def write_unlisted_space(folder: Path) -> Path:
    """One constraint ties all 15 parameters together, so the space can only be sampled."""
    names = [f"p{i}" for i in range(15)]
    space = {
        "parameters": dict.fromkeys(names, "range(1, 11)"),
        "constraints": [f"{' + '.join(names)} <= 80"],
    }
    file = folder / "unlisted.json"
    file.write_text(json.dumps(space))
    return file


def tables() -> list[tuple[list[str], list[list[str]]]]:
    rows = []
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        program = compile_harness(Path(folder))
        for name, file, observations, sources, target in [
            ("gemm, 116,928 points", GEMM, 200, 0, 20),
            ("gemm, 116,928 points", GEMM, 200, 4, 20),
            ("gemm, 116,928 points", GEMM, 5000, 4, 100),
            ("nested tiles, 6.2 million", TILES, 200, 4, 100),
            ("nested tiles, 6.2 million", TILES, 5000, 4, 100),
            ("10^15 combinations, sampled", write_unlisted_space(Path(folder)), 5000, 4, 100),
        ]:
            command = [str(program), str(file), str(observations), str(sources)]
            setup, *proposals = [
                1e3 * float(line) for line in subprocess.check_output(command).split()
            ]
            times = [f"{figure:.1f}" for figure in (setup, median(proposals), max(proposals))]
            rows.append([name, str(observations), str(sources), *times, f"under {target}"])
    return [(COLUMNS, rows)]
