"""What a run prints before and after its cases."""

from collections.abc import Sequence

from tabulate import tabulate

from releasegate.reports import coverage, overview
from releasegate.reports.record import RunRecord, SampleRecord
from releasegate.reports.tables import ESTIMATE, Table, suite_tables
from releasegate.reports.text import one_line

_LABEL_WIDTH, _CELL_WIDTH = 20, 28


def plan_lines(run: RunRecord) -> list[str]:
    samples = sum(plan.planned for plan in run.plans)
    size = f"plan: {len(run.not_run)} case(s), at most {samples:,} samples of about {run.tokens.planned:,} tokens"
    if any(plan.per_context > 1 for plan in run.plans):
        size += f"; about {sum(plan.to_prefill for plan in run.plans):,} to prefill, since questions share contexts"
    partial = [f"partial result: {gap}" for gap in coverage.gaps(run)]
    return list(map(one_line, [*overview.describe(run.provenance), *overview.changes(run), size, *partial]))


def finding_lines(run: RunRecord) -> list[str]:
    return [line for own in run.findings for line in (one_line(own.text), f"  Next: {one_line(own.command)}", "")]


def summary_lines(run: RunRecord, samples: Sequence[SampleRecord], width: int) -> list[str]:
    tables = [table for own in suite_tables(run, samples).values() for table in own]
    return [
        *finding_lines(run),
        *(line for table in tables for line in _table(table, width)),
        *([ESTIMATE] if any(case.samples and not case.is_exact for case in run.cases) else []),
        *map(one_line, overview.describe(run.provenance)),
        f"tokens: {overview.cost(run)}",
        f"cases: {overview.counts(run)}",
        *map(one_line, [f"verdict: {overview.answer(run)}", *overview.remarks(run)]),
    ]


def _table(table: Table, width: int) -> list[str]:
    body, totals = (
        [[one_line(name), *map(str, row)] for name, row in rows.items()] for rows in (table.rows, table.totals)
    )
    rows = [[table.title, *table.columns], *body, *([[""]] if totals else []), *totals]
    lines, columns = [], max(1, (width - _LABEL_WIDTH) // _CELL_WIDTH)
    for start in range(1, len(table.columns) + 1, columns):
        part = [[row[0], *row[start : start + columns]] for row in rows]
        align = ["left", *["right"] * (len(part[0]) - 1)]
        lines += [*tabulate(part, "firstrow", disable_numparse=True, colalign=align).splitlines(), ""]
    return lines + table.notes
