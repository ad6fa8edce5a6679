from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasegate.detectors.contexts import chance_of_loss, detectable_drop, expected_variance
from support.sweep import COMPARISONS, DAMAGE, LENGTHS, failures, releases


@given(st.lists(st.integers(-9, 9), max_size=8))
def test_the_chance_is_that_of_trying_every_sign(changes):
    totals = [np.dot(signs, changes) for signs in product((-1, 1), repeat=len(changes))]
    assert chance_of_loss(np.array(changes, int)) == pytest.approx(np.mean(np.array(totals) <= sum(changes)))


@pytest.mark.parametrize(("differing", "correlation"), [(0.3, 0), (0.3, 0.3), (0.1, 0.3)])
def test_an_equal_model_is_rarely_red(differing, correlation):
    rng = np.random.default_rng(0)
    assert sum(bool(failures(*releases(rng, differing, correlation))) for _ in range(100)) <= 3


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_caught(damage):
    rng = np.random.default_rng(0)
    assert sum(bool(failures(*releases(rng, 0.1, 0.05, DAMAGE[damage]))) for _ in range(40)) >= 36


def test_the_stated_drop_is_caught_about_nine_times_in_ten():
    rng, sizes = np.random.default_rng(0), np.full(16, 64)
    drop = detectable_drop(sizes, 5, COMPARISONS, expected_variance(sizes, 0.1)) / 100
    runs = (releases(rng, 0.1, 0.05, lambda length, _: drop * (length == 5)) for _ in range(100))
    assert 80 <= sum(LENGTHS[5] in failures(*run) for run in runs) <= 98


def test_too_few_contexts_can_show_nothing():
    assert detectable_drop(np.full(10, 64), 5, COMPARISONS, 0) is None
