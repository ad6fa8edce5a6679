"""A regression test for questions that share contexts.

A context can be hard for a model as a whole, so its questions are not independent. The test therefore counts
contexts. If two models are equally good, each context's net change is as likely to be a gain as a loss, and the exact
sign-flip (permutation) test follows from that alone, however the questions within a context are correlated.
"""

from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from releasegate.detectors.regression import DROPS, FALSE_ALARMS, POWER, RegressionCriterion
from releasegate.detectors.sequential import Scores

Counts = NDArray[np.int64]
_TYPICAL_CORRELATION = 0.05


def chance_of_loss(changes: Counts) -> float:
    """The chance of a total at least this low, if each context's net change had a random sign."""
    sizes = np.abs(changes[changes != 0])
    # Entry n is the chance that the contexts which come out as gains add up to n.
    chances = np.zeros(sizes.sum() + 1)
    chances[0] = 1
    for size in sizes:
        chances = (chances + np.roll(chances, size)) / 2
    return float(chances[: changes[changes > 0].sum() + 1].sum())


def expected_variance(sizes: Counts, noise: float) -> float:
    """Of the total change between equal models, if the share `noise` of answers differ. `sizes` counts questions."""
    return float((sizes * noise * (1 + (sizes - 1) * _TYPICAL_CORRELATION)).sum())


def detectable_drop(sizes: Counts, margin: float, comparisons: int, variance: float) -> float | None:
    """The least drop, in points, that fails 9 times in 10, by the t-test that the exact test is close to."""
    from scipy.special import stdtrit

    contexts, questions, level = len(sizes), sizes.sum(), FALSE_ALARMS / comparisons
    if 0.5**contexts > level:
        return None
    error, luck = np.sqrt(variance + questions * DROPS * (1 - DROPS)) / questions, NormalDist().inv_cdf(POWER)
    errors_needed = stdtrit(contexts - 1, 1 - level) + luck
    if contexts * 0.5**contexts > level:
        # With so few contexts, the test needs every one of them to lose.
        errors_needed = max(errors_needed, NormalDist().inv_cdf(POWER ** (1 / contexts)) * contexts**0.5)
    caught = (margin / 100 + luck * error < DROPS) & (errors_needed * error < DROPS)
    return round(100 * float(DROPS[caught][0]), 1) if caught.any() else None


@dataclass(frozen=True)
class ContextCriterion(RegressionCriterion):
    """For a whole plan of scores of 0 or 1, in one column."""

    contexts: Counts = field(kw_only=True)
    """For each sample, the number of its context, from 0."""

    def _could_be_chance(self, scores: Scores) -> bool:
        return chance_of_loss(self._net_changes(scores)) > FALSE_ALARMS / self.comparisons

    def detectable_drop(self, scores: Scores) -> float | None:
        """Of the plan, if contexts vary as much as in these scores."""
        sizes, changes = np.bincount(self.contexts), self._net_changes(scores)
        spread = np.square(changes - sizes * changes.sum() / sizes.sum()).sum() * len(sizes) / max(1, len(sizes) - 1)
        return detectable_drop(sizes, self.margin, self.comparisons, float(spread))

    def _net_changes(self, scores: Scores) -> Counts:
        return np.bincount(self.contexts, self._changes(scores)[:, 0]).round().astype(np.int64)
