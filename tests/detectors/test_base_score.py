import numpy as np
import pytest

from releasegate.detectors.base_score import at_best_length

PAIRS = 180


def mean_base(accuracies, samples):
    """Over seeded runs of about 200,000 samples in all. `accuracies` is pairs by lengths."""
    rng, pairs = np.random.default_rng(0), [number % PAIRS for number in range(samples)]
    runs = (rng.random((samples, 3)) < accuracies[pairs] for _ in range(min(30_000, 200_000 // samples)))
    return 100 * np.mean([at_best_length(run.astype(float), pairs).mean() for run in runs])


@pytest.mark.parametrize("samples", [1, 5, 26, 180, 500, 900, 4680])
def test_luck_does_not_raise_the_base_at_any_sample_count(samples):
    base = mean_base(np.full((PAIRS, 3), 0.7), samples)
    print(samples, base)
    assert abs(base - 70) < 1


def test_the_best_length_is_found_for_the_set_and_for_each_pair():
    falling, mixed = np.tile([0.9, 0.8, 0.7], (PAIRS, 1)), np.tile([[0.9, 0.5, 0.5], [0.5, 0.5, 0.9]], (PAIRS // 2, 1))
    bases = [mean_base(accuracies, samples) for accuracies in (falling, mixed) for samples in (500, 10_000)]
    print(bases)
    assert all(89 < base < 90.5 for base in (*bases[:2], bases[3]))
