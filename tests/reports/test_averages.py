import pytest

from releasegate import ruler
from releasegate.reports.averages import effective_length, gap_to_mean, over_lengths
from releasegate.reports.explain import headline
from releasegate.reports.grid import Grid
from releasegate.reports.record import CaseRecord

LAYOUT = ruler.SUITE.layout
LENGTHS = [4096 << doubling for doubling in range(6)]


def case(score, length=4096, task="mean"):
    outcome = "error" if score is None else "passed" if score >= 85 else "failed"
    figures = {"score": score, "low": score, "high": score, "threshold": 85, "samples": 500, "planned": 500}
    return CaseRecord(id="", suite="ruler", task=task, length=length, tasks=[], outcome=outcome, **figures)


def grid(*means):
    return Grid.of(LAYOUT, [case(*pair) for pair in zip(means, LENGTHS, strict=False)], LENGTHS[: len(means)])


def test_aggregates_match_a_published_row():
    row = grid(96.6, 96.3, 95.2, 93.2, 87.0, 81.2)
    assert [round(estimate.score, 1) for estimate in over_lengths(row).values()] == [91.6, 89.0, 94.1]
    assert effective_length(row) == "64k"


@pytest.mark.parametrize(
    ("means", "effective"),
    [((80, 90), "under 4k"), ((90, 80, 90), "4k"), ((90, 90), "at least 8k"), ((None, 90), None)],
)
def test_effective_length_needs_every_shorter_length(means, effective):
    assert effective_length(grid(*means)) == effective


def test_an_average_never_leaves_out_what_was_not_measured():
    assert set(over_lengths(grid(90, None)).values()) == {None}


def test_the_gap_between_single_needles_and_the_mean():
    cases = [case(70), *(case(score, task=f"niah_single_{n}") for n, score in enumerate([100, 97, 94], 1))]
    assert gap_to_mean(Grid.of(LAYOUT, cases, [4096]), LAYOUT.gaps["single needle - mean"], 4096).score == 27


def test_a_narrow_miss_shows_enough_digits():
    assert headline(case(84.98), passed=False).startswith("mean at 4k: 84.980 [84.980, 84.980] < 85 ")
