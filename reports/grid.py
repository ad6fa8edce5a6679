"""A suite's cases by task and length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from releasegate.detectors.verdict import Estimate
from releasegate.generators.lengths import length_label
from releasegate.reports.layout import Layout
from releasegate.reports.record import CaseRecord, RunRecord


def estimate_of(case: CaseRecord | None) -> Estimate | None:
    if case is None or case.score is None or case.low is None or case.high is None:
        return None
    return Estimate(case.score, case.low, case.high)


def average(parts: Sequence[Estimate | None], weights: Sequence[int] | None = None) -> Estimate | None:
    """None unless every part was measured: an average over what happened to work would flatter the model."""
    figures = [(part.score, part.low, part.high) for part in parts if part]
    if not figures or len(figures) < len(parts):
        return None
    return Estimate(*map(float, np.average(figures, axis=0, weights=weights)))


@dataclass(frozen=True)
class Grid:
    """Cases by task and length."""

    layout: Layout
    cases: dict[tuple[str, int], CaseRecord]
    lengths: list[int]

    @classmethod
    def of(cls, layout: Layout, cases: Sequence[CaseRecord], lengths: Sequence[int]) -> Grid:
        return cls(layout, {(case.task, case.length): case for case in cases}, sorted(set(lengths)))

    @property
    def tasks(self) -> list[str]:
        present = dict.fromkeys(task for task, _ in self.cases)
        return [task for task in dict.fromkeys([*self.layout.rows, *present]) if task in present]

    @property
    def headline_tasks(self) -> list[str]:
        """The suite's mean if it has one, or else every task."""
        return [task for task in self.tasks if task == self.layout.mean] or self.tasks

    def label(self, length: int) -> str:
        return length_label(length, self.layout.length_unit)

    def mean_case(self, length: int) -> CaseRecord | None:
        return self.cases.get((self.layout.mean or "", length))

    def mean(self, length: int) -> Estimate | None:
        return estimate_of(self.mean_case(length))

    def group(self, tasks: Sequence[str], length: int) -> Estimate | None:
        return average([estimate_of(self.cases.get((task, length))) for task in tasks])


def grids(run: RunRecord, suite: str) -> tuple[Grid, Grid]:
    """The suite's cases against their thresholds, and against the baseline. Cases that span lengths are left out."""
    layout = run.layout(suite)
    cases = [case for case in run.cases if case.suite == suite and not layout.spans_lengths(case.task)]
    lengths = [plan.length for plan in run.plans if plan.suite == suite and not layout.is_base(plan.task)]
    absolute, regressions = (
        Grid.of(layout, [case for case in cases if bool(case.regression) == kind], lengths) for kind in (False, True)
    )
    return absolute, regressions
