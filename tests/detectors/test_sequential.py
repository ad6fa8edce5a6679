"""Seeded simulations: each run is a new random order of one fixed plan of scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasegate.detectors.sequential import SequentialTest
from releasegate.detectors.verdict import Criterion

N, CASES = 500, 84


def plan_with_mean(points, step=1.0):
    """Scores of 1 and of 1 - step."""
    return np.where(np.arange(N) < round(N * (1 - points / 100) / step), 1 - step, 1.0)[:, None]


def orders(plan, runs):
    rng = np.random.default_rng(7)
    return (rng.permuted(plan, axis=0) for _ in range(runs))


def at_most(count, runs, rate):
    """Whether `count` events are consistent with the rate, within two standard deviations."""
    return count <= runs * rate + 2 * (runs * rate) ** 0.5


@pytest.mark.parametrize(("points", "step"), [(84.8, 1), (83, 1), (84.95, 0.25), (84.9, 0.5), (84.96, 0.2)])
def test_a_plan_that_fails_passes_at_most_once_in_a_hundred(points, step):
    test = SequentialTest(N, 0.85, CASES)
    assert sum(test.decide(order).passed for order in orders(plan_with_mean(points, step), 2000)) <= 20


@pytest.mark.parametrize(("points", "step"), [(85, 1), (87, 1), (85, 0.25), (85.1, 0.5)])
@pytest.mark.parametrize("cases", [1, CASES])
def test_a_plan_that_passes_fails_at_most_its_share_of_the_risk(points, step, cases):
    test = SequentialTest(N, 0.85, cases)
    failures = sum(not test.decide(order).passed for order in orders(plan_with_mean(points, step), 2000))
    assert at_most(failures, 2000, 0.01 / cases)


@pytest.mark.parametrize(("last_task", "passes"), [(55, True), (54.8, False)])
def test_the_bounds_hold_for_a_mean_over_unlike_tasks(last_task, passes):
    tasks = [100, 100, 100, 99, 98, 95, 90, 90, 85, 73, 60, 60, last_task]
    plan, test = np.hstack([plan_with_mean(points) for points in tasks]), SequentialTest(N, 0.85)
    assert test.reaches(plan) == passes
    assert sum(test.decide(order).passed != passes for order in orders(plan, 400)) <= 4


@pytest.mark.parametrize(
    ("points", "most"), [(100, 35), (98, 51), (95, 88), (90, 250), (87, 451), (80, 327), (70, 111), (50, 29), (10, 8)]
)
@pytest.mark.slow
def test_verdicts_take_few_samples(points, most):
    test = SequentialTest(N, 0.85, CASES)
    rounds = [test.decide(order).rounds for order in orders(plan_with_mean(points), 3000)]
    print(points, np.mean(rounds))
    assert np.mean(rounds) <= most


@pytest.mark.parametrize(("points", "step"), [(95, 1), (60, 1), (78, 0.25)])
def test_the_interval_holds_the_full_score_and_agrees_with_the_verdict(points, step):
    test, misses = SequentialTest(N, 0.85, CASES), 0
    for order in orders(plan_with_mean(points, step), 300):
        decision = test.decide(order)
        low, high = test.interval(order[: decision.rounds])
        assert low >= 0.85 - 1e-5 if decision.passed else high <= 0.85 + 1e-5
        misses += not low <= points / 100 <= high
    assert at_most(misses, 300, 0.01)


@given(st.lists(st.sampled_from([0, 0.2, 0.5, 1]), min_size=1, max_size=60), st.sampled_from([0, 0.5, 0.85, 1]))
def test_every_plan_ends_in_a_verdict_that_later_scores_do_not_change(values, threshold):
    scores, criterion = np.array(values, float)[:, None], Criterion(len(values), 100 * threshold, 1)
    decision = criterion.decide(scores)
    assert criterion.decide(scores[: decision.rounds]) == decision
    assert criterion.decide(scores[: decision.rounds - 1]) is None
    assert all(criterion.rounds_surely_needed(scores[:seen], 8) <= decision.rounds for seen in range(decision.rounds))


def test_an_exhaustive_verdict_is_exact_even_after_an_unlucky_start():
    scores = plan_with_mean(90)
    assert not Criterion(N, 85, 1).decide(scores).passed
    assert Criterion(N, 85, 1, exhaustive=True).decide(scores).passed
