import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, fisher_exact, multinomial

from releasegate.detectors.excess import excess_over_release, paired_excess, unpaired_excess
from releasegate.detectors.logittrace.detector import Detector
from releasegate.detectors.logittrace.reading import Reading
from releasegate.detectors.logittrace.reference import may_mask_a_leak


def flags(count, size, start=0):
    return (np.arange(size) >= start) & (np.arange(size) < start + count)


def test_without_a_margin_the_tests_are_fisher_s_and_mcnemar_s():
    fisher = fisher_exact([[20, 230], [6, 244]], alternative="greater").pvalue
    assert unpaired_excess(flags(20, 250), flags(6, 250), 0, 0.01).p_value == pytest.approx(fisher, rel=0.02)
    sign = binomtest(12, 15, alternative="greater").pvalue
    assert paired_excess(flags(17, 150), flags(8, 150, start=12), 0, 0.01).p_value == pytest.approx(sign)


@given(st.integers(0, 40), st.integers(0, 40), st.sampled_from([0, 0.02, 0.3, 1]), st.booleans())
def test_the_interval_agrees_with_the_test(items, controls, margin, paired):
    test = (paired_excess if paired else unpaired_excess)(flags(items, 40), flags(controls, 40)[::-1], margin, 0.01)
    assert test.low <= test.value <= test.high
    assert (test.p_value < 0.01) == (test.low > margin)


def test_the_level_holds_exactly_at_the_margin():
    alarms = [0, 0]
    for fewer in range(8):
        least = next(
            n for n in range(60) if paired_excess(flags(n, 100), flags(fewer, 100, 60), 0.02, 0.01).p_value < 0.01
        )
        alarms[0] += sum(
            multinomial.pmf([n, fewer, 100 - n - fewer], 100, [0.04, 0.02, 0.94]) for n in range(least, 60)
        )
        least = next(
            n for n in range(60) if unpaired_excess(flags(n, 100), flags(fewer, 100), 0.02, 0.01).p_value < 0.01
        )
        alarms[1] += binom.pmf(fewer, 100, 0.02) * binom.sf(least - 1, 100, 0.04)
    assert 0 < min(alarms) <= max(alarms) < 0.01


def test_controls_that_were_trained_on_do_not_mask_a_leak():
    assert unpaired_excess(flags(50, 250), flags(250, 250), 0.02, 0.01, ceiling=0.05).p_value < 1e-6
    assert unpaired_excess(flags(8, 250), flags(250, 250), 0.02, 0.01, ceiling=0.05).p_value > 0.5


def test_a_rise_that_the_controls_share_is_no_regression():
    then = flags(10, 1000), flags(10, 1000)
    assert excess_over_release((flags(90, 1000), flags(90, 1000)), then, 0.02, 0.01, 0.05).p_value > 0.5
    assert excess_over_release((flags(90, 1000), flags(10, 1000)), then, 0.02, 0.01, 1).p_value < 1e-6


def readings(rng, count, wording=0.0, answer=0.0):
    """Shifts are in deviations, around a small model's figures."""
    values = (rng.normal(size=(count, 3)) + np.array([wording, wording, answer])) * [0.4, 0.12, 1] + [-2.4, -0.2, -2]
    names = "question", "standard", "answer"
    return [Reading(rng.normal(size=(10, 11)), dict(zip(names, row, strict=True)), 1) for row in values]


@pytest.mark.parametrize(
    ("leaked", "controls_seen", "skill", "fails"),
    [
        (0, 0, 0, False),
        (0, 250, 0, False),
        (50, 0, 0, True),
        (50, 250, 0, True),
        (50, 50, 0, True),
        (250, 0, 0, True),
        (125, 250, 0, True),
        (200, 125, 0, True),
        (0, 0, 3, False),
        (0, 0, 20, False),
    ],
)
def test_leaks_masks_and_skill_at_arithmetic(leaked, controls_seen, skill, fails):
    rng = np.random.default_rng(0)
    detector = Detector.trained("blend", readings(rng, 64, 3.5, 1) + readings(rng, 64), flags(64, 128))
    groups = [
        readings(rng, seen, 3.5, 1) + readings(rng, (250 - seen) // 3, 0, skill) + readings(rng, 2 * (250 - seen) // 3)
        for seen in (leaked, controls_seen)
    ]
    flagged = detector.flags(*detector.scores(*groups), paired=False)
    ceiling = 0.05 if may_mask_a_leak(*groups[::-1]) else 1
    assert (unpaired_excess(*flagged, 0.02, 0.01, ceiling).p_value < 0.01) == fails


def test_a_twin_that_shares_a_leak_s_words_does_not_mask_it():
    rng = np.random.default_rng(0)
    detector = Detector.trained("blend", readings(rng, 64, 3.5, 1) + readings(rng, 64), flags(64, 128))
    items, twins = detector.flags(np.array([5.0, 3, 1, 4]), np.array([4.0, 1, 0, 4]), paired=True)
    assert (items.tolist(), twins.any()) == ([True, True, False, False], False)


@pytest.mark.parametrize("method", ["blend", "logittrace", "perplexity"])
def test_a_detector_fitted_to_noise_fails_its_held_out_check(method):
    assert not Detector.trained(method, readings(np.random.default_rng(1), 128), flags(64, 128)).fit.is_reliable
