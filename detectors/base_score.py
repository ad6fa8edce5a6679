"""NoLiMa's base score, without the upward bias of taking the best of three noisy means."""

from collections.abc import Hashable, Sequence

import numpy as np

from releasegate.detectors.sequential import Scores

# How many of a pair's own samples the whole set's result at a length counts for.
_POOLED_WEIGHT = 10


def at_best_length(scores: Scores, pairs: Sequence[Hashable]) -> Scores:
    """Each row's score at the length where its pair does best in the other rows.

    A row is one question at each short length. It has no say in the choice of its own length, so luck cannot raise the
    mean. With many rows for each pair the choice becomes the true best, and the mean the official base score.
    """
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
    owners = np.array([numbers[pair] for pair in pairs])
    totals = np.zeros((len(numbers), scores.shape[1]))
    np.add.at(totals, owners, scores)
    pooled = (scores.sum(axis=0) - scores) / max(1, len(scores) - 1)
    best = (totals[owners] - scores + _POOLED_WEIGHT * pooled).argmax(axis=1)
    return np.take_along_axis(scores, best[:, None], axis=1)
