"""What a run prints before and after its cases."""

from collections import Counter
from collections.abc import Sequence

from tabulate import tabulate

from releasegate.detectors.verdict import Estimate
from releasegate.generators.lengths import length_label
from releasegate.generators.nolima.samples import BASE
from releasegate.reports import nolima, ruler
from releasegate.reports.grid import Grid, estimate_of
from releasegate.reports.record import CaseRecord, Provenance, RunRecord, SampleRecord

MARKS = {"passed": "pass", "failed": "FAIL", "xfailed": "xfail", "error": "ERROR"}
_LABEL_WIDTH, _CELL_WIDTH = 20, 28


def describe(provenance: Provenance) -> list[str]:
    settings = ", ".join(f"{name}={value}" for name, value in provenance.engine_settings.items())
    lines = [
        f"model: {provenance.model}; engine: {provenance.engine}" + (f" ({settings})" if settings else ""),
        f"data: {provenance.data}; wording: {provenance.wording}; seed: {provenance.seed}; {provenance.prompt_style}",
        "Only official prompts (--gate-replay) give figures comparable with a leaderboard.",
    ]
    if provenance.needles:
        lines.insert(2, f"needles: {provenance.needles}")
    demo = ["DEMO: a small model with its failures accepted. Gate your own with --gate-model=NAME."]
    return demo + lines if provenance.demo else lines


def plan_lines(run: RunRecord) -> list[str]:
    samples = sum(plan.planned for plan in run.plans)
    size = f"plan: {len(run.not_run)} case(s), at most {samples:,} samples of about {run.tokens.planned:,} tokens"
    return [*describe(run.provenance), size]


def summary_lines(run: RunRecord, samples: Sequence[SampleRecord], width: int) -> list[str]:
    lines = []
    for suite in dict.fromkeys(case.suite for case in run.cases if case.length):
        lengths = [plan.length for plan in run.plans if plan.suite == suite and plan.task != BASE]
        cases = [case for case in run.cases if case.suite == suite and case.task != BASE]
        if absolute := [case for case in cases if not case.regression]:
            grid = Grid.of(absolute, lengths)
            rows, totals = [], []
            if suite == "ruler":
                rows, totals = _ruler_rows(grid), _ruler_totals(grid, run.provenance.window)
            elif bases := [case.base for case in absolute if case.base is not None]:
                rows, totals = _nolima_parts(nolima.Curve(grid, bases[0]), samples)
            lines += _table(suite, suite, grid, rows, width) + totals
        if regressions := [case for case in cases if case.regression]:
            lines += _table(suite, f"{suite}: change", Grid.of(regressions, lengths), [], width)
    lines += [f"{BASE}{': change' if case.regression else ''}: {cell(case)}" for case in run.cases if case.task == BASE]
    tokens, counts = run.tokens, Counter(case.outcome for case in run.cases)
    return [
        *lines,
        *describe(run.provenance),
        f"tokens: {tokens.prompt:,} in the prompts used, of {tokens.planned:,} planned; "
        f"{tokens.prefilled:,} prefilled and {tokens.generated:,} generated in this run",
        "cases: " + (", ".join(f"{count} {outcome}" for outcome, count in counts.items()) or "none finished"),
    ]


def shown(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "-"
    score = f"{estimate.score:{sign}.1f}"
    return score if estimate.low == estimate.high else f"{score} [{estimate.low:{sign}.0f}, {estimate.high:{sign}.0f}]"


def cell(case: CaseRecord | None) -> str:
    if case is None:
        return "-"
    if (estimate := estimate_of(case)) is None:
        return MARKS[case.outcome]
    if case.regression:
        estimate = Estimate(*(value - case.regression.baseline for value in vars(estimate).values()))
    return f"{shown(estimate, '+' if case.regression else '')} n={case.samples} {MARKS[case.outcome]}"


def _ruler_rows(grid: Grid) -> list[list[str]]:
    rows = [[name, *(shown(grid.group(tasks, n)) for n in grid.lengths)] for name, tasks in ruler.CATEGORIES.items()]
    rows.append(["single needle - mean", *(shown(ruler.single_needle_gap(grid, n), "+") for n in grid.lengths)])
    return [row for row in rows if set(row[1:]) != {"-"}]


def _ruler_totals(grid: Grid, window: int | None) -> list[str]:
    if (effective := ruler.effective_length(grid)) is None:
        return ["No averages or effective length: they need the mean of all 13 tasks."]
    return [
        "; ".join(f"{name} {shown(estimate)}" for name, estimate in ruler.averages(grid).items()),
        f"effective length: {effective}; claimed: {length_label(window) if window else 'unknown'}",
    ]


def _nolima_parts(curve: nolima.Curve, samples: Sequence[SampleRecord]) -> tuple[list[list[str]], list[str]]:
    lengths = curve.grid.lengths
    rows = [["degradation, %", *(shown(curve.degradation(length)) for length in lengths)]]
    columns = [nolima.splits(curve.grid, samples, length) for length in lengths]
    for name in sorted({name for column in columns for name in column}):
        rows.append(
            [name, *(f"{shown(column[name][0])} n={column[name][1]}" if name in column else "-" for column in columns)]
        )
    reaches = f"effective length (85%): {curve.reach(nolima.EFFECTIVE_SHARE)}; 50% limit: {curve.reach(0.5)}"
    return rows, [f"base {curve.base:.1f}; {reaches}"]


def _table(suite: str, title: str, grid: Grid, totals: Sequence[list[str]], width: int) -> list[str]:
    rows = [[task, *(cell(grid.cases.get((task, length))) for length in grid.lengths)] for task in grid.tasks]
    rows = [
        [title, *(length_label(length, suite) for length in grid.lengths)],
        *rows,
        *([[""]] if totals else []),
        *totals,
    ]
    lines, columns = [], max(1, (width - _LABEL_WIDTH) // _CELL_WIDTH)
    for start in range(1, len(grid.lengths) + 1, columns):
        part = [[row[0], *row[start : start + columns]] for row in rows]
        align = ["left", *["right"] * (len(part[0]) - 1)]
        lines += [*tabulate(part, "firstrow", disable_numparse=True, colalign=align).splitlines(), ""]
    return lines
