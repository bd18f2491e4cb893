"""Results and a description of the node, in the format T4."""

from __future__ import annotations

import json
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..kernels.commands import node_platforms
from ..program import call
from ..server import Json
from ..stored import PathLike


def json_path(name: PathLike) -> Path:
    return Path(name) if Path(name).suffix == ".json" else Path(f"{name}.json")


def write_json(name: PathLike, content: Json) -> None:
    json_path(name).parent.mkdir(parents=True, exist_ok=True)
    json_path(name).write_text(json.dumps(content, indent=1, default=float) + "\n")


def store_output_file(
    output_filename: PathLike,
    results: Iterable[Json],
    tune_params: Mapping[str, Any],
    objective: str = "time",
) -> None:
    rows = [
        {
            "timestamp": result["timestamp"],
            "configuration": {name: result[name] for name in tune_params},
            "times": {"runtimes": result["times"]},
            "invalidity": "correct",
            "correctness": 1,
            "measurements": [
                {"name": name, "value": value, "unit": "ms" if name == "time" else ""}
                for name, value in result.items()
                if name not in (*tune_params, "times", "timestamp")
            ],
            "objectives": [objective],
        }
        for result in results
    ]
    metadata = {"timeunit": "milliseconds"}
    write_json(output_filename, {"schema_version": "1.0.0", "metadata": metadata, "results": rows})


def store_metadata_file(metadata_filename: PathLike) -> None:
    environment = {
        "os": platform.platform(),
        "requirements": [call(["--version"]).text().strip(), f"Python {platform.python_version()}"],
    }
    metadata = {"hardware": {"platforms": node_platforms()}, "environment": environment}
    write_json(metadata_filename, {"schema_version": "1.0.0", "metadata": metadata})
