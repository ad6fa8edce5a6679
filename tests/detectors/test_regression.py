"""Seeded simulations of whole runs against a baseline, at the default margins: 13 tasks and their mean."""

import numpy as np
import pytest

from releasegate.detectors.sequential import Decision
from releasegate.detectors.verdict import Criterion

N = 500
STRONG_MODEL = np.array([100, 100, 99.5, 99, 98, 95, 97, 99, 95, 78, 90, 80, 58]) / 100
# Six lengths, with a threshold case beside each regression case.
CASES = 168


def changed(rng, old, lost, gained):
    """Loses exactly these shares of each task's answers at random, and gains as many of these as there are to gain."""
    new = old.copy()
    for column, share in enumerate(np.broadcast_to(lost, 13)):
        for before, count in ((1, round(share * N)), (0, round(gained * N))):
            new[rng.permutation(np.flatnonzero(old[:, column] == before))[:count], column] = 1 - before
    return new


def runs(count, lost, gained=0.0):
    """For each run, the decisions on the 13 tasks and then on their mean."""
    rng = np.random.default_rng(11)
    for _ in range(count):
        old = (rng.random((N, 13)) < STRONG_MODEL).astype(float)
        new = changed(rng, old, lost, gained)
        groups = [([task], 5) for task in range(13)] + [(list(range(13)), 2)]
        yield [
            Criterion(N, 100 * old[:, tasks].mean() - margin, CASES, old[:, tasks]).decide(new[:, tasks])
            for tasks, margin in groups
        ]


@pytest.mark.parametrize("points", [0, 3, 5])
def test_a_baseline_within_the_margin_of_zero_needs_one_sample(points):
    old = (np.arange(N) >= N - N * points / 100).astype(float)[:, None]
    criterion = Criterion(N, 0, CASES, old)
    assert criterion.decide(np.zeros((N, 1))) == Decision(True, 1)
    assert criterion.rounds_surely_needed(old[:0], 32) == 1
    estimate = criterion.estimate(old[:1])
    assert 0 == estimate.low <= estimate.score == points < estimate.high


def test_an_unchanged_model_with_noise_passes():
    failed = sum(not all(decision.passed for decision in run) for run in runs(600, lost=0.01, gained=0.01))
    print(failed)
    # Each 6 of these make one run of six lengths.
    assert failed <= 1


def test_ten_points_lost_in_one_task_are_caught():
    caught = [not run[5].passed for run in runs(400, lost=np.where(np.arange(13) == 5, 0.11, 0.01), gained=0.01)]
    print(np.mean(caught))
    assert np.mean(caught) >= 0.99


def test_three_points_lost_in_the_mean_are_caught():
    caught = [not run[13].passed for run in runs(400, lost=0.03)]
    print(np.mean(caught))
    assert np.mean(caught) >= 0.99


def test_an_identical_model_costs_at_most_a_quarter_of_the_samples():
    (run,) = runs(1, lost=0)
    print(run)
    assert all(decision.passed and decision.rounds <= N / 4 for decision in run)
