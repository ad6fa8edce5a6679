"""One run from the jobs of a CI matrix."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from releasegate.generators.inputs import InputError
from releasegate.reports.layout import Layouts
from releasegate.reports.record import (
    CaseRecord,
    Covered,
    Provenance,
    RunRecord,
    SampleRecord,
    Tokens,
    merge_plans,
    merge_samples,
    read_run,
)

_SHARED = ("model", "weights", "seed", "demo")
_SHARED_IN_A_SUITE = ("engine", "prompt_format", "prompt_style", "argument_files")
# Where a job runs and how much it takes on at once. Any other engine setting may change answers.
_SIZING = """
    api_key_env backoff cache_dir cache_gb concurrency cpu_offload_gb data_parallel_size device device_map
    distributed_executor_backend download_dir gpu_memory_utilization kv_cache_memory_bytes max_memory max_model_len
    max_num_batched_tokens max_num_seqs offload_folder pipeline_parallel_size retries stream swap_space
    tensor_parallel_size timeout url
""".split()
_WORST_LAST = ("passed", "xfailed", "failed", "error")


def join(folders: Sequence[Path], expected: int | None, known: Layouts) -> tuple[RunRecord, list[SampleRecord]]:
    """`expected` is the number of jobs."""
    parts = {folder: read_run(folder, known) for folder in dict.fromkeys(folder.resolve() for folder in folders)}
    runs = {folder: run for folder, (run, _) in parts.items()}
    if expected is not None and len(runs) != expected:
        raise InputError(
            f"--parts={expected}, but {len(runs)} were given: {', '.join(map(str, runs))}. Run the others."
        )
    if len(parts) == 1:
        return next(iter(parts.values()))
    _check_agree(runs)
    plans = merge_plans((plan for run in runs.values() for plan in run.plans), "Give all jobs the same settings.")
    samples: dict[tuple[str, str, int, int], SampleRecord] = {}
    for _, own in parts.values():
        merge_samples(samples, own)
    tokens = Tokens(
        planned=sum(plan.tokens or plan.planned * plan.length for plan in plans),
        prompt=sum(sample.prompt_tokens for sample in samples.values()),
        prefilled=sum(run.tokens.prefilled for run in runs.values()),
        generated=sum(run.tokens.generated for run in runs.values()),
    )
    origins = [origin for run in runs.values() for origin in _origins(run)]
    # Only the part that ran a suite knows where that suite's prompts came from.
    sources = {
        name: value
        for origin in origins
        for name in ("needles", "wording")
        if (value := getattr(origin, name)) not in (None, "builtin")
    }
    joined = RunRecord(
        complete=True,
        provenance=min(origins, key=lambda origin: origin.started).model_copy(update=sources),
        layouts={suite: layout for run in runs.values() for suite, layout in run.layouts.items()},
        parts=origins,
        baseline=next((run.baseline for run in runs.values() if run.baseline), None),
        tokens=tokens,
        plans=plans,
        cases=_cases(runs),
        problems=[problem for run in runs.values() for problem in run.problems],
        needed_suites=list(dict.fromkeys(suite for run in runs.values() for suite in run.needed_suites)),
        coverage=_coverage(runs),
        comparisons=max(run.comparisons for run in runs.values()),
    )
    return joined, [samples[key] for key in sorted(samples)]


def _check_agree(runs: dict[Path, RunRecord]) -> None:
    for folder, run in runs.items():
        if not run.complete:
            raise InputError(f"{folder} is a partial run: {len(run.not_run)} of its cases are missing. Run it again.")
    for name in _SHARED:
        values = {value: folder for folder, run in runs.items() if (value := getattr(run.provenance, name)) is not None}
        if len(values) > 1:
            found = " and ".join(f"{value!r} in {folder}" for value, folder in values.items())
            raise InputError(f"The runs differ in {name}: {found}. Join runs of one model; `history` shows several.")
    first: dict[str, tuple[Path, dict[str, Any]]] = {}
    for folder, origin in ((folder, origin) for folder, run in runs.items() for origin in _origins(run)):
        setup = _setup(origin)
        for suite in origin.suites:
            other, known = first.setdefault(suite, (folder, setup))
            if differing := [name for name in known | setup if known.get(name) != setup.get(name)]:
                name = differing[0]
                raise InputError(
                    f"The parts of {suite} differ in {name}: {known.get(name)!r} in {other} and {setup.get(name)!r} "
                    f"in {folder}. Run all of a suite on the setup that you ship."
                )


def _origins(run: RunRecord) -> list[Provenance]:
    return [part.model_copy(update={"suites": part.suites or run.suites}) for part in run.parts or [run.provenance]]


def _setup(origin: Provenance) -> dict[str, Any]:
    settings = {name: value for name, value in origin.engine_settings.items() if name not in _SIZING}
    return {name: getattr(origin, name) for name in _SHARED_IN_A_SUITE} | settings


def _coverage(runs: dict[Path, RunRecord]) -> list[Covered] | None:
    """A case is as well covered as in its best part."""
    merged: dict[tuple[str, str], Covered] = {}
    for run in runs.values():
        if run.coverage is None:
            return None
        for case in run.coverage:
            known = merged.get((case.suite, case.id), case)
            merged[case.suite, case.id] = max(known, case, key=lambda case: (case.gap is None, case.planned))
    return list(merged.values())


def _cases(runs: dict[Path, RunRecord]) -> list[CaseRecord]:
    """A case that several jobs ran, as they all do a base case, counts at its worst."""
    cases: dict[tuple[str, str], CaseRecord] = {}
    for case in (case for run in runs.values() for case in run.cases):
        known = cases.get((case.suite, case.id), case)
        cases[case.suite, case.id] = max(known, case, key=lambda case: _WORST_LAST.index(case.outcome))
    return list(cases.values())
