"""`tune_kernel` and `run_kernel`."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..errors import Error, InputError, Unsupported
from ..kernels.arrays import on_host
from ..kernels.commands import call_once, measurements_of, sweep_kernel, why_no_best
from ..kernels.description import listed, parameters_of
from ..kernels.expressions import Parameters, constraint_of, plain
from ..kernels.folder import Kernel
from ..program import is_watched
from ..server import Json
from ..stored import Store
from .cache_file import CacheFile
from .compilers import platform_for
from .source_text import SELECTOR
from .translation import Call, evaluate, kernel_of
from .util import get_best_config, get_config_string

STRATEGIES = {
    "brute_force": "exhaustive",
    "random_sample": "random",
    "genetic_algorithm": "evolution",
    "bayes_opt": "model",
    "mls": "local",
    "greedy_mls": "local",
}
USUAL_EVALUATIONS = 100
# For each option that is not honoured: its default, and why it takes no other value.
REFUSED = {
    "device": (0, "choose the device with CUDA_VISIBLE_DEVICES, or in the agent's config"),
    "platform": (0, "choose the device in the agent's config"),
    "texmem_args": (
        None,
        "CUDA 12 has no texture references; pass a texture object in kernel.json",
    ),
    "log": (None, "set verbose, to see why variants fail"),
    "simulation_mode": (None, "`crosstune replay` searches a cache file"),
    "parallel": (None, "give True, since compiles always use all cores; a server uses all nodes"),
    "observers": (None, "variants run in another process, where no observer is called"),
    "objectives": (None, "a sweep has one objective"),
}
# How a worker tells of a write to an input.
WROTE_TO_INPUT = 'the role "in"'


def _refuse(**options: Any) -> None:
    for name, value in options.items():
        default, reason = REFUSED[name]
        if value != default and (value or default):
            raise Unsupported(f"{name}: this is not honoured: {reason}")


def _search(strategy: Any, options: Mapping[str, Any] | None, seed: int | None) -> list[str]:
    name = strategy or "brute_force"
    if not isinstance(name, str) or name not in STRATEGIES:
        raise Unsupported(f"strategy: {name!r} is none of {', '.join(STRATEGIES)}")
    limits = dict(options or {})
    if others := sorted(set(limits) - {"max_fevals", "time_limit"}):
        raise Unsupported(f"strategy_options: {others[0]}: only max_fevals or time_limit is taken")
    if len(limits) > 1:
        raise Unsupported("strategy_options: give max_fevals or time_limit, not both")
    budget = f"{limits['time_limit']}s" if "time_limit" in limits else limits.get("max_fevals")
    budget = budget or (None if name == "brute_force" else USUAL_EVALUATIONS)
    search = {"strategy": STRATEGIES[name], "budget": budget, "seed": seed}
    return [f"--{key}={value}" for key, value in search.items() if value is not None]


def _platform(kernel: Kernel, call: Call, quiet: bool) -> Json:
    """Empty if there is no GPU."""
    found = platform_for(kernel.manifest["language"], call.compiler, call.compiler_options or ())
    if found and not quiet:
        print(f"Using: {found['device']} ({found['name']})")
    return found or {}


def _in_listed_order(measurements: list[Json], parameters: Parameters) -> list[Json]:
    for one in measurements:
        one["settings"] = {name: one["settings"][name] for name in parameters}
    places = {name: list(values).index for name, values in parameters.items()}
    return sorted(measurements, key=lambda one: [places[k](v) for k, v in one["settings"].items()])


def _result_of(measurement: Json, metrics: Mapping[str, Any]) -> Json:
    result = {
        **measurement["settings"],
        "time": measurement["time_ns"] / 1e6,
        "times": [sample / 1e6 for sample in measurement["samples_ns"]],
        "timestamp": measurement["measured_at"],
    }
    for name, metric in metrics.items():
        result[name] = metric(result) if callable(metric) else evaluate(metric, result)
    return result


def _heading(call: Call, platform: Json) -> Json:
    size = call.problem_size
    size = list(map(plain, size)) if isinstance(size, (list, tuple)) else plain(size)
    names = {"device_name": platform["device"], "kernel_name": call.kernel_name}
    return {**names, "problem_size": "callable" if callable(size) else size}


def _sweep(call: Call, kernel: Kernel, options: list[str], quiet: bool) -> tuple[Json, list[Json]]:
    """The sweep's report and its measurements."""
    store, progress = Store(is_local=True), is_watched() and not quiet
    report = sweep_kernel(store, kernel, options, progress)
    found = measurements_of(store, report, kernel.manifest["parameters"])
    # Kernel Tuner lets a kernel write to every array. If none passes, this one may do so.
    if all(one["status"] != "ok" for one in found):
        if any(WROTE_TO_INPUT in one["message"] for one in found):
            report = sweep_kernel(store, kernel_of(call, all_written=True), options, progress)
            found = measurements_of(store, report, kernel.manifest["parameters"])
    return report, found


def _sweep_the_rest(
    call: Call, cache: CacheFile, options: list[str], quiet: bool
) -> tuple[Json, list[Json]]:
    """Of the variants that the file lacks. With none, the report is empty."""
    stated = [
        constraint_of(one, call.tune_params, "restrictions") for one in listed(call.restrictions)
    ]

    def is_allowed(_settings: Any) -> bool:
        return all(evaluate(one, _settings) for one in stated)

    known = [one for one in cache.measurements() if is_allowed(one["settings"])]
    rest = constraint_of(lambda _p: is_allowed(_p) and _p not in cache, call.tune_params, "cache")
    if rest == "False":
        return {}, known
    call = replace(call, restrictions=rest)
    report, found = _sweep(call, kernel_of(call), options, quiet)
    return report, known + found


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    restrictions: Any = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Any = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Any = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: Any = None,
    iterations: int | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: Any = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: Any = None,
    metrics: Mapping[str, Any] | None = None,
    simulation_mode: Any = None,
    parallel: Any = None,
    observers: Any = None,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
    objectives: Any = None,
    seed: int | None = None,
) -> tuple[list[Json], Json]:
    """The valid variants with their times in milliseconds, and the facts of the run.

    Among the facts, `best_config` is the winner and `failed` has the variants that are not valid.
    """
    _refuse(device=device, platform=platform, texmem_args=texmem_args, log=log)
    _refuse(simulation_mode=simulation_mode, observers=observers)
    _refuse(parallel=None if parallel is True else parallel, objectives=objectives)
    metrics, objective = metrics or {}, objective or "time"
    if not isinstance(objective, str) or objective not in ("time", *metrics):
        raise Unsupported(f"objective: {objective!r} is neither the time nor one of the metrics")
    is_time = objective == "time" and not objective_higher_is_better
    if not is_time and strategy not in (None, "brute_force", "random_sample"):
        raise Unsupported(f"objective: the strategy {strategy} searches only for the lowest time")
    if SELECTOR in tune_params:
        raise InputError(f'tune_params: the name "{SELECTOR}" is taken')
    call = Call(
        *(kernel_name, kernel_source, problem_size, arguments, parameters_of(tune_params)),
        *((grid_div_x, grid_div_y, grid_div_z), lang, smem_args, cmem_args),
        *(compiler, compiler_options, defines, block_size_names),
        restrictions=restrictions,
        answer=answer,
        atol=atol,
        verify=verify,
        iterations=iterations,
    )
    options, kernel = _search(strategy, strategy_options, seed), kernel_of(call)
    used = _platform(kernel, call, quiet)
    options += [f"--platform={used['name']}"] if used else []
    file = CacheFile(cache, _heading(call, used), call.tune_params) if cache and used else None
    file_had_any = bool(file)
    if file:
        report, found = _sweep_the_rest(call, file, options, quiet)
    else:
        report, found = _sweep(call, kernel, options, quiet)
    if all(one["status"] != "ok" for one in found) or report.get("state", "done") != "done":
        raise why_no_best(report) if report else Error(f"cache: {cache} has no valid variant")
    found = _in_listed_order(found, call.tune_params)

    results = [_result_of(one, metrics) for one in found if one["status"] == "ok"]
    failed = [
        {**one["settings"], "status": one["status"], "message": one["message"]}
        for one in found
        if one["status"] != "ok"
    ]
    if file is not None:
        file.add(results, failed)
    if wrong := [one for one in failed if one["status"] in ("wrong_result", "crash")]:
        first = get_config_string(wrong[0])
        warnings.warn(f"{len(wrong)} variants are wrong or crash, such as {first}", stacklevel=2)
    # The winner of the final round, which is a better judge of close times than the search.
    winner = report["results"][0]["settings"] if is_time and not file_had_any else None
    won = [one for one in results if winner and all(one[k] == winner[k] for k in tune_params)]
    best = get_best_config(won or results, objective, bool(objective_higher_is_better))
    if not quiet:
        for one in [*results, *(failed if verbose else ())]:
            print(get_config_string(one, units={"time": "ms"}))
        print(f"best by {objective}:\n{get_config_string(best, units={'time': 'ms'})}")
    return results, {
        "device_name": used["device"],
        "platform_name": used["name"],
        "compiler_options": compiler_options,
        "kernel": f"{report['kernel']}@{report['version']}" if report else None,
        "best_config": best,
        "failed": failed,
    }


def run_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Any = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: Any = None,
) -> list[Any]:
    """The arguments as one call leaves them. The arrays that are passed in stay as they are."""
    _refuse(device=device, platform=platform, texmem_args=texmem_args, log=log)
    values = [on_host(one, f"arguments[{i}]") for i, one in enumerate(arguments)]
    parameters = parameters_of({name: [value] for name, value in params.items()})
    call = Call(
        *(kernel_name, kernel_source, problem_size, values, parameters),
        *((grid_div_x, grid_div_y, grid_div_z), lang, smem_args, cmem_args),
        *(compiler, compiler_options, defines, block_size_names),
    )
    kernel = kernel_of(call)
    name = _platform(kernel, call, quiet).get("name")
    try:
        return call_once(kernel, values, name)
    except Error as error:
        if WROTE_TO_INPUT not in str(error):
            raise
    return call_once(kernel_of(call, all_written=True), values, name)
