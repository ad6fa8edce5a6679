"""What a run lacks of all that the gate file asks for, in words."""

from collections import defaultdict
from collections.abc import Sequence

from releasegate.reports.record import Covered, Gap, RunRecord

FEWEST_SAMPLES, LARGEST_MISSED_DROP = 30, 25
"""A plan with fewer samples, or that could miss a drop of this many points, is a smoke test."""
_NAMED = 4
_UNKNOWN = "This record is of format 1, which does not say whether the run was whole. Run it again to know."


def gaps(run: RunRecord) -> list[str]:
    """A line for each way in which a suite that ran is partial."""
    if run.coverage is None:
        return [_UNKNOWN]
    found: dict[tuple[str, Gap], list[Covered]] = defaultdict(list)
    for case in run.coverage:
        if case.gap:
            found[case.suite, case.gap].append(case)
    return [
        _describe(gap, cases, f"{len(cases)} of {sum(case.suite == suite for case in run.coverage)} {suite} cases")
        for (suite, gap), cases in found.items()
    ]


def missing_suites(run: RunRecord) -> list[str]:
    return [suite for suite in run.needed_suites if suite not in run.suites]


def shortfalls(run: RunRecord) -> list[str]:
    """All that stands between a run that passed and a release."""
    missing = ", ".join(missing_suites(run))
    return [*gaps(run), *([f"A release also needs: {missing} (`suites` in the gate file)."] if missing else [])]


def is_smoke_test(run: RunRecord) -> bool:
    return any(case.gap == "smoke test" for case in run.coverage or ())


def named(names: Sequence[str], most: int = _NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def _describe(gap: Gap, cases: list[Covered], count: str) -> str:
    smallest = min(cases, key=lambda case: case.planned)
    if gap == "left out":
        return f"Left out: {count}: {named([case.id for case in cases])}."
    if gap == "fewer samples":
        return f"Fewer samples than the gate file asks for: {count}, such as {smallest.planned} of {smallest.asked}."
    if gap == "not judged":
        return f"Recorded but not judged: {count}, since thresholds are off and there is no baseline."
    return (
        f"Smoke test: {count}, such as {smallest.id} with {smallest.planned} planned. A gate needs {FEWEST_SAMPLES} "
        f"samples a case, and against a baseline enough to catch a drop of {LARGEST_MISSED_DROP} points."
    )
