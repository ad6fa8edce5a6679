"""Finding problems to measure from, when much of both groups may have been trained on."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np
from sklearn.mixture import GaussianMixture

from releasegate.detectors.logittrace.reading import Labels, Reading
from releasegate.detectors.logittrace.separation import Separation

# Text that a model has not seen is no likelier than its own samples, whose standard score is 0, and is never certain.
# A model that has learnt little finds any text likelier than its samples, so that sign needs likely text too.
_LEARNT_STANDARD, _LIKELY, _CERTAIN = 0.1, -1.5, -0.5
# Two bells fitted to one skewed heap lie under two deviations apart.
_APART, _LEAST_BIC_GAIN, _FEWEST = 2.8, 10, 15


def looks_learnt(readings: Sequence[Reading]) -> bool:
    """A coarse sign of learning by heart, but one that needs no controls."""
    standard, question = np.median([[own.signals["standard"], own.signals["question"]] for own in readings], axis=0)
    return bool(question > (_LIKELY if standard > _LEARNT_STANDARD else _CERTAIN))


def unlearnt_part(readings: Sequence[Reading]) -> Labels:
    """All of them, unless their questions' likelihoods fall in two clear heaps and the upper one looks learnt."""
    lower = _lower_heap(tuple(reading.signals["question"] for reading in readings))
    if lower is not None and looks_learnt(list(compress(readings, ~lower))):
        return lower
    return np.ones(len(readings), bool)


# Every detector and check of a case asks about the same two groups.
@lru_cache(maxsize=4)
def _lower_heap(likelihoods: tuple[float, ...]) -> Labels | None:
    column = np.array(likelihoods)[:, None]
    one, two = (GaussianMixture(heaps, reg_covar=1e-3, random_state=0).fit(column) for heaps in (1, 2))
    lower: Labels = two.predict(column) == two.means_.argmin()
    is_apart = np.ptp(two.means_) > _APART * np.sqrt(two.covariances_.mean())
    is_clear = is_apart and one.bic(column) - two.bic(column) > _LEAST_BIC_GAIN
    return lower if is_clear and _FEWEST <= lower.sum() < len(lower) else None


def is_learnt_throughout(readings: Sequence[Reading]) -> bool:
    return looks_learnt(list(compress(readings, unlearnt_part(readings))))


def may_mask_a_leak(controls: Sequence[Reading], items: Sequence[Reading]) -> bool:
    """Whether peers look trained on. Many flags alone do not show it: a kind of problem can have a long tail."""
    likelihoods = np.array([reading.signals["question"] for reading in (*controls, *items)])
    is_likelier = Separation.of(likelihoods, np.arange(len(likelihoods)) < len(controls)).p_value < 0.01
    return is_likelier or looks_learnt(controls) or not unlearnt_part(controls).all()
