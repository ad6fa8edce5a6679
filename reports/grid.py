"""A suite's cases by task and length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from releasegate.detectors.verdict import Estimate
from releasegate.generators.nolima.samples import ALL_DEPTHS, DEPTH_TASKS
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.record import CaseRecord

_ROW_ORDER = [*RULER_TASKS, MEAN, *DEPTH_TASKS, ALL_DEPTHS]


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

    cases: dict[tuple[str, int], CaseRecord]
    lengths: list[int]

    @classmethod
    def of(cls, cases: Sequence[CaseRecord], lengths: Sequence[int]) -> "Grid":
        return cls({(case.task, case.length): case for case in cases}, sorted(set(lengths)))

    @property
    def tasks(self) -> list[str]:
        present = dict.fromkeys(task for task, _ in self.cases)
        return [task for task in dict.fromkeys([*_ROW_ORDER, *present]) if task in present]

    @property
    def headline_tasks(self) -> list[str]:
        """The suite's mean if it has one, or else every task."""
        return [task for task in self.tasks if task in (MEAN, ALL_DEPTHS)] or self.tasks

    def group(self, tasks: Sequence[str], length: int) -> Estimate | None:
        return average([estimate_of(self.cases.get((task, length))) for task in tasks])
