"""What each step of a look-up gives a device that is left out, on the public results.

The device's own file judges the answer, and has no part in the settings file that gives it.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

from product import BINARY
from recorded_spaces import SHARED, hub_file

COLUMNS = [
    "Kernel",
    "Device left out",
    "Answer",
    "Step taken",
    "It expected",
    "Portable",
    "Similar platform",
    "Default",
]
HUB = SHARED / "data" / "benchmark_hub"
# Its files leave the name empty.
NAMES = {"MI250X": "AMD Instinct MI250X"}


def crosstune(*arguments: str | Path) -> Any:
    done = subprocess.run([BINARY, *arguments], check=True, capture_output=True)
    return json.loads(done.stdout)


def share_of_optimum(cache: Any, settings: dict[str, Any]) -> float | None:
    """0 if they fail on the device, and None if they were not run there."""
    rows = list(cache["cache"].values())
    optimum = min(row["time"] for row in rows if isinstance(row["time"], float))
    for row in rows:
        if all(row[name] == settings.get(name) for name in cache["tune_params_keys"]):
            return optimum / row["time"] if isinstance(row["time"], float) else 0.0
    return None


def stated_default(kernel: str) -> dict[str, Any]:
    space = json.loads((HUB / "t1" / f"{kernel}_milo.json").read_text())["ConfigurationSpace"]
    return {parameter["Name"]: parameter["Default"] for parameter in space["TuningParameters"]}


def leave_out(kernel: str, name: str, caches: dict[str, Any], folder: Path) -> list[Any]:
    others = [f"--platform={other}" for other in caches if other != name]
    file = crosstune("export", kernel, "--format=settings", "--db", folder / "db", *others)

    def ask(trusted: list[str]) -> Any:
        (folder / "file.json").write_text(json.dumps(file | {"trusted": trusted}))
        # With a mark, so that no known name has it as a part.
        platform = f"--platform={name}."
        return crosstune("best", kernel, platform, "--json", "--settings", folder / "file.json")

    def share(answer: Any, match: str) -> float | None:
        found = answer["match"] == match
        return share_of_optimum(caches[name], answer["settings"]) if found else None

    answer = ask(file["trusted"])
    return [
        share(answer, answer["match"]),
        answer["match"],
        None if answer["expected_loss"] is None else 1 - answer["expected_loss"],
        share(ask([]), "portable"),
        share(ask(["same_family", "same_device"]), "similar_platform"),
        share_of_optimum(caches[name], stated_default(kernel)),
    ]


def cell(value: Any) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)


def tables() -> list[tuple[list[str], list[list[str]]]]:
    rows = []
    for kernel in ("convolution", "dedispersion", "gemm"):
        with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
            caches = {}
            for packed in sorted((HUB / kernel).glob("*.json.xz")):
                device = packed.name.removesuffix(".json.xz")
                file = hub_file(kernel, device)
                cache = json.loads(file.read_text())
                name = cache["device_name"] or NAMES[device]
                caches[name] = cache
                names = ("--kernel", kernel, "--platform", name)
                crosstune("import", file, *names, "--json", "--db", Path(folder) / "db")
            rows += [
                [kernel, name, *leave_out(kernel, name, caches, Path(folder))] for name in caches
            ]
    figures = [[value for value in column if isinstance(value, float)] for column in zip(*rows)]
    rows.append(["Mean", *(mean(column) if column else None for column in figures[1:])])
    rows.append(["Worst", *(min(column, default=None) for column in figures[1:])])
    return [(COLUMNS, [[cell(value) for value in row] for row in rows])]
