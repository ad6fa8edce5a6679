"""RULER's aggregates over a run's cases."""

from releasegate.detectors.verdict import Estimate
from releasegate.generators.lengths import length_label
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.grid import Grid, average

CATEGORIES = {
    "retrieval": [task for task in RULER_TASKS if task.startswith("niah")],
    "multi-hop tracing": ["vt"],
    "aggregation": ["cwe", "fwe"],
    "question answering": ["qa_1", "qa_2"],
}
SINGLE_NEEDLE = ["niah_single_1", "niah_single_2", "niah_single_3"]


def single_needle_gap(grid: Grid, length: int) -> Estimate | None:
    single, whole = grid.group(SINGLE_NEEDLE, length), grid.group([MEAN], length)
    if not (single and whole):
        return None
    return Estimate(single.score - whole.score, single.low - whole.high, single.high - whole.low)


def averages(grid: Grid) -> dict[str, Estimate | None]:
    means = [grid.group([MEAN], length) for length in grid.lengths]
    rising = list(range(1, len(means) + 1))
    return {"Avg": average(means), "wAvg (inc)": average(means, rising), "wAvg (dec)": average(means, rising[::-1])}


def effective_length(grid: Grid) -> str | None:
    """The greatest length at which the mean, and the mean of every shorter length, reaches its threshold."""
    reached = None
    for length in grid.lengths:
        case = grid.cases.get((MEAN, length))
        if case is None or case.outcome == "error":
            break
        if case.outcome != "passed":
            return reached or f"under {length_label(length)}"
        reached = length_label(length)
    return reached and f"at least {reached}"
