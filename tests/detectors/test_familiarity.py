"""The default contamination detector, on simulated figures."""

import numpy as np
import pytest

from releasegate.detectors.familiarity import Groups, flag

ITEMS = 600


def release(rng, difficulty, gains=(0, 0), noise=0.08):
    """`gains` are of the items and of the peers. Honest changes have a long tail, as real ones do."""
    items, peers = (
        {"solution": own + gain + noise * rng.gumbel(size=ITEMS)} for own, gain in zip(difficulty, gains, strict=True)
    )
    return Groups(items, peers, paired=False)


def fails(flags):
    return flags.excess(0.02, 0.005).p_value < 0.005


QUARTER = np.arange(ITEMS) % 4 == 0


@pytest.mark.parametrize(
    ("before", "after", "is_leak"),
    [
        ((0, 0), (0.4, 0.4), False),
        pytest.param((0, 0), (0.3, 1.6), False, id="tuned on the peers"),
        pytest.param((0, 1.6), (0.3, 0.3), False, id="the peers forgotten"),
        pytest.param((0, 1.6), (0.2, 1.6), False, id="both tuned on the peers"),
        ((0, 0), (0.2 + 0.6 * QUARTER, 0.2), True),
        pytest.param((0, 0), (0.8, 0.2), True, id="the whole set"),
        pytest.param((0, 0), (1.6 * QUARTER, 1.6), True, id="a quarter, and all peers"),
        pytest.param((0, 0), (1.6 * QUARTER, 1.6 * QUARTER), True, id="a quarter of each"),
    ],
)
def test_a_release_against_the_one_before(before, after, is_leak):
    rng = np.random.default_rng(1)
    for _ in range(3):
        difficulty = rng.normal(0, 0.25, (2, ITEMS))
        old, new = (release(rng, difficulty, gains) for gains in (before, after))
        assert fails(flag(new, 0.05, old, by_level=False)) == is_leak


def test_an_honest_gain_that_is_a_little_larger_on_the_items_passes():
    """With the skewed gains of a model tuned on GSM8K's train set, whose base had seen that set already."""
    rng = np.random.default_rng(5)
    old = release(rng, difficulty := rng.normal(0, 0.25, (2, ITEMS)), noise=0)
    gains = [scale * rng.gamma(3, size=ITEMS) - 0.06 for scale in (0.075, 0.06)]
    flags = flag(release(rng, difficulty, gains, noise=0), 0.05, old, by_level=False)
    assert not fails(flags)


@pytest.mark.parametrize(("gain", "is_leak"), [(0.7, False), (2, True)])
def test_without_controls_only_a_gain_beyond_any_honest_one_shows_a_leak_of_the_whole_set(gain, is_leak):
    rng = np.random.default_rng(2)
    difficulty = rng.normal(0, 0.25, (2, ITEMS))
    old, new = (Groups(release(rng, difficulty, (own, 0)).items, {}, False) for own in (0, gain))
    assert fails(flag(new, 0.05, old, by_level=False)) == is_leak


@pytest.mark.parametrize("share", [0.25, 0.5, 0.8])
@pytest.mark.parametrize("peers_gain", [None, 0, 2])
def test_a_large_part_that_is_not_yet_learnt_by_heart_stands_out(share, peers_gain):
    rng = np.random.default_rng(4)
    now = release(rng, rng.normal(-1.4, 0.2, (2, ITEMS)), (2 * (np.arange(ITEMS) < share * ITEMS), peers_gain or 0))
    assert fails(flag(Groups(now.items, {} if peers_gain is None else now.controls, False), 0.05))


def test_more_readings_flag_no_more_by_chance():
    rng = np.random.default_rng(3)
    items, peers = ({f"question {n}": rng.normal(0, 0.2, 20_000) for n in range(12)} for _ in range(2))
    assert flag(Groups(items, peers, False), 0.05).items.mean() < 0.015
