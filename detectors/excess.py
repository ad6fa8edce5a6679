"""Tests of whether one group's flag rate exceeds another's by more than a margin.

The paired and unpaired tests both combine Clopper-Pearson bounds (melded confidence intervals), which controls the
false-positive rate even when few items are flagged. With a margin of 0 they reduce to the sign test and Fisher's exact
test, respectively.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta

from releasegate.detectors.logittrace.methods import METHODS
from releasegate.detectors.logittrace.reading import Labels, Values

FALSE_ALARMS = 0.01
"""The false-alarm rate allowed for all of a run's contamination cases together."""
_USUAL_CEILING = 0.05
_GRID = (np.arange(4000) + 0.5) / 4000
_Chance = Callable[[float], float]


@dataclass(frozen=True)
class Excess:
    """A difference of flag rates, from -1 to 1, with confidence bounds. A case fails if `low` exceeds the margin."""

    value: float
    low: float
    high: float
    p_value: float

    def less(self, rate: float) -> Excess:
        return Excess(self.value - rate, self.low - rate, self.high - rate, self.p_value)


@dataclass(frozen=True)
class Flags:
    """What a detector makes of a benchmark's items and their controls."""

    items: Labels
    controls: Labels
    """Empty if there are none."""
    paired: bool
    ceiling: float = 1
    """The cap on the flag rate of peers, if they look trained on."""
    allowance: float = 0
    """The flag rate that is put down to chance where no controls show it."""
    scores: Sequence[Values] = ()
    """Of the items and the controls. A higher one is more familiar."""
    by_reading: dict[str, list[int]] = field(default_factory=dict)
    """How many items and controls each reading flags."""

    @property
    def is_capped(self) -> bool:
        return bool(len(self.controls) and self.controls.mean() > self.ceiling)

    def excess(self, margin: float, level: float) -> Excess:
        if self.paired:
            return paired_excess(self.items, self.controls, margin + self.allowance, level).less(self.allowance)
        if not len(self.controls):
            return unpaired_excess(self.items, np.ones(1000, bool), margin, level, self.allowance)
        return unpaired_excess(self.items, self.controls, margin, level, self.ceiling)

    def most_leaked(self, excess: Excess, sensitivity: float) -> float:
        """The largest leaked share that fits, if that share of leaked items is flagged. No assumed rate is deducted."""
        assumed = self.allowance + (self.ceiling if self.is_capped else 0)
        return min(1, max(0, excess.high + assumed) / sensitivity)


def chance_rate(ceiling: float) -> float:
    """The flag rate that is allowed without controls. A ceiling that is turned off must not turn off the test."""
    return ceiling if ceiling < 1 else _USUAL_CEILING


def control_ceiling(setting: float, method: str, paired: bool) -> float:
    """The cap on the controls' flag rate, where 1 means no cap.

    Unpaired controls may have been trained on too, and their flags would then hide a leak. Detectors with 0/1 scores
    get no cap, since they have no known flag rate on clean data.
    """
    is_graded = method not in METHODS or METHODS[method].is_graded
    return setting if is_graded and not paired else 1


def paired_excess(items: Labels, others: Labels, margin: float, level: float) -> Excess:
    def chance_under(more: int, fewer: int) -> _Chance:
        # The difference is d * (2q - 1): d is the share of discordant pairs, and q the share of those that count in
        # `more`. As in a Clopper-Pearson bound, one extra pair is counted in `fewer`.
        differing = _quantiles(more + fewer + 1, len(items) - more - fewer)
        return lambda bound: float(_below((1 + bound / differing) / 2, more, fewer + 1).mean())

    more, fewer = int((items & ~others).sum()), int((others & ~items).sum())
    return _excess((more - fewer) / len(items), chance_under(more, fewer), chance_under(fewer, more), margin, level)


def unpaired_excess(items: Labels, controls: Labels, margin: float, level: float, ceiling: float = 1) -> Excess:
    """The test for independent groups. The controls' flag rate is capped at `ceiling`."""
    flagged, size, control_flagged = int(items.sum()), len(items), int(controls.sum())
    highest = _quantiles(control_flagged + 1, len(controls) - control_flagged).clip(max=ceiling)
    lowest = _quantiles(control_flagged, len(controls) - control_flagged + 1).clip(max=ceiling)
    return _excess(
        float(items.mean() - min(controls.mean(), ceiling)),
        lambda bound: float(_below(highest + bound, flagged, size - flagged + 1).mean()),
        lambda bound: float(_below(1 - lowest + bound, size - flagged, flagged + 1).mean()),
        margin,
        level,
    )


def excess_over_release(
    now: Sequence[Labels], then: Sequence[Labels], margin: float, level: float, ceiling: float
) -> Excess:
    """Test the rise in the items' flag rate since the baseline, minus any rise in the controls' rate.

    `now` and `then` each hold the items' flags and, if there are any, the controls' flags.
    """
    # With flags alone, controls are assumed trained on, and capped, if over half are flagged.
    rates = [float(own[1].mean()) if own[1:] else 0 for own in (now, then)]
    shares = [rate if rate <= 0.5 else min(rate, ceiling) for rate in rates]
    drift = max(0.0, shares[0] - shares[1])
    return paired_excess(now[0], then[0], margin + drift, level).less(drift)


def _excess(value: float, chance_under: _Chance, mirrored: _Chance, margin: float, level: float) -> Excess:
    def limit(chance: _Chance) -> float:
        return -1.0 if chance(-1) >= level else float(brentq(lambda bound: chance(bound) - level, -1, 1))

    return Excess(value, limit(chance_under), -limit(mirrored), chance_under(margin))


def _quantiles(successes: int, failures: int) -> Values:
    if not (successes and failures):
        return np.full(len(_GRID), float(successes > 0))
    return np.asarray(beta.ppf(_GRID, successes, failures))


def _below(shares: Values, successes: int, failures: int) -> Values:
    return np.asarray(beta.cdf(shares, successes, failures) if successes else shares >= 0, dtype=float)
