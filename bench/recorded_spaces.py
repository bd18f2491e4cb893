"""The public results that the search benchmarks replay, unpacked once into the build folder."""

import json
import lzma
import math
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

from product import BINARY, ROOT, BenchError

SHARED = ROOT.parent / "shared"
# Holds the results that the shared folder lacks, in the same layout.
MORE_SPACES = os.environ.get("MORE_SPACES")
UNPACKED = ROOT / "build" / "recorded"
BUDGET = 200

HUB = [
    *(("convolution", device) for device in ("A100", "A4000", "MI250X", "W6600", "W7800")),
    *(("dedispersion", device) for device in ("MI250X", "W6600", "W7800")),
    *(("gemm", device) for device in ("RTX_2080_Ti", "RTX_3090", "RTX_Titan")),
]


def without_samples(text: bytes) -> bytes:
    """A cache file is mostly samples, which a replay would parse and ignore."""
    cache = json.loads(text)
    kept = {*cache["tune_params_keys"], "time"}
    for key, entry in cache["cache"].items():
        cache["cache"][key] = {name: value for name, value in entry.items() if name in kept}
    return json.dumps(cache).encode()


def unpacked(name: str) -> Path:
    is_more = MORE_SPACES and any(Path(MORE_SPACES).glob(f"{name}*"))
    folder = Path(str(MORE_SPACES)) if is_more else SHARED / "data"
    plain, packed = folder / name, folder / f"{name}.xz"
    if plain.exists():
        return plain
    if not packed.exists():
        raise BenchError(f"{packed} is missing")
    file = UNPACKED / name
    if not file.exists():
        text = lzma.decompress(packed.read_bytes())
        file.parent.mkdir(parents=True, exist_ok=True)
        part = file.with_suffix(".part")
        part.write_bytes(without_samples(text) if name.startswith("benchmark_hub") else text)
        part.rename(file)
    return file


def hub_file(kernel: str, device: str) -> Path:
    return unpacked(f"benchmark_hub/{kernel}/{device}.json")


def other_devices(kernel: str, device: str) -> list[Path]:
    files = sorted((SHARED / "data" / "benchmark_hub" / kernel).glob("*.json.xz"))
    devices = [file.name.removesuffix(".json.xz") for file in files]
    return [hub_file(kernel, other) for other in devices if other != device]


def replay(file: Path, *options: str) -> Any:
    command = [str(BINARY), "replay", str(file), "--stop-at-target", "--json", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def median_evaluations(reached: list[int | None]) -> float:
    """A median past the budget counts as twice the budget."""
    median = statistics.median(math.inf if count is None else count for count in reached)
    return median if math.isfinite(median) else 2 * BUDGET
