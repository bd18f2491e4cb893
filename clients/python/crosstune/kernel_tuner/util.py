"""Reading the results of `tune_kernel`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..server import Json

UNSHOWN = ("times", "timestamp")


def get_best_config(
    results: Iterable[Json], objective: str, objective_higher_is_better: bool = False
) -> Json:
    sign = -1 if objective_higher_is_better else 1
    return min(results, key=lambda result: sign * float(result[objective]))


def get_config_string(
    params: Mapping[str, Any],
    keys: Iterable[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> str:
    parts = []
    for name in keys or [name for name in params if name not in UNSHOWN]:
        text = f"{params[name]:.3f}" if isinstance(params[name], float) else params[name]
        parts.append(f"{name}={text}{(units or {}).get(name, '')}")
    return ", ".join(parts)
