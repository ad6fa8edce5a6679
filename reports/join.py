"""One run from the jobs of a CI matrix."""

from collections.abc import Sequence
from pathlib import Path

from releasegate.generators.inputs import InputError
from releasegate.generators.lengths import parse_length
from releasegate.reports.explain import case_label
from releasegate.reports.record import CaseRecord, Plan, RunRecord, SampleRecord, Tokens, merge_samples, read_run

_SHARED = ("model", "weights", "prompt_format", "seed", "demo")
_WORST_LAST = ("passed", "xfailed", "failed", "error")


def join(folders: Sequence[Path], expected: int | None) -> tuple[RunRecord, list[SampleRecord]]:
    """`expected` is the number of jobs. Without it, the gate file's lengths tell whether one is missing."""
    parts = {folder: read_run(folder) for folder in dict.fromkeys(folder.resolve() for folder in folders)}
    runs = {folder: run for folder, (run, _) in parts.items()}
    if expected is not None and len(runs) != expected:
        raise InputError(
            f"--parts={expected}, but {len(runs)} were given: {', '.join(map(str, runs))}. Run the others."
        )
    if len(parts) == 1:
        return next(iter(parts.values()))
    _check_agree(runs)
    plans = _plans(runs)
    if expected is None:
        _check_lengths(runs, plans)
    samples: dict[tuple[str, str, int, int], SampleRecord] = {}
    for _, own in parts.values():
        merge_samples(samples, own)
    tokens = Tokens(
        planned=sum(plan.tokens or plan.planned * plan.length for plan in plans),
        prompt=sum(sample.prompt_tokens for sample in samples.values()),
        prefilled=sum(run.tokens.prefilled for run in runs.values()),
        generated=sum(run.tokens.generated for run in runs.values()),
    )
    origins = [origin for run in runs.values() for origin in run.parts or [run.provenance]]
    needles = next((origin.needles for origin in origins if origin.needles), None)
    joined = RunRecord(
        complete=True,
        provenance=min(origins, key=lambda origin: origin.started).model_copy(update={"needles": needles}),
        parts=origins,
        tokens=tokens,
        plans=plans,
        cases=_cases(runs),
        problems=[problem for run in runs.values() for problem in run.problems],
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


def _plans(runs: dict[Path, RunRecord]) -> list[Plan]:
    plans: dict[tuple[str, str, int], Plan] = {}
    for folder, run in runs.items():
        for plan in run.plans:
            if plans.setdefault(plan.key, plan) != plan:
                raise InputError(
                    f"{folder} has other samples of {case_label(*plan.key)}. Give all jobs the same settings."
                )
    return list(plans.values())


def _check_lengths(runs: dict[Path, RunRecord], plans: list[Plan]) -> None:
    for written in dict.fromkeys(length for run in runs.values() for length in run.provenance.gate_file_lengths):
        if not any(plan.length == parse_length(written, plan.suite) for plan in plans):
            raise InputError(
                f"No part has the gate file's length {written}. Add that job's folder, "
                f"or pass --parts={len(runs)} if these are all."
            )


def _cases(runs: dict[Path, RunRecord]) -> list[CaseRecord]:
    """A case that several jobs ran, as they do NoLiMa's base, counts at its worst."""
    cases: dict[tuple[str, str], CaseRecord] = {}
    for case in (case for run in runs.values() for case in run.cases):
        known = cases.get((case.suite, case.id), case)
        cases[case.suite, case.id] = max(known, case, key=lambda case: _WORST_LAST.index(case.outcome))
    return list(cases.values())
