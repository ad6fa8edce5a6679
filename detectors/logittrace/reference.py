"""Finding clean reference problems when many of both the items and the controls may have been trained on."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from releasegate.detectors.logittrace.reading import Labels, Reading
from releasegate.detectors.logittrace.separation import Separation

# Unseen text is no likelier than the model's own samples, whose mean token z-score is 0. So a z-score above
# `_LEARNT_STANDARD` suggests memorization. A weak model gives any text such a score, so the mean log-probability must
# also exceed `_LIKELY`. A mean log-probability above `_CERTAIN` is enough on its own.
_LEARNT_STANDARD, _LIKELY, _CERTAIN = 0.1, -1.5, -0.5
# A two-component Gaussian mixture also splits a single skewed distribution, but its means then stay within 2 sigma.
_APART, _LEAST_BIC_GAIN, _FEWEST = 2.8, 10, 15


def looks_learnt(readings: Sequence[Reading]) -> bool:
    """Whether the problems look memorized. The test is coarse, but it needs no controls."""
    standard, question = np.median([[own.signals["standard"], own.signals["question"]] for own in readings], axis=0)
    return bool(question > (_LIKELY if standard > _LEARNT_STANDARD else _CERTAIN))


def unlearnt_part(readings: Sequence[Reading]) -> Labels:
    """A mask of the problems that can serve as a clean reference.

    If the question likelihoods form two clear clusters and the upper one looks memorized, the mask selects the lower
    one. Otherwise it selects every problem.
    """
    lower = lower_heap(tuple(reading.signals["question"] for reading in readings))
    if lower is not None and looks_learnt(list(compress(readings, ~lower))):
        return lower
    return np.ones(len(readings), bool)


# Cached, since every detector and check of a case fits the mixture to the same two groups.
@lru_cache(maxsize=16)
def lower_heap(likelihoods: tuple[float, ...]) -> Labels | None:
    """A mask of the lower cluster, if the values form two clear ones."""
    from sklearn.mixture import GaussianMixture

    column = np.array(likelihoods)[:, None]
    one, two = (GaussianMixture(heaps, reg_covar=1e-3, random_state=0).fit(column) for heaps in (1, 2))
    lower: Labels = two.predict(column) == two.means_.argmin()
    is_apart = np.ptp(two.means_) > _APART * np.sqrt(two.covariances_.mean())
    is_clear = is_apart and one.bic(column) - two.bic(column) > _LEAST_BIC_GAIN
    return lower if is_clear and _FEWEST <= lower.sum() < len(lower) else None


def is_learnt_throughout(readings: Sequence[Reading]) -> bool:
    return looks_learnt(list(compress(readings, unlearnt_part(readings))))


def may_mask_a_leak(controls: Sequence[Reading], items: Sequence[Reading]) -> bool:
    """Whether unpaired controls look trained on, which could hide a leak of the items.

    A high flag rate alone does not show that, since some kinds of problems have long-tailed scores even when unseen.
    """
    likelihoods = np.array([reading.signals["question"] for reading in (*controls, *items)])
    is_likelier = Separation.of(likelihoods, np.arange(len(likelihoods)) < len(controls)).p_value < 0.01
    return is_likelier or looks_learnt(controls) or not unlearnt_part(controls).all()
