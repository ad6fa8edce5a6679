"""RULER's aggregates over a run's cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from releasegate.detectors.verdict import Estimate
from releasegate.generators.lengths import length_label
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.record import CaseRecord

CATEGORIES = {
    "retrieval": [task for task in RULER_TASKS if task.startswith("niah")],
    "multi-hop tracing": ["vt"],
    "aggregation": ["cwe", "fwe"],
    "question answering": ["qa_1", "qa_2"],
}
SINGLE_NEEDLE = ["niah_single_1", "niah_single_2", "niah_single_3"]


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
        return [task for task in dict.fromkeys([*RULER_TASKS, MEAN, *present]) if task in present]

    def group(self, tasks: Sequence[str], length: int) -> Estimate | None:
        return average([estimate_of(self.cases.get((task, length))) for task in tasks])

    def single_needle_gap(self, length: int) -> Estimate | None:
        single, whole = self.group(SINGLE_NEEDLE, length), self.group([MEAN], length)
        if not (single and whole):
            return None
        return Estimate(single.score - whole.score, single.low - whole.high, single.high - whole.low)

    def averages(self) -> dict[str, Estimate | None]:
        means = [self.group([MEAN], length) for length in self.lengths]
        rising = list(range(1, len(means) + 1))
        return {"Avg": average(means), "wAvg (inc)": average(means, rising), "wAvg (dec)": average(means, rising[::-1])}

    def effective_length(self) -> str | None:
        """The greatest length at which the mean, and the mean of every shorter length, reaches its threshold."""
        reached = None
        for length in self.lengths:
            case = self.cases.get((MEAN, length))
            if case is None or case.outcome == "error":
                break
            if case.outcome != "passed":
                return reached or f"under {length_label(length)}"
            reached = length_label(length)
        return reached and f"at least {reached}"
