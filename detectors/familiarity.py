"""The default contamination detector: problems that a model finds far likelier than others like them.

It needs no training. A problem has several readings, such as its solution in the chat template, and is flagged if any
stands out. Items and controls are flagged by the same rule, so what that rule flags by chance cancels out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from releasegate.detectors.excess import Flags, chance_rate
from releasegate.detectors.logittrace.reading import Values
from releasegate.detectors.logittrace.reference import lower_heap
from releasegate.detectors.logittrace.separation import Separation

Readings = Mapping[str, Values]
"""By reading, each problem's familiarity. It is NaN where a problem has no such text."""
_Standing = tuple[Values, Values]
"""Of the items and the controls, in standard deviations."""

# The share of unseen problems that would be flagged if their figures were normally distributed. Real ones have longer
# tails, so the rule is stricter where no controls show how many it flags.
_FLAGGED_BY_CHANCE, _FLAGGED_WITHOUT_CONTROLS = 0.01, 0.001
_FEWEST = 15
# Two releases that barely differ have almost no spread, and rounding would stand out against it.
_LEAST_SPREAD, _LEAST_TWIN_SPREAD = 0.08, 0.02
# Honest tuning helps some problems far more than most, so the upper tail of the changes is longer than the lower one.
_HONEST_TAIL = 1.5
# The losses, in nats a compressed byte, under which a text looks learnt by heart. An answer is too short to tell.
_LEARNT = {"question": 0.3, "solution": 0.25}
# A separate cluster counts as learnt at any level, if its loss is this many times lower than that of the rest.
_LEARNT_GAIN = 3
# Added to both the loss and the size, since a short text can be all but certain without a leak.
_PRIOR = 10
# Without controls: the factors by which an honest release is taken to lower a whole benchmark's loss at most.
_HONEST_GAIN = {"question": 2, "solution": 4}


def familiarity(log_probabilities: Sequence[float], compressed_bytes: int | None) -> float:
    """Minus the log of a text's loss. Dividing by its compressed size discounts text that only repeats itself."""
    if compressed_bytes is None:
        return round(-log((1 - sum(log_probabilities)) / len(log_probabilities)), 2)
    return round(-log((_PRIOR - sum(log_probabilities)) / (_PRIOR + compressed_bytes)), 2)


@dataclass(frozen=True)
class Groups:
    items: Readings
    controls: Readings
    paired: bool

    def less(self, earlier: Groups) -> Groups:
        items, controls = (
            {name: now[name] - then[name] for name in now if name in then}
            for now, then in ((self.items, earlier.items), (self.controls, earlier.controls))
        )
        return Groups(items, controls, self.paired)

    def are_learnt_throughout(self) -> bool:
        """Whether no clean reference is left. Twins are always one."""
        groups = [group for group in (self.items, self.controls) if group]
        return not self.paired and any(
            all(name in group and _looks_learnt(name, _unlearnt(name, group[name])) for group in groups)
            for name in self.items
        )


def flag(now: Groups, ceiling: float, earlier: Groups | None = None, by_level: bool = True) -> Flags:
    """By how familiar each problem is, by how much more so than to an `earlier` model, or by both."""
    standings = dict(_levels(now)) if by_level else {}
    if earlier:
        standings |= {f"{name}, change": standing for name, standing in _changes(now, earlier)}
    items, controls = (_highest([pair[side] for pair in standings.values()]) for side in (0, 1))
    is_masked = _may_mask_a_leak(now)
    is_alone = not len(controls) or (now.paired and any(not len(own) for _, own in standings.values()))
    # Bonferroni's correction, for the several readings that are tried.
    rate = (_FLAGGED_WITHOUT_CONTROLS if is_alone or is_masked else _FLAGGED_BY_CHANCE) / len(standings)
    threshold = NormalDist().inv_cdf(1 - rate)
    return Flags(
        items > threshold,
        controls > threshold,
        now.paired,
        ceiling=ceiling if is_masked else 1,
        allowance=chance_rate(ceiling) if is_alone else 0,
        scores=(items, controls),
        by_reading={name: [int((own > threshold).sum()) for own in pair] for name, pair in standings.items()},
    )


def _levels(now: Groups) -> Iterator[tuple[str, _Standing]]:
    for name, items in now.items.items():
        if (controls := _known(now.controls, name)) is None:
            if _part(name) in _LEARNT and _known(now.items, name) is not None:
                yield name, (_standardized(items, _unlearnt(name, items)), np.zeros(0))
        elif now.paired:
            yield name, _against_twins(items - controls)
        elif _known(now.items, name) is not None:
            # Either group may have been trained on, so the reference is the one that is less familiar.
            reference = min(_unlearnt(name, items), _unlearnt(name, controls), key=np.median)
            yield name, (_standardized(items, reference), _standardized(controls, reference))


def _changes(now: Groups, earlier: Groups) -> Iterator[tuple[str, _Standing]]:
    change = now.less(earlier)
    for name, items in change.items.items():
        if _known(change.items, name) is None:
            continue
        own = items[_is_unlearnt(name, now.items[name])]
        if (controls := _known(change.controls, name)) is None:
            if gain := _HONEST_GAIN.get(_part(name)):
                yield name, (_standardized(items, own, lead=np.nanmedian(own) - log(gain)), np.zeros(0))
        elif now.paired:
            yield name, _against_twins(items - controls)
        else:
            # Controls that the earlier model had learnt and this one has not also fall behind. So a lead of the items
            # counts only as far as they lead in familiarity too.
            others = controls[_is_unlearnt(name, now.controls[name])]
            ahead = float(np.nanmedian(own) - np.nanmedian(others))
            level = float(np.nanmedian(now.items[name]) - np.median(_unlearnt(name, now.controls[name])))
            # One spread for both groups, or chance in two estimates would add to the difference in their flags.
            spread = max(_LEAST_SPREAD, _HONEST_TAIL * min(_spread(own, 0), _spread(others, 0)))
            leads = (items, own, min(ahead, level)), (controls, others, -ahead)
            first, second = (_standardized(values, reference, lead, spread) for values, reference, lead in leads)
            yield name, (first, second)


def _standardized(values: Values, reference: Values, lead: float = 0, spread: float | None = None) -> Values:
    return np.asarray((values - np.nanmedian(reference) + max(0, lead)) / (spread or _spread(reference)))


def _spread(values: Values, least: float = _LEAST_SPREAD) -> float:
    """The standard deviation as the lower half shows it, which a leak barely touches."""
    return max(least, float(np.ptp(np.nanquantile(values, [0.16, 0.5]))))


def _against_twins(differences: Values) -> _Standing:
    standing = differences / _spread(differences, _LEAST_TWIN_SPREAD)
    return standing, -standing


def _may_mask_a_leak(now: Groups) -> bool:
    """Whether peers look trained on. Their flags would then hide those of the items."""
    for name in now.items if not now.paired else ():
        items, controls = _known(now.items, name), _known(now.controls, name)
        if items is None or controls is None or _part(name) not in _LEARNT:
            continue
        items, controls = items[~np.isnan(items)], controls[~np.isnan(controls)]
        both = np.concatenate([controls, items])
        is_likelier = Separation.of(both, np.arange(len(both)) < len(controls)).p_value < 0.001
        if is_likelier or _looks_learnt(name, controls) or not _is_unlearnt(name, controls).all():
            return True
    return False


def _is_unlearnt(name: str, values: Values) -> NDArray[np.bool_]:
    """All that have the reading, but for a separate cluster that looks learnt by heart, or lies far above the rest."""

    def are_learnt(upper: Values, rest: Values) -> bool:
        is_far = _part(name) in _LEARNT and np.median(upper) - np.median(rest) > log(_LEARNT_GAIN)
        return bool(is_far) or _looks_learnt(name, upper)

    kept = ~np.isnan(values)
    own = values[kept]
    # The extremes go first, since fitting clusters is slow.
    if are_learnt(np.sort(own)[-3:], np.sort(own)[:_FEWEST]):
        lower = lower_heap(tuple(own))
        if lower is not None and are_learnt(own[~lower], own[lower]):
            kept[np.flatnonzero(kept)] = lower
    return kept


def _unlearnt(name: str, values: Values) -> Values:
    return values[_is_unlearnt(name, values)]


def _looks_learnt(name: str, values: Values) -> bool:
    return _part(name) in _LEARNT and bool(np.median(values) > -log(_LEARNT[_part(name)]))


def _known(group: Readings, name: str) -> Values | None:
    return group[name] if name in group and (~np.isnan(group[name])).sum() >= _FEWEST else None


def _part(reading: str) -> str:
    return reading.partition(" ")[0]


def _highest(standings: list[Values]) -> Values:
    filled = [np.nan_to_num(own, nan=-9) for own in standings if len(own)]
    return np.max(filled, axis=0) if filled else np.zeros(0)
