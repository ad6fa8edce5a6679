"""The findings of a simulated sweep, judged by the gate's own criterion."""

from pathlib import Path

from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.findings import Commands, find
from releasegate.reports.record import CaseRecord, Plan, Regression, RunRecord, SampleRecord, Tokens, read_record
from support.project import ROOT
from support.sweep import LENGTHS, PER_CONTEXT, failures, releases

_ORIGIN = read_record(ROOT / "tests/stored/format-1/run", LAYOUTS).provenance
_BLANK = {"prompt": "", "expected": [], "answer": "", "finish": "end", "unfinished": False}


def simulated_findings(rng, differing, correlation, drop=0.0):
    old, new = releases(rng, differing, correlation, drop)
    shared = {"suite": "sweep", "tasks": ["sweep"], "outcome": "failed", "score": 0, "threshold": 0, "planned": 0}
    cases = [
        CaseRecord(
            id=str(name),
            regression=Regression(baseline=0, paired=True),
            **shared,
            **({"task": name, "length": 0} if isinstance(name, str) else {"task": "sweep", "length": name}),
        )
        for name in failures(old, new)
    ]
    places = [{"suite": "sweep", "task": "sweep", "length": length} for length in LENGTHS]
    plans = [
        Plan(**place, planned=len(own), inputs={}, per_context=PER_CONTEXT)
        for place, own in zip(places, old, strict=True)
    ]
    samples = [
        SampleRecord(
            **place, **_BLANK, index=n, prompt_tokens=0, depth=(n % 4 + rng.random()) / 4, score=now[n], before=then[n]
        )
        for place, then, now in zip(places, old, new, strict=True)
        for n in range(len(now))
    ]
    run = RunRecord(provenance=_ORIGIN, layouts=LAYOUTS, tokens=Tokens(), plans=plans, cases=cases)
    return find(run, samples, Commands(run, Path("gate-out")))
