"""Scores over releases: a page, a CSV file, and OpenMetrics."""

import csv
import io
import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge
from prometheus_client.openmetrics.exposition import generate_latest

from releasegate.reports import coverage, overview
from releasegate.reports.charts import Chart, Line
from releasegate.reports.grid import Grid, estimate_of, grids
from releasegate.reports.layout import Layouts
from releasegate.reports.page import link, render
from releasegate.reports.record import CaseRecord, RunRecord, read_record, write_whole
from releasegate.reports.text import one_line, spreadsheet

Releases = dict[str, RunRecord]
"""By name, the oldest first."""
_COLUMNS = ("id", "suite", "task", "length", "outcome", "score", "low", "high", "threshold", "samples", "planned")
_SURE_DROP = 5
_CASE_LABELS = ("suite", "task", "length")


def named_folders(folders: Sequence[Path]) -> dict[str, Path]:
    """Each is named by the part of its path that tells it from the others."""
    paths = list(dict.fromkeys(folder.resolve() for folder in folders))
    shared = os.path.commonpath([path.parent for path in paths])
    return {path.relative_to(shared).as_posix(): path for path in paths}


def write_history(folders: dict[str, Path], known: Layouts, out: Path) -> list[Path]:
    runs = {name: read_record(path, known) for name, path in folders.items()}
    releases = dict(sorted(runs.items(), key=lambda item: item[1].provenance.started))
    worse = _first_worse(releases)
    page = render(
        "history.html",
        releases=releases,
        worse=worse,
        link=lambda name, case="": link(folders[name], out.resolve(), case),
        charts=list(
            _charts(
                {name + " \N{BLACK DOWN-POINTING TRIANGLE}" * bool(worse[name]): run for name, run in releases.items()}
            )
        ),
    )
    files: dict[str, str | bytes] = {
        "history.html": page,
        "history.csv": _csv(releases),
        "history.prom": _metrics(releases),
    }
    for name, content in files.items():
        write_whole(out / name, [content])
    return [out / name for name in files]


def _first_worse(releases: Releases) -> dict[str, list[CaseRecord]]:
    """By release, the cases that got worse in it. A case counts again only after it has passed."""
    worse: dict[str, list[CaseRecord]] = {}
    earlier: dict[tuple[str, str, int], CaseRecord] = {}
    down: set[tuple[str, str, int]] = set()
    for name, run in releases.items():
        measured = [case for case in run.cases if case.score is not None]
        fallen = {case.key: case for case in measured if _is_worse(case, earlier.get(case.key))}
        worse[name] = [case for key, case in fallen.items() if key not in down]
        still_red = {case.key for case in measured if case.outcome != "passed"}
        down = (down - {case.key for case in measured}) | (down & still_red) | fallen.keys()
        earlier |= {key: case for key, case in _scores(run).items() if case.score is not None}
    return worse


def _is_worse(case: CaseRecord, before: CaseRecord | None) -> bool:
    if case.regression:
        return case.outcome != "passed"
    now, then = estimate_of(case), estimate_of(before)
    if not (before and now and then):
        return False
    return now.high < then.low - (0 if before.outcome == "passed" != case.outcome else _SURE_DROP)


def _scores(run: RunRecord) -> dict[tuple[str, str, int], CaseRecord]:
    """A regression case stands in only where thresholds are off."""
    return {(c.suite, c.task, c.length): c for c in sorted(run.cases, key=lambda case: not case.regression)}


def _charts(releases: Releases) -> Iterator[Chart]:
    scores = {name: _scores(run) for name, run in releases.items()}
    for suite in dict.fromkeys(suite for own in scores.values() for suite, _, _ in own):
        parts = [grid for run in releases.values() if suite in run.layouts for grid in grids(run, suite)]
        cases = [case for grid in parts for case in grid.cases.values()]
        whole = Grid.of(parts[-1].layout, cases, [length for grid in parts for length in grid.lengths])
        for task in whole.headline_tasks:
            if lengths := [length for length in whole.lengths if length and (task, length) in whole.cases]:
                lines = [
                    Line(name, {whole.label(n): estimate_of(own.get((suite, task, n))) for n in lengths})
                    for name, own in scores.items()
                ]
                yield Chart(f"{', '.join(dict.fromkeys([suite, task]))}: score by length", "length", lines)
            else:
                points = {name: estimate_of(own.get((suite, task, 0))) for name, own in scores.items()}
                yield Chart(f"{suite}, {task}: score", "release", [Line(task, points)])


def _csv(releases: Releases) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["release", "model", "started", "against", *_COLUMNS, "verdict"])
    for name, run in releases.items():
        verdict = overview.answer(run)
        for case in run.cases:
            origin = name, run.provenance.model, run.provenance.started, "baseline" if case.regression else "threshold"
            row = (*origin, *(getattr(case, column) for column in _COLUMNS), verdict)
            writer.writerow(spreadsheet(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _metrics(releases: Releases) -> bytes:
    """Of the newest release, in series that keep their labels, so that one rule can watch every release."""
    registry, (*earlier, (name, run)) = CollectorRegistry(), releases.items()

    def gauge(metric: str, meaning: str, labels: Sequence[str] = _CASE_LABELS) -> Gauge:
        return Gauge(f"releasegate_{metric}", meaning, labels, registry=registry)

    gauge("release", "The newest release", ("release", "model")).labels(
        one_line(name), one_line(run.provenance.model)
    ).set(1)
    gauge("ready", "1 if it may ship", ()).set(overview.may_ship(run))
    gauge("partial", "1 if it ran less than the gate file asks for", ()).set(bool(coverage.shortfalls(run)))
    gauge("started_seconds", "When its run began", ()).set(datetime.fromisoformat(run.provenance.started).timestamp())
    figures = {
        figure: gauge(figure, f"A case's {figure}, from 0 to 100") for figure in ("score", "low", "high", "threshold")
    }
    passed = gauge("passed", "1 if the case passed")
    change = gauge("change", "The score less that of the release before, if both are exact")
    best_change = gauge("change_at_best", "The most that both intervals allow; under 0 is a sure drop")
    before = {key: case for _, old in earlier for key, case in _scores(old).items() if case.score is not None}
    for key, case in _scores(run).items():
        labels = one_line(case.suite), one_line(case.task), case.length
        passed.labels(*labels).set(case.outcome == "passed")
        if now := estimate_of(case):
            for figure, metric in figures.items():
                metric.labels(*labels).set(getattr(case, figure))
            if then := estimate_of(before.get(key)):
                if case.is_exact and before[key].is_exact:
                    change.labels(*labels).set(now.score - then.score)
                best_change.labels(*labels).set(now.high - then.low)
    return bytes(generate_latest(registry))
