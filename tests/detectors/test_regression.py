"""Seeded simulations of the regression verdict. benchmarks/regressions.py runs more of them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasegate.detectors.regression import detectable_drop
from releasegate.detectors.sequential import Decision
from support.retraining import COMPARISONS, TASKS, criterion, decisions, is_caught, is_red, releases

N = 500


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.mark.parametrize("points", [0, 3, 5])
def test_a_baseline_within_the_margin_of_zero_needs_one_sample(points):
    old = (np.arange(N) >= N - N * points / 100).astype(float)[:, None]
    assert criterion(old).decide(np.zeros((N, 1))) == Decision(True, 1)
    assert criterion(old).rounds_surely_needed(old[:0], 32) == 1
    estimate = criterion(old).estimate(old[:1])
    assert 0 == estimate.low <= estimate.score == points < estimate.high


@pytest.mark.parametrize(("samples", "paired"), [(100, True), (500, True), (100, False)])
def test_an_equal_model_is_rarely_red_though_many_answers_differ(rng, samples, paired):
    assert sum(is_red(rng, samples, 0.3, paired) for _ in range(100)) <= 2


@pytest.mark.parametrize(
    ("differing", "drop", "tasks", "share"),
    [(0.1, 0.1, 1, 0.98), (0.2, 0.1, 1, 0.89), (0.1, 0.03, TASKS, 0.96), (0.3, 0.03, TASKS, 0.71)],
)
def test_a_real_drop_is_caught(rng, differing, drop, tasks, share):
    assert np.mean([is_caught(rng, N, differing, drop, tasks) for _ in range(400)]) >= share


def test_an_identical_model_costs_at_most_a_quarter_of_the_samples(rng):
    assert all(decision.passed and decision.rounds <= N / 4 for decision in decisions(*releases(rng, N, 0)))


def test_a_broken_model_fails_early(rng):
    assert all(not decision.passed and decision.rounds < 60 for decision in decisions(*releases(rng, N, 0.1, 0.8)))


def test_partial_credit_counts_by_its_size():
    """More samples gain than lose, so counting signs alone would excuse this."""
    old = np.full((N, 1), 0.9)
    new = np.resize([0, 1, 1], (N, 1)).astype(float)
    assert not criterion(old, exhaustive=True).decide(new).passed


@pytest.mark.parametrize("paired", [True, False])
def test_an_early_verdict_is_the_whole_plans(rng, paired):
    """Near the line, where both the margin and chance come into it."""
    pairs = [releases(rng, N, rng.uniform(0.05, 0.3), rng.uniform(0.04, 0.14), tasks=1) for _ in range(500)]
    early, whole = (
        np.array([criterion(old, paired, exhaustive).decide(new).passed for old, new in pairs])
        for exhaustive in (False, True)
    )
    assert 100 < whole.sum() < 400
    assert (~early & whole).sum() == 0
    assert (early & ~whole).sum() <= 5


@given(st.integers(0, 1000), st.floats(0, 0.5), st.booleans())
def test_no_verdict_comes_before_the_rounds_that_are_surely_needed(seed, drop, paired):
    old, new = releases(np.random.default_rng(seed), 120, 0.3, drop, tasks=1)
    judge, seen = criterion(old, paired), 0
    while (decision := judge.decide(new[:seen]) if seen else None) is None:
        needed = judge.rounds_surely_needed(new[:seen], 32)
        assert needed > seen
        seen = needed
    assert decision == judge.decide(new)
    assert decision.rounds == seen


@pytest.mark.parametrize(("samples", "noise", "tasks"), [(100, 0, 1), (500, 0, 1), (500, 0.2, 1), (100, 0.1, TASKS)])
def test_the_stated_drop_is_caught_nine_times_in_ten(rng, samples, noise, tasks):
    drop = detectable_drop(samples * tasks, 5 if tasks == 1 else 2, COMPARISONS, noise) / 100
    pairs = (releases(rng, samples, drop + noise, drop, tasks) for _ in range(1000))
    assert 0.86 <= np.mean([not criterion(old, exhaustive=True).decide(new).passed for old, new in pairs]) <= 0.94


def test_a_plan_too_small_to_fail_says_so():
    judge = criterion(np.ones((13, 1)))
    assert judge.decide(np.zeros((13, 1))).passed
    assert judge.detectable_drop(np.zeros((13, 1))) is None
    assert not replace(judge, comparisons=1).decide(np.zeros((13, 1))).passed
