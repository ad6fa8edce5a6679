"""Would the mean of the whole plan reach the threshold? Answered from its first samples, with bounded error.

This is testing by betting for sampling without replacement (Waudby-Smith and Ramdas, "Estimating means of bounded
random variables by betting"). Each side bets that the next score beats what the unseen samples would average if that
side were wrong. Were it wrong, its wealth could not grow on average, so by Ville's inequality it would reach 1 / risk
with a probability of at most the risk.

Scores come as a matrix of rounds by strata, from 0 to 1. A round takes one sample of each stratum, and its stake is
fixed before it, so by the inequality of arithmetic and geometric means the bound holds for the mean over strata too.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

RISK = 0.01
# Each bettor guesses that this share of the shortfall that the threshold allows will go unused.
_GUESSES = np.array([0.08, 0.15, 0.33, 0.65, 0.8, 0.99])
# Tuned by simulation for few samples over a range of scores. Any weights that sum to 1 keep the error bounds.
_LOG_WEIGHTS = np.log([0.12, 0.1, 0.16, 0.31, 0.1, 0.21])
_MOST_STAKE = 0.995
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Decision:
    passed: bool
    rounds: int


@dataclass(frozen=True)
class SequentialTest:
    planned_rounds: int
    threshold: float
    cases: int = 1
    """The cases of the run, which share the risk of a false failure. A false pass needs no such correction."""

    def decide(self, scores: Scores) -> Decision | None:
        """The verdict at the first round that gives one. There is always one by the last planned round."""
        totals = np.cumsum(scores.mean(axis=1))
        unseen = self.planned_rounds - np.arange(1, len(scores) + 1)
        needed = self.threshold * self.planned_rounds - _TOLERANCE
        surely_passes, surely_fails = totals >= needed, totals + unseen < needed
        passes = self._log_wealth(scores, self.threshold, self.threshold) >= -np.log(RISK)
        fails = self._log_wealth(1 - scores, 1 - self.threshold, 1 - self.threshold) >= -np.log(RISK / self.cases)
        decided = np.flatnonzero(surely_passes | surely_fails | passes | fails)
        if not len(decided):
            return None
        first = decided[0]
        return Decision(bool(surely_passes[first] or not (surely_fails[first] or fails[first])), int(first) + 1)

    def reaches(self, scores: Scores) -> bool:
        """The exact verdict, from the whole plan's scores."""
        return bool(scores.mean(axis=1).sum() >= self.threshold * self.planned_rounds - _TOLERANCE)

    def rounds_if(self, scores: Scores, future: Scores) -> int:
        """The rounds that a verdict takes if `future` follows, or all of them if that is not enough."""
        scores = np.concatenate([scores, future])[: self.planned_rounds]
        decision = self.decide(scores)
        return decision.rounds if decision else len(scores)

    def interval(self, scores: Scores) -> tuple[float, float]:
        """The means of the whole plan that neither side has ruled out."""
        mean = float(scores.mean())
        low = self._lower_bound(scores, self.threshold, RISK)
        high = 1 - self._lower_bound(1 - scores, 1 - self.threshold, RISK / self.cases)
        return (mean, mean) if len(scores) == self.planned_rounds else (min(low, mean), max(high, mean))

    def _lower_bound(self, scores: Scores, threshold: float, risk: float) -> float:
        # The stakes do not depend on the candidate, so wealth falls as it rises and bisection is exact.
        low, high = float(scores.mean(axis=1).sum()) / self.planned_rounds, float(scores.mean())
        while high - low > 1e-6:
            candidate = (low + high) / 2
            if self._log_wealth(scores, threshold, candidate)[-1] >= -np.log(risk):
                low = candidate
            else:
                high = candidate
        return low

    def _log_wealth(self, scores: Scores, threshold: float, mean: float) -> Scores:
        """After each round, the wealth from betting that the plan's mean exceeds `mean`."""
        means, seen = scores.mean(axis=1), np.arange(len(scores))
        before = np.cumsum(means) - means
        unseen_mean = np.maximum((mean * self.planned_rounds - before) / (self.planned_rounds - seen), _TOLERANCE)
        # For scores of 0 or 1 this is the Kelly stake under each guess: it rises as the allowance is spent.
        allowance = max((1 - threshold) * self.planned_rounds, _TOLERANCE)
        left = np.maximum(1 - (seen - before) / allowance, _TOLERANCE)
        stakes = np.minimum(_GUESSES / left[:, None], _MOST_STAKE)[:, None, :]
        growth = np.log1p(stakes * (scores / unseen_mean[:, None] - 1)[:, :, None]).sum(axis=1)
        wealth: Scores = np.logaddexp.reduce(np.cumsum(growth, axis=0) + _LOG_WEIGHTS, axis=1)
        return wealth
