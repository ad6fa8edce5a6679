"""A case's verdict, against a threshold or sample by sample against a baseline."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from releasegate.detectors.sequential import Decision, Scores, SequentialTest


@dataclass(frozen=True)
class Estimate:
    """A score from 0 to 100, with the interval that holds the whole plan's."""

    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Criterion:
    """Would the whole plan's score reach `threshold`, from 0 to 100?"""

    planned_rounds: int
    threshold: float
    cases: int
    paired_with: Scores | None = None
    """An earlier run's scores on the same samples. Testing the differences removes the noise that both share."""
    exhaustive: bool = False
    """Wait for every planned round, and give the exact verdict."""
    reduce: Callable[[Scores], Scores] | None = None
    """Turns an exhaustive plan's scores into those whose mean counts."""

    def decide(self, scores: Scores) -> Decision | None:
        if not self.exhaustive:
            return self._test.decide(self._tested(scores))
        complete = len(scores) == self.planned_rounds
        return Decision(self._test.reaches(self._tested(scores)), len(scores)) if complete else None

    def estimate(self, scores: Scores) -> Estimate:
        values = self._tested(scores)
        return Estimate(*map(self._as_score, (float(values.mean()), *self._test.interval(values))))

    def rounds_surely_needed(self, scores: Scores, look_ahead: int) -> int:
        """No scores to come can give a verdict before this round."""
        if self.exhaustive:
            return self.planned_rounds
        best = np.ones((look_ahead, scores.shape[1]))
        return min(self._test.rounds_if(self._tested(scores), future) for future in (best, 1 - best))

    def rounds_expected(self, scores: Scores) -> int:
        """The rounds that the verdict takes if the scores go on as they began."""
        if self.exhaustive or not len(scores):
            return self.planned_rounds
        values = self._tested(scores)
        return self._test.rounds_if(values, np.resize(values, (self.planned_rounds, scores.shape[1])))

    @cached_property
    def _test(self) -> SequentialTest:
        threshold = self.threshold / 100
        # No score falls under 0, but the differences of a model that scores 0 would take the whole plan to show it.
        if self.paired_with is not None and threshold > 0:
            threshold = (threshold - self._earlier_mean + 1) / 2
        return SequentialTest(self.planned_rounds, threshold, self.cases)

    @cached_property
    def _earlier_mean(self) -> float:
        return 0 if self.paired_with is None else float(self.paired_with.mean())

    def _tested(self, scores: Scores) -> Scores:
        if self.reduce:
            return self.reduce(scores)
        return scores if self.paired_with is None else (scores - self.paired_with[: len(scores)] + 1) / 2

    def _as_score(self, value: float) -> float:
        mean = value if self.paired_with is None else self._earlier_mean + 2 * value - 1
        return round(100 * min(1.0, max(0.0, mean)), 6)
