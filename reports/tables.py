"""A run's figures as tables, which the terminal, Markdown and HTML each lay out in their own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from releasegate.detectors.verdict import Estimate
from releasegate.generators.contamination.fixture import SUITE as LOGITTRACE
from releasegate.generators.lengths import length_label
from releasegate.generators.nolima.samples import BASE
from releasegate.reports import nolima, ruler
from releasegate.reports.grid import Grid, estimate_of
from releasegate.reports.record import CaseRecord, RunRecord, SampleRecord

MARKS = {"passed": "pass", "failed": "FAIL", "xfailed": "xfail", "error": "ERROR"}


@dataclass(frozen=True)
class Cell:
    figure: str = "-"
    detail: str = ""
    case: CaseRecord | None = None

    @property
    def mark(self) -> str:
        return MARKS[self.case.outcome] if self.case else ""

    def __str__(self) -> str:
        return " ".join(filter(None, (self.figure, self.detail, self.mark)))


Rows = dict[str, list[Cell]]


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: Rows
    totals: Rows = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def suite_tables(run: RunRecord, samples: Sequence[SampleRecord]) -> dict[str, list[Table]]:
    tables = {}
    for suite in dict.fromkeys(case.suite for case in run.cases):
        cases = [case for case in run.cases if case.suite == suite]
        tables[suite] = _TABLES.get(suite, _plain_tables)(run, cases, samples)
    return tables


def grids(run: RunRecord, suite: str) -> tuple[Grid, Grid]:
    """The suite's cases against their thresholds, and against the baseline. NoLiMa's base is at no one length."""
    cases = [case for case in run.cases if case.suite == suite and case.task != BASE]
    lengths = [plan.length for plan in run.plans if plan.suite == suite and plan.task != BASE]
    absolute, regressions = (
        Grid.of([c for c in cases if bool(c.regression) == kind], lengths) for kind in (False, True)
    )
    return absolute, regressions


def figure(estimate: Estimate | None, sign: str = "", count: int | None = None, case: CaseRecord | None = None) -> Cell:
    if estimate is None:
        return Cell("" if case else "-", case=case)
    interval = [f"[{estimate.low:{sign}.0f}, {estimate.high:{sign}.0f}]"] if estimate.low != estimate.high else []
    return Cell(f"{estimate.score:{sign}.1f}", " ".join(interval + ([f"n={count}"] if count else [])), case)


def case_cell(case: CaseRecord | None) -> Cell:
    if not (case and (estimate := estimate_of(case))):
        return figure(None, case=case)
    if found := case.contamination:
        return figure(Estimate(found.excess, found.low, found.high), "+", case.samples, case)
    if case.regression:
        estimate = Estimate(*(value - case.regression.baseline for value in vars(estimate).values()))
    return figure(estimate, "+" if case.regression else "", case.samples, case)


def _plain_tables(run: RunRecord, cases: list[CaseRecord], samples: Sequence[SampleRecord]) -> list[Table]:
    suite = cases[0].suite
    return [
        Table(
            title,
            [length_label(length, suite) if length else "score" for length in grid.lengths],
            {task: [case_cell(grid.cases.get((task, length))) for length in grid.lengths] for task in grid.tasks},
        )
        for title, grid in zip((suite, f"{suite}: change"), grids(run, suite), strict=True)
        if grid.cases
    ]


def _ruler_tables(run: RunRecord, cases: list[CaseRecord], samples: Sequence[SampleRecord]) -> list[Table]:
    tables, (grid, _) = _plain_tables(run, cases, samples), grids(run, "ruler")
    if not grid.cases:
        return tables
    totals = {name: [figure(grid.group(tasks, n)) for n in grid.lengths] for name, tasks in ruler.CATEGORIES.items()}
    totals["single needle - mean"] = [figure(ruler.single_needle_gap(grid, n), "+") for n in grid.lengths]
    tables[0].totals.update({name: row for name, row in totals.items() if any(cell != Cell() for cell in row)})
    if effective := ruler.effective_length(grid):
        claimed = length_label(run.provenance.window) if run.provenance.window else "unknown"
        tables[0].notes.append("; ".join(f"{name} {figure(mean)}" for name, mean in ruler.averages(grid).items()))
        tables[0].notes.append(f"effective length: {effective}; claimed: {claimed}")
    else:
        tables[0].notes.append("No averages or effective length: they need the mean of all 13 tasks.")
    return tables


def _nolima_tables(run: RunRecord, cases: list[CaseRecord], samples: Sequence[SampleRecord]) -> list[Table]:
    tables, (grid, _) = _plain_tables(run, cases, samples), grids(run, "nolima")
    if curve := nolima.Curve.of(grid):
        totals, columns = tables[0].totals, [nolima.splits(grid, samples, length) for length in grid.lengths]
        totals["degradation, %"] = [figure(curve.degradation(length)) for length in grid.lengths]
        for name in sorted({name for column in columns for name in column}):
            totals[name] = [figure(col[name][0], count=col[name][1]) if name in col else Cell() for col in columns]
        reaches = f"effective length (85%): {curve.reach(nolima.EFFECTIVE_SHARE)}; 50% limit: {curve.reach(0.5)}"
        tables[0].notes.append(f"base {curve.base:.1f}; {reaches}")
    bases = {BASE + (": change" if case.regression else ""): [case_cell(case)] for case in cases if case.task == BASE}
    return tables + ([Table("nolima", ["short contexts"], bases)] if bases else [])


def _logittrace_tables(run: RunRecord, cases: list[CaseRecord], samples: Sequence[SampleRecord]) -> list[Table]:
    verdicts: Rows = {}
    detectors: dict[str, dict[str, Cell]] = {}
    for case in cases:
        verdicts[case.task + (": change" if case.regression else "")] = [case_cell(case)]
        for result in case.contamination.detectors if case.contamination else ():
            assert case.contamination
            shares = 100 * result.flagged / case.samples, 100 * result.controls_flagged / case.contamination.controls
            detail = f"p={result.p_value:.1g}" if result.reliable else "unreliable"
            detectors.setdefault(result.name, {})[case.task] = Cell("{:.0f} / {:.0f}".format(*shares), detail)
    tables = [Table(LOGITTRACE, ["excess flagged, points"], verdicts)]
    if detectors:
        tasks = list(next(iter(detectors.values())))
        rows = {name: [cells.get(task, Cell()) for task in tasks] for name, cells in detectors.items()}
        note = "Percent flagged of items / of controls. The first decides. An unreliable one failed its held-out check."
        tables.append(Table("detector", tasks, rows, notes=[note]))
    return tables


_TABLES: dict[str, Callable[[RunRecord, list[CaseRecord], Sequence[SampleRecord]], list[Table]]] = {
    "ruler": _ruler_tables,
    "nolima": _nolima_tables,
    LOGITTRACE: _logittrace_tables,
}
