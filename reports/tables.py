"""A run's figures as tables, which the terminal, Markdown and HTML each lay out in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from releasegate.detectors.verdict import Estimate
from releasegate.reports import averages
from releasegate.reports.curves import Curve, splits
from releasegate.reports.grid import Grid, estimate_of, grids
from releasegate.reports.record import CaseRecord, Contamination, RunRecord, SampleRecord

MARKS = {"passed": "pass", "failed": "FAIL", "xfailed": "xfail", "error": "ERROR"}
ESTIMATE = (
    "~ marks an estimate from a case that stopped early, after n samples. The whole plan's score very probably lies "
    "within the brackets."
)
_CHANGE = (
    "Points since the baseline, so a minus is a drop. "
    "A drop over the margin fails, or is not proven if chance explains it."
)
_P_VALUE = "p is the chance that a clean model would show such an excess."
_POOLED = {
    "short contexts": "The score on short prompts, of which the other thresholds are shares.",
    "all lengths": "Questions pooled over all lengths, by how far into the context their fact lies, in percent.",
}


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
    key: list[str] = field(default_factory=list)
    """What its figures and labels mean, where there is room to say so."""


def suite_tables(run: RunRecord, samples: Sequence[SampleRecord]) -> dict[str, list[Table]]:
    tables = {}
    for suite in dict.fromkeys(case.suite for case in run.cases):
        cases = [case for case in run.cases if case.suite == suite]
        layout = run.layout(suite)
        own = _contamination_tables(suite, cases) if layout.controls else _score_tables(run, suite, cases, samples)
        own[0].notes.extend(layout.notes)
        tables[suite] = own
    return tables


def figure(estimate: Estimate | None, sign: str = "", count: int | None = None, case: CaseRecord | None = None) -> Cell:
    if estimate is None:
        return Cell("" if case else "-", case=case)
    interval = [f"[{estimate.low:{sign}z.0f}, {estimate.high:{sign}z.0f}]"] if estimate.low != estimate.high else []
    about = "~" if interval and not (case and case.is_exact) else ""
    return Cell(f"{about}{estimate.score:{sign}z.1f}", " ".join(interval + ([f"n={count}"] if count else [])), case)


def case_cell(case: CaseRecord | None) -> Cell:
    if not (case and (estimate := estimate_of(case))):
        return figure(None, case=case)
    if found := case.contamination:
        return figure(Estimate(found.excess, found.low, found.high), "+", case.samples, case)
    if case.regression:
        estimate = Estimate(*(value - case.regression.baseline for value in vars(estimate).values()))
    return figure(estimate, "+" if case.regression else "", case.samples, case)


def _score_tables(run: RunRecord, suite: str, cases: list[CaseRecord], samples: Sequence[SampleRecord]) -> list[Table]:
    absolute, regressions = grids(run, suite)
    tables = []
    if absolute.cases:
        notes = _notes(absolute, run.provenance.window)
        tables.append(
            Table(suite, _columns(absolute), _rows(absolute), _totals(absolute, samples), notes, _key(absolute))
        )
    if regressions.cases:
        tables.append(Table(f"{suite}: change", _columns(regressions), _rows(regressions), key=[_CHANGE]))
    for column, belongs in (("short contexts", absolute.layout.is_base), ("all lengths", absolute.layout.is_pooled)):
        if rows := {_row_name(case): [case_cell(case)] for case in cases if belongs(case.task)}:
            key = [_POOLED[column], *([_CHANGE] if any(case.regression for case in cases) else [])]
            tables.append(Table(suite, [column], rows, key=key))
    return tables


def _columns(grid: Grid) -> list[str]:
    return [grid.label(length) if length else "score" for length in grid.lengths]


def _rows(grid: Grid) -> Rows:
    return {task: [case_cell(grid.cases.get((task, length))) for length in grid.lengths] for task in grid.tasks}


def _row_name(case: CaseRecord) -> str:
    return case.task + (": change" if case.regression else "")


def _totals(grid: Grid, samples: Sequence[SampleRecord]) -> Rows:
    layout, lengths = grid.layout, grid.lengths
    totals = {name: [figure(grid.group(tasks, n)) for n in lengths] for name, tasks in layout.averages.items()}
    for name, tasks in layout.gaps.items():
        totals[name] = [figure(averages.gap_to_mean(grid, tasks, length), "+") for length in lengths]
    totals = {name: row for name, row in totals.items() if any(cell != Cell() for cell in row)}
    if curve := Curve.of(grid):
        totals["degradation, %"] = [figure(curve.degradation(length)) for length in lengths]
    columns = [splits(grid, samples, length) for length in lengths] if layout.splits else []
    for name in sorted({name for column in columns for name in column}):
        totals[name] = [figure(col[name][0], count=col[name][1]) if name in col else Cell() for col in columns]
    return totals


def _key(grid: Grid) -> list[str]:
    layout = grid.layout
    lines = ["Scores run from 0 to 100, by task and by the length of the prompt in tokens."]
    lines += [
        f"{name}: the average of {', '.join(tasks)}."
        for name, tasks in layout.averages.items()
        if grid.group(tasks, grid.lengths[0])
    ]
    lines += [
        f"{name}: how far those tasks flatter the model, in points."
        for name in layout.gaps
        if grid.mean(grid.lengths[0])
    ]
    if layout.over_lengths and averages.effective_length(grid):
        lines.append(
            "Avg is the mean over the lengths, and wAvg weights it toward long (inc) or short (dec) ones. The "
            "effective length is the longest up to which every mean passes."
        )
    lines += (
        [f"The rows of {' and '.join(layout.splits)} split the same samples by those traits."] if layout.splits else []
    )
    if Curve.of(grid):
        lines.append("The base is the score on short prompts. Degradation is the percentage of it that is lost.")
        lines += [
            f"{name}: the longest prompt that keeps {share:g}% of the base." for name, share in layout.reaches.items()
        ]
    return lines


def _notes(grid: Grid, window: int | None) -> list[str]:
    layout, notes = grid.layout, []
    if layout.over_lengths and (effective := averages.effective_length(grid)):
        notes.append("; ".join(f"{name} {figure(mean)}" for name, mean in averages.over_lengths(grid).items()))
        notes.append(f"effective length: {effective}; claimed: {grid.label(window) if window else 'unknown'}")
    elif layout.over_lengths:
        notes.append(f"No averages or effective length: they need the mean of all {len(layout.mean_of)} tasks.")
    if curve := Curve.of(grid):
        reaches = (f"{name}: {curve.reach(percent / 100)}" for name, percent in layout.reaches.items())
        notes.append("; ".join([f"base {curve.base:.1f}", *reaches]))
    return notes


def _contamination_tables(suite: str, cases: list[CaseRecord]) -> list[Table]:
    verdicts: Rows = {}
    signals: dict[str, dict[str, Cell]] = {}
    for case in cases:
        found = case.contamination
        is_bounded = found and found.rules_out is not None and case.outcome == "passed"
        verdicts[_row_name(case)] = [
            case_cell(case),
            Cell(f"{found.rules_out:.0f}%") if found and is_bounded else Cell(),
        ]
        for name, cell in _flagged_shares(case, found).items() if found else ():
            signals.setdefault(name.removesuffix(", change") if case.regression else name, {})[_row_name(case)] = cell
    note = "The excess is the percentage of items flagged as seen, less that of the controls. Lower is better."
    tables = [Table(suite, ["excess, points", "rules out a leak over"], verdicts, notes=[note])]
    if signals:
        columns = list(next(iter(signals.values())))
        rows = {name: [cells.get(column, Cell()) for column in columns] for name, cells in signals.items()}
        note = "Percent flagged of items / of controls. The first decides. An unreliable one failed its held-out check."
        tables.append(Table("detector or reading", columns, rows, notes=[note], key=[_P_VALUE]))
    return tables


def _flagged_shares(case: CaseRecord, found: Contamination) -> dict[str, Cell]:
    def shares(items: int, controls: int) -> str:
        return f"{100 * items / case.samples:.0f} / " + (
            f"{100 * controls / found.controls:.0f}" if found.controls else "-"
        )

    detectors = {
        own.name: Cell(
            shares(own.flagged, own.controls_flagged), f"p={own.p_value:.1g}" if own.reliable else "unreliable"
        )
        for own in found.detectors
    }
    return detectors | {name: Cell(shares(*counts)) for name, counts in found.by_reading.items()}
