"""Optuna's TPE, with its default options, on the recorded spaces.

Optuna is not a dependency. It is used if CROSSTUNE_OPTUNA_PYTHON, or else this interpreter, has it.
"""

import importlib
import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from recorded_spaces import BUDGET, HUB, hub_file, median_evaluations

PYTHON = os.environ.get("CROSSTUNE_OPTUNA_PYTHON", sys.executable)
# It takes hundreds of times longer than a replay does, so it gets fewer seeds.
SEEDS = 3
MAX_TRIALS = 600


def tpe_evaluations(cache: Any, seed: int) -> int | None:
    """A trial that repeats a point, or lies outside the space, costs it no evaluation."""
    optuna = importlib.import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    names = cache["tune_params_keys"]
    times = {
        tuple(entry[name] for name in names): entry["time"]
        if isinstance(entry["time"], float)
        else math.inf
        for entry in cache["cache"].values()
    }
    values = [sorted(set(column)) for column in zip(*times)]
    optimum = min(times.values())
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    seen: set[tuple[Any, ...]] = set()
    while len(seen) < BUDGET and len(study.get_trials(deepcopy=False)) < MAX_TRIALS:
        trial = study.ask()
        point = tuple(trial.suggest_categorical(name, own) for name, own in zip(names, values))
        study.tell(trial, times.get(point, math.inf))
        if point in times:
            seen.add(point)
            if optimum / times[point] >= 0.95:
                return len(seen)
    return None


def measure(file: Path) -> float:
    done = subprocess.run([PYTHON, "-B", __file__, str(file)], check=True, stdout=subprocess.PIPE)
    return median_evaluations(json.loads(done.stdout))


def tables() -> list[tuple[list[str], list[list[str]]]]:
    columns = ["Median evaluations to 95%", f"Optuna's TPE, {SEEDS} seeds"]
    if subprocess.run([PYTHON, "-c", "import optuna"], capture_output=True).returncode != 0:
        return [(columns, [["all", "not run: set CROSSTUNE_OPTUNA_PYTHON"]])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        counts = list(pool.map(measure, [hub_file(*space) for space in HUB]))
    rows = [
        [", ".join(space), f"{count:g}" if count <= BUDGET else "not reached"]
        for space, count in zip(HUB, counts)
    ]
    return [(columns, [*rows, ["**Geometric mean**", f"**{geometric_mean(counts):.0f}**"]])]


if __name__ == "__main__":
    recorded = json.loads(Path(sys.argv[1]).read_text())
    print(json.dumps([tpe_evaluations(recorded, seed) for seed in range(1, SEEDS + 1)]))
