"""How a suite's mean falls from its base score as prompts grow, and how it differs between kinds of sample."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from releasegate.detectors.verdict import Estimate
from releasegate.reports.grid import Grid
from releasegate.reports.record import SampleRecord


@dataclass(frozen=True)
class Curve:
    """The score by length, beside the base score."""

    grid: Grid
    base: float

    @classmethod
    def of(cls, grid: Grid) -> Curve | None:
        return next((cls(grid, case.base) for case in grid.cases.values() if case.base is not None), None)

    def degradation(self, length: int) -> Estimate | None:
        """1 - score / base, in percent."""
        if not (self.base and (score := self.grid.mean(length))):
            return None
        return Estimate(*(100 * (1 - value / self.base) for value in (score.score, score.high, score.low)))

    def reach(self, share: float) -> str:
        """The greatest length up to which every score is this share of the base; a range if in doubt."""
        scores = [self.grid.mean(length) for length in self.grid.lengths]
        if not (self.base and scores and all(scores)):
            return "unknown"
        labels = [self.grid.label(length) for length in self.grid.lengths]
        names = [f"under {labels[0]}", *labels[:-1], f"at least {labels[-1]}"]
        bounds = [(score.low, score.high) for score in scores if score]
        surely, possibly = (
            names[next((n for n, value in enumerate(side) if value < share * self.base - 1e-6), len(side))]
            for side in zip(*bounds, strict=True)
        )
        return surely if surely == possibly else f"from {surely} to {possibly}"


def splits(grid: Grid, samples: Sequence[SampleRecord], length: int) -> dict[str, tuple[Estimate, int]]:
    """For each value of the layout's traits, the score and count among the samples of the length's mean."""
    if (case := grid.mean_case(length)) is None:
        return {}
    # A task's own case goes on for longer where the model is weak, so their further samples would skew a split.
    rounds, tasks, scores = case.samples // len(case.tasks), set(case.tasks), defaultdict(list)
    for sample in samples:
        if (sample.suite, sample.length) == (case.suite, length) and sample.task in tasks and sample.index < rounds:
            for trait in grid.layout.splits:
                scores[f"{trait}: {sample.traits[trait]}"].append(sample.score)
    exact = case.samples == case.planned
    return {name: (share_estimate(values, exact), len(values)) for name, values in sorted(scores.items())}


def share_estimate(scores: list[float], exact: bool) -> Estimate:
    """With Wilson's 95% interval. No verdict rests on a split, so it is not corrected for the early stop."""
    count, mean = len(scores), sum(scores) / len(scores)
    z = 0 if exact else NormalDist().inv_cdf(0.975)
    centre, spread = mean + z**2 / (2 * count), z * (mean * (1 - mean) / count + z**2 / (4 * count**2)) ** 0.5
    return Estimate(100 * mean, *(100 * (centre + sign * spread) / (1 + z**2 / count) for sign in (-1, 1)))
