"""Tests of whether one group's flag rate exceeds another's by more than a margin.

The paired and unpaired tests both combine Clopper-Pearson bounds (melded confidence intervals), which controls the
false-positive rate even when few items are flagged. With a margin of 0 they reduce to the sign test and Fisher's exact
test, respectively.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta

from releasegate.detectors.logittrace.methods import METHODS, MethodName
from releasegate.detectors.logittrace.reading import Labels, Values
from releasegate.generators.contamination.fixture import TWINS

FALSE_ALARMS = 0.01
"""The false-alarm rate allowed for all of a run's contamination cases together."""
_GRID = (np.arange(4000) + 0.5) / 4000
_Chance = Callable[[float], float]


@dataclass(frozen=True)
class Excess:
    """A difference of flag rates, from -1 to 1, with confidence bounds. A case fails if `low` exceeds the margin."""

    value: float
    low: float
    high: float
    p_value: float


def control_ceiling(setting: float, method: str, paired: bool) -> float:
    """The cap on the controls' flag rate, where 1 means no cap.

    Unpaired controls may have been trained on too, and their flags would then hide a leak. Detectors with 0/1 scores
    get no cap, since they have no known flag rate on clean data.
    """
    return setting if not paired and METHODS[cast(MethodName, method)].is_graded else 1


def ceiling_for_plan(setting: float, inputs: Mapping[str, str]) -> float:
    """`control_ceiling` for a stored plan, whose inputs name its detector and its kind of controls."""
    return control_ceiling(setting, inputs["detector"], TWINS in inputs)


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

    `now` and `then` each hold the items' flags and the controls' flags.
    """
    # A baseline stores only flags, so controls are assumed trained on, and capped, if over half are flagged.
    shares = [share if (share := float(own[1].mean())) <= 0.5 else min(share, ceiling) for own in (now, then)]
    drift = max(0.0, shares[0] - shares[1])
    rise = paired_excess(now[0], then[0], margin + drift, level)
    return Excess(rise.value - drift, rise.low - drift, rise.high - drift, rise.p_value)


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
