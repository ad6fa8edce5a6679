"""Figures that sum up a suite's mean: against some of its tasks, and over its lengths."""

from collections.abc import Sequence

from releasegate.detectors.verdict import Estimate
from releasegate.reports.grid import Grid, average


def gap_to_mean(grid: Grid, tasks: Sequence[str], length: int) -> Estimate | None:
    part, whole = grid.group(tasks, length), grid.mean(length)
    if not (part and whole):
        return None
    return Estimate(part.score - whole.score, part.low - whole.high, part.high - whole.low)


def over_lengths(grid: Grid) -> dict[str, Estimate | None]:
    """The plain average, and those weighted toward long and toward short prompts."""
    means = [grid.mean(length) for length in grid.lengths]
    rising = list(range(1, len(means) + 1))
    return {"Avg": average(means), "wAvg (inc)": average(means, rising), "wAvg (dec)": average(means, rising[::-1])}


def effective_length(grid: Grid) -> str | None:
    """The greatest length at which the mean, and the mean of every shorter length, reaches its threshold."""
    reached = None
    for length in grid.lengths:
        case = grid.mean_case(length)
        if case is None or case.outcome == "error":
            break
        if case.outcome != "passed":
            return reached or f"under {grid.label(length)}"
        reached = grid.label(length)
    return reached and f"at least {reached}"
