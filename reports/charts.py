"""Figures for plotly.js. Lines differ by marker and dash as well as by colour."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from releasegate.detectors.verdict import Estimate
from releasegate.reports.curves import Curve, share_estimate
from releasegate.reports.grid import Grid, estimate_of, grids
from releasegate.reports.record import CaseRecord, RunRecord, SampleRecord
from releasegate.reports.text import one_line

# After Okabe and Ito's colours, with the darkest lightened to show on a dark page too.
_COLOURS = ("#1f85c4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "hexagon", "star", "triangle-down", "cross")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_DEPTH_BINS = 5


@dataclass(frozen=True)
class Line:
    name: str
    points: Mapping[Any, Estimate | float | None]


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    lines: list[Line]
    y_range: tuple[float, float] | None = (-3, 103)

    @property
    def description(self) -> str:
        """For a reader who cannot see it."""
        lines = (
            f"{line.name}: "
            + ", ".join(f"{place} {getattr(y, 'score', y):.3g}" for place, y in line.points.items() if y is not None)
            for line in self.lines
        )
        return f"{self.title}. {'; '.join(lines)}"

    @property
    def figure(self) -> dict[str, Any]:
        styles = zip(cycle(_COLOURS), cycle(_SYMBOLS), cycle(_DASHES), strict=False)
        places = list(dict.fromkeys(place for line in self.lines for place in line.points))
        is_numeric = all(isinstance(place, int) for place in places)
        x_axis = {} if is_numeric else {"type": "category", "categoryarray": list(map(_text, places))}
        return {
            "data": [_trace(line, *style) for line, style in zip(self.lines, styles, strict=False)],
            "layout": {
                "xaxis": {"title": {"text": self.x_title}, "fixedrange": True, "automargin": True, **x_axis},
                "yaxis": {"range": self.y_range, "fixedrange": True, "zeroline": False},
                "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
                "margin": {"l": 36, "r": 12, "t": 12, "b": 44},
                "showlegend": True,
            },
        }


def suite_charts(run: RunRecord, samples: Sequence[SampleRecord], suite: str) -> list[Chart]:
    grid, regressions = grids(run, suite)
    charts = list(_score_curves(grid, regressions))
    if curve := Curve.of(grid):
        lost = {grid.label(length): curve.degradation(length) for length in grid.lengths}
        kept = {label: own and Estimate(100 - own.score, 100 - own.high, 100 - own.low) for label, own in lost.items()}
        charts.append(Chart("Share of the base score that is kept, %", "length", [Line("kept", kept)], (-3, 115)))
    if lines := _by_depth(grid, (sample for sample in samples if sample.suite == suite)):
        charts.append(Chart("Accuracy by needle depth", "depth in the context, % (bars: 95% intervals)", lines))
    for case in (grid if grid.cases else regressions).cases.values():
        charts += _trajectories(case)
    return charts


def _score_curves(grid: Grid, regressions: Grid) -> Iterator[Chart]:
    labels, measured = {n: grid.label(n) for n in grid.lengths if n}, grid if grid.cases else regressions
    for task in measured.headline_tasks:
        cases, changes = (
            {label: case for n, label in labels.items() if (case := own.cases.get((task, n)))}
            for own in (measured, regressions)
        )
        if not any(map(estimate_of, cases.values())):
            continue
        lines = [
            Line("score, with its interval", {label: estimate_of(case) for label, case in cases.items()}),
            # Until it is measured, a threshold may be only a share of the base.
            Line("threshold", {label: case.threshold for label, case in cases.items() if case.score is not None}),
            Line("baseline", {label: case.regression.baseline for label, case in changes.items() if case.regression}),
        ]
        yield Chart(f"Score by length: {task}", "length", [line for line in lines if line.points])


def _by_depth(grid: Grid, samples: Iterable[SampleRecord]) -> list[Line]:
    scores: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        if sample.depth is not None:
            part = min(_DEPTH_BINS - 1, int(sample.depth * _DEPTH_BINS))
            scores[sample.length][100 * (2 * part + 1) // (2 * _DEPTH_BINS)].append(sample.score)
    return [
        Line(
            f"{grid.label(length)} (n={sum(map(len, bins.values()))})",
            {middle: share_estimate(bins[middle], exact=False) for middle in sorted(bins)},
        )
        for length, bins in sorted(scores.items())
    ]


def _trajectories(case: CaseRecord) -> Iterator[Chart]:
    groups = case.contamination.trajectories if case.contamination else {}
    for channel, title in (("gold", "gold answer"), ("top", "likeliest first digit")) if groups else ():
        # Controls first, so that each group keeps its style when no item is flagged.
        lines = [Line(name, dict(enumerate(own[channel], 1))) for name, own in reversed(groups.items())]
        yield Chart(f"{case.task}: probability of the {title}", "layer", lines, None)


def _trace(line: Line, colour: str, symbol: str, dash: str) -> dict[str, Any]:
    values = list(line.points.values())
    above, below = (
        [abs(getattr(value, end) - value.score) if isinstance(value, Estimate) else None for value in values]
        for end in ("high", "low")
    )
    return {
        "name": _text(line.name),
        "x": list(map(_text, line.points)),
        "y": [value.score if isinstance(value, Estimate) else value for value in values],
        "error_y": {"array": above, "arrayminus": below, "symmetric": False, "visible": any(above + below)},
        "mode": "lines+markers",
        "line": {"color": colour, "dash": dash},
        "marker": {
            "symbol": [f"{symbol}-open" if gap else symbol for gap in map(any, zip(above, below, strict=True))],
            "size": 9 if len(values) < 15 else 5,
        },
    }


def _text(value: str | int) -> str | int:
    """plotly.js reads tags in its labels."""
    return html.escape(one_line(value), quote=False) if isinstance(value, str) else value
