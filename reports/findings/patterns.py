"""Where in a run's samples a loss lies: at which lengths, depths or positions, and in which tasks.

Each pattern covers some of the samples. The one whose share of them best predicts the loss is chosen, after a penalty
for the number of patterns of its kind, and kept only if it stands out from all that were tried.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from releasegate.detectors.sequential import Scores

DEPTH_STEPS = 24
_FINE_STEPS = 4 * DEPTH_STEPS
_FALSE_PATTERNS = 0.01
_MOST_TASKS = 4


@dataclass(frozen=True)
class Observed:
    """An entry for each sample."""

    loss: Scores
    length: NDArray[np.int64]
    depth: Scores
    """NaN if the answer has no one place."""
    task: NDArray[np.int64]
    kind: NDArray[np.int64]
    """Of question, within a task."""
    context: NDArray[np.int64]

    def __getitem__(self, mask: NDArray[Any]) -> Observed:
        return Observed(*(values[mask] for values in vars(self).values()))


@dataclass(frozen=True)
class Pattern:
    """What it leaves at the default, it does not restrict."""

    lengths: tuple[float, float] = (-np.inf, np.inf)
    depths: tuple[float, float] = (0, 1)
    past: int = 0
    """The tokens at the start of a prompt that are unaffected."""
    beyond: int = 0
    """Those at its end."""
    tasks: tuple[int, ...] = ()
    kinds: tuple[int, ...] = ()

    @property
    def is_about_place(self) -> bool:
        return self.depths != (0, 1) or bool(self.past or self.beyond)

    def share(self, seen: Observed) -> Scores:
        """Of each sample. One that needs all of its context is covered as far as its context is."""
        share = ((seen.length >= self.lengths[0]) & (seen.length <= self.lengths[1])).astype(float)
        for values, chosen in ((seen.task, self.tasks), (seen.kind, self.kinds)):
            share *= np.isin(values, chosen) if chosen else 1
        if self.is_about_place:
            length = np.maximum(seen.length, 1)
            start, end = (
                np.maximum(self.depths[0], self.past / length),
                np.minimum(self.depths[1], 1 - self.beyond / length),
            )
            inside = (seen.depth >= start) & ((seen.depth < end) | (end == 1))
            share *= np.where(np.isnan(seen.depth), np.clip(end - start, 0, 1), inside) * (seen.length > 0)
        return share


def strongest(seen: Observed) -> Pattern | None:
    cells, counts, sums = _cells(seen)
    total, mean = len(seen.loss), float(seen.loss.mean())
    variation = float(((seen.loss - mean) ** 2).sum())
    best, best_score, tried = None, -np.inf, 0
    for family in _families(cells, counts, sums):
        if not family:
            continue
        shares, tried = np.array([pattern.share(cells) for pattern in family]), tried + len(family)
        covered = shares @ counts
        covariance, spread = shares @ sums - covered * mean, shares**2 @ counts - covered**2 / total
        explained = np.where((covariance > 0) & (spread > 1e-6), covariance**2 / np.maximum(spread, 1e-6), 0)
        # Twice the log of the likelihood ratio. The 1 keeps a perfect fit to a few samples from being certain.
        scores = total * np.log((variation + 1) / (variation + 1 - explained)) - 2 * log(len(family))
        if scores.max() > best_score and explained[scores.argmax()] > 0:
            best, best_score = family[scores.argmax()], scores.max()
    if best is None:
        return None
    share = best.share(seen)
    return best if _excess(seen, share >= max(share) / 2) ** 2 > _bar(tried, total) else None


def is_lost(seen: Observed) -> bool:
    """Whether the mean loss of these samples is more than chance."""
    return bool(
        len(seen.loss) > 0
        and seen.loss.mean() > 0
        and seen.loss.mean() ** 2 / _variance(seen) > _bar(1, len(seen.loss))
    )


def _bar(tried: int, samples: int) -> float:
    """For a squared z-score: Bonferroni's correction, and a term for runs that stop when they have seen enough."""
    return 2 * log(tried / _FALSE_PATTERNS) + log(samples)


def _excess(seen: Observed, inside: NDArray[np.bool_]) -> float:
    if inside.all():
        return 0
    within, without = seen[inside], seen[~inside]
    return max(0, within.loss.mean() - without.loss.mean()) / float(np.sqrt(_variance(within) + _variance(without)))


def _variance(seen: Observed) -> float:
    """Of the mean loss. Questions that share a context may fail together, so it is at least that between contexts."""
    residuals = seen.loss - seen.loss.mean()
    by_context = np.bincount(np.unique(seen.context, return_inverse=True)[1], residuals)
    return float(max((residuals**2).sum(), (by_context**2).sum()) + 0.5) / len(residuals) ** 2


def _cells(seen: Observed) -> tuple[Observed, Scores, Scores]:
    """Samples that no pattern tells apart are merged, so that a large run costs no more than a small one."""
    step = np.nan_to_num(np.minimum(seen.depth * _FINE_STEPS, _FINE_STEPS - 1), nan=-1).astype(int)
    lengths, length = np.unique(seen.length, return_inverse=True)
    sizes = len(lengths), seen.task.max() + 1, seen.kind.max() + 1, _FINE_STEPS + 1
    keys = np.ravel_multi_index((length, seen.task, seen.kind, step + 1), sizes)
    _, first, number = np.unique(keys, return_index=True, return_inverse=True)
    depth = np.where(step < 0, np.nan, (step + 0.5) / _FINE_STEPS)
    cells = replace(seen, depth=depth)[first]
    return cells, np.bincount(number).astype(float), np.bincount(number, seen.loss).astype(float)


def _families(cells: Observed, counts: Scores, sums: Scores) -> Iterator[Sequence[Pattern]]:
    """The simpler first, which wins a tie."""
    lengths = np.unique(cells.length[cells.length > 0]).tolist()
    from_lengths = [(length, np.inf) for length in lengths[1:]]
    other_lengths = [(1, length) for length in lengths[:-1]] + [(length, length) for length in lengths[1:-1]]
    yield [Pattern(own) for own in from_lengths]
    yield [Pattern(own) for own in other_lengths]
    tasks, kinds = (_worst_first(values, counts, sums) for values in (cells.task, cells.kind))
    if not np.isnan(cells.depth).all():
        for steps in ((3, 4), (DEPTH_STEPS,)):
            bands = [(a / n, b / n) for n in steps for a, b in combinations(range(n + 1), 2) if b - a < n]
            yield [Pattern(depths=band) for band in bands]
            if steps == (3, 4):
                yield [Pattern(own, band) for own in from_lengths for band in bands]
        positions = [round(2 ** (step / 8)) for step in range(7 * 8, 20 * 8) if 2 ** (step / 8) < lengths[-1]]
        for own in (positions[::8], positions) if lengths[1:] else ():
            yield [Pattern(past=tokens) for tokens in own] + [Pattern(beyond=tokens) for tokens in own]
    for size in range(1, min(_MOST_TASKS + 1, len(tasks))):
        # The worst few stand for all the sets of their size, and are penalized as those are.
        times = min(len(tasks) ** size, 64)
        yield [Pattern(tasks=tuple(tasks[:size]))] * times
    yield [Pattern(own, tasks=(task,)) for own in from_lengths for task in tasks[:_MOST_TASKS] if tasks[1:]]
    yield [Pattern(kinds=(kind,)) for kind in kinds if kind]


def _worst_first(values: NDArray[Any], counts: Scores, sums: Scores) -> list[int]:
    present = np.unique(values).tolist()
    return sorted(present, key=lambda value: -sums[values == value].sum() / counts[values == value].sum())
