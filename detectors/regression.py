"""Did the score drop by more than the margin, and by more than chance explains?

A retrained model of equal quality loses some answers and gains as many. Chance is judged on the whole plan by a sign
test, in the normal form that also takes partial credit (McNemar's, for scores of 0 or 1): the changes sum to a loss
of more than z times the root of their summed squares.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from releasegate.detectors.sequential import Decision, Scores, SequentialTest
from releasegate.detectors.verdict import Criterion, Estimate

FALSE_ALARMS = 0.01
"""The chance that a model of equal quality fails any regression case of a run."""
POWER = 0.9
TYPICAL_NOISE = 0.1
"""The share of answers assumed to differ between equal models, for a forecast made before any has been seen."""
DROPS = np.arange(1, 1001) / 1000


def _critical_z(comparisons: int) -> float:
    return NormalDist().inv_cdf(1 - FALSE_ALARMS / comparisons)


def detectable_drop(samples: int, margin: float, comparisons: int, noise: float = 0) -> float | None:
    """The least drop, in points, that fails 9 times in 10. None if not even a loss of every answer does.

    `noise` is the share of answers that change without changing the score, as many up as down.
    """
    changed = np.minimum(1, DROPS + noise)
    variance = changed - DROPS**2
    # An unlucky run sees a smaller loss, and with it fewer changes: these are the regression of squares on sums.
    shortfall = NormalDist().inv_cdf(POWER) * np.sqrt(samples * variance)
    loss = samples * DROPS - shortfall
    squares = samples * changed - shortfall * DROPS * (1 - changed) / np.maximum(variance, 1e-12)
    caught = (loss > samples * margin / 100) & (loss > _critical_z(comparisons) * np.sqrt(squares.clip(min=0)))
    return round(100 * float(DROPS[caught][0]), 1) if caught.any() else None


@dataclass(frozen=True)
class RegressionCriterion:
    """Would the whole plan fail against `baseline`, an earlier run's scores by round and task?"""

    baseline: Scores
    margin: float
    paired: bool
    """Whether the prompts are the same. If not, sample i still faces sample i: equal models are as likely to win."""
    comparisons: int
    """The regression cases that share `FALSE_ALARMS`."""
    cases: int
    """The cases that share the risk of an early verdict."""
    exhaustive: bool = False

    @property
    def threshold(self) -> float:
        return max(0, 100 * float(self.baseline.mean()) - self.margin)

    def decide(self, scores: Scores) -> Decision | None:
        within_margin, planned = self._margin.decide(scores), len(self.baseline)
        if within_margin is None or within_margin.passed:
            return within_margin
        if not self.exhaustive and (chance := self._chance.decide(self._penalized(scores))) and not chance.passed:
            rounds = max(within_margin.rounds, chance.rounds)
            if rounds < planned:
                return Decision(False, rounds)
        if len(scores) < planned:
            return None
        return Decision(not self._is_over_margin(scores) or self.chance_explains(scores), planned)

    def chance_explains(self, scores: Scores) -> bool:
        """Whether the whole plan has run, and shows a drop over the margin that an equal model could show too."""
        return len(scores) >= len(self.baseline) and self._is_over_margin(scores) and self._could_be_chance(scores)

    def _could_be_chance(self, scores: Scores) -> bool:
        changes = self._changes(scores)
        return bool(-changes.sum() <= self._z * np.sqrt(np.square(changes).sum()))

    def detectable_drop(self, scores: Scores) -> float | None:
        """Of the plan, if answers change back and forth as often as in these scores."""
        changes = self._changes(scores)
        noise = 2 * min(np.square(changes.clip(max=0)).mean(), np.square(changes.clip(min=0)).mean())
        return detectable_drop(self.baseline.size, self.margin, self.comparisons, float(noise))

    def estimate(self, scores: Scores) -> Estimate:
        return self._margin.estimate(scores)

    def rounds_surely_needed(self, scores: Scores, look_ahead: int) -> int:
        if self.exhaustive or self._margin.decide(scores) is None:
            return self._margin.rounds_surely_needed(scores, look_ahead)
        if decision := self.decide(scores):
            return decision.rounds
        if self._chance.decide(penalized := self._penalized(scores)):
            return len(self.baseline)
        return self._chance.rounds_if(penalized, np.zeros((look_ahead, scores.shape[1])))

    def rounds_expected(self, scores: Scores) -> int:
        rounds = self._margin.rounds_expected(scores)
        return rounds if rounds > len(scores) or self.decide(scores) else len(self.baseline)

    def _changes(self, scores: Scores) -> Scores:
        return scores - self.baseline[: len(scores)]

    def _is_over_margin(self, scores: Scores) -> bool:
        return replace(self._margin, exhaustive=True).decide(scores) == Decision(False, len(self.baseline))

    @cached_property
    def _margin(self) -> Criterion:
        paired_with = self.baseline if self.paired else None
        return Criterion(len(self.baseline), self.threshold, self.cases, paired_with, self.exhaustive)

    @cached_property
    def _z(self) -> float:
        return _critical_z(self.comparisons)

    @cached_property
    def _tangent(self) -> float:
        """The root of the summed squares at which chance explains just the margin, or the least that can fail.

        A root lies under its tangents: sqrt(Q) <= Q / 2a + a / 2. So a loss over z (Q / 2a + a / 2) is beyond chance,
        and unlike the root, that is a claim about a mean, which the sequential test can show early.
        """
        return max(self.margin / 100 * self.baseline.size / self._z, self._z)

    @cached_property
    def _chance(self) -> SequentialTest:
        """A failure needs this test and the margin's, so each may spend the whole risk."""
        least_mean = -self._z * self._tangent / 2 / self.baseline.size
        return SequentialTest(len(self.baseline), self._rescaled(least_mean), self.cases)

    def _penalized(self, scores: Scores) -> Scores:
        changes = self._changes(scores)
        return np.asarray(self._rescaled(changes + self._z / (2 * self._tangent) * np.square(changes)))

    def _rescaled(self, value: Any) -> Any:
        """From the range of a penalized change to that of a score."""
        return (value + 1 - self._z / (2 * self._tangent)) / 2
