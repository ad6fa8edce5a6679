"""Simulated releases: a baseline, and a retrained model whose answers differ from it."""

import numpy as np

from releasegate.reports.reference import Margins, Reference

TASKS, LENGTHS = 13, 6
COMPARISONS = (TASKS + 1) * LENGTHS
MARGINS = Margins(task=5, mean=2, flagged=2, control_ceiling=5, absolute_thresholds=True)


def releases(rng, samples, differing, drops=0.0, tasks=TASKS):
    """Old and new scores by round and task. Each answer is lost or gained on its own, and `differing` counts both."""
    gained = np.maximum(0, differing - np.asarray(drops)) / 2
    lost, draws = gained + drops, rng.random((samples, tasks))
    right_in_both = draws > lost + gained + 0.05
    is_lost = draws < lost
    is_gained = ~is_lost & (draws < lost + gained)
    return (right_in_both | is_lost).astype(float), (right_in_both | is_gained).astype(float)


def criterion(old, paired=True, exhaustive=False):
    """As the runner builds it for RULER at six lengths, with a threshold case beside each regression case."""
    return Reference(old, [] if paired else None, is_mean=old.shape[1] > 1).criterion(
        MARGINS, COMPARISONS, 2 * COMPARISONS, exhaustive
    )


def decisions(old, new, paired=True):
    """Of one length: each task, then their mean."""
    groups = [*([task] for task in range(TASKS)), list(range(TASKS))]
    return [criterion(old[:, tasks], paired).decide(new[:, tasks]) for tasks in groups]


def is_red(rng, samples, differing, paired=True):
    """Whether a six-length run of an equal model fails."""
    lengths = (decisions(*releases(rng, samples, differing), paired) for _ in range(LENGTHS))
    return not all(decision.passed for length in lengths for decision in length)


def is_caught(rng, samples, differing, drop, tasks, paired=True):
    """By the one case that the drop is in: a task's, or with 13 tasks a mean's."""
    old, new = releases(rng, samples, differing, drop, tasks)
    return not criterion(old, paired).decide(new).passed
