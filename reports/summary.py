"""`summary.md`, for a pull request or a model card."""

from collections.abc import Sequence

from releasegate.reports import overview
from releasegate.reports.record import RunRecord, SampleRecord
from releasegate.reports.tables import ESTIMATE, Cell, Table, suite_tables
from releasegate.reports.text import code_block, markdown

# GitHub takes 65,536 characters in a comment.
_LISTED, _LINE_CHARACTERS, _OPEN_ROWS = 15, 400, 15


def summary(run: RunRecord, samples: Sequence[SampleRecord]) -> str:
    broken = overview.broken_cases(run)
    listed = [
        f"- **{overview.outcome(case)}** {markdown(overview.first_line(case)[:_LINE_CHARACTERS])}" for case in broken
    ]
    more = [f"- and {len(listed) - _LISTED} more"] if len(listed) > _LISTED else []
    accepted = dict.fromkeys(case.accepted for case in run.cases if case.outcome == "xfailed" and case.accepted)
    parts = [
        f"## {markdown(overview.answer(run))}",
        f"Model {markdown(run.provenance.model)}: {markdown(overview.scope(run))}.",
        *(f"{markdown(finding.text)}\n\n{code_block(finding.command)}" for finding in run.findings),
        "\n".join([*(f"- **problem** {markdown(problem)}" for problem in run.problems), *listed[:_LISTED], *more]),
        "\n".join(f"- {markdown(remark)}" for remark in overview.remarks(run)),
        *(_table(table) for tables in suite_tables(run, samples).values() for table in tables),
        markdown(ESTIMATE) if any(case.samples and not case.is_exact for case in run.cases) else "",
        "\n".join(f"- accepted: {markdown(reason)}" for reason in accepted),
        "\n".join(
            f"- {markdown(line)}" for line in (*overview.describe(run.provenance), f"tokens: {overview.cost(run)}")
        ),
        *map(code_block, overview.commands(run)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(table: Table) -> str:
    rows = [
        map(markdown, (table.title, *table.columns)),
        ["---", *["---:"] * len(table.columns)],
        *([markdown(name), *map(_cell, row)] for name, row in (table.rows | table.totals).items()),
    ]
    text = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if len(table.rows) > _OPEN_ROWS:
        text = f"<details><summary>{len(table.rows)} rows</summary>\n\n{text}\n\n</details>"
    return "\n\n".join([text, *map(markdown, table.notes)])


def _cell(cell: Cell) -> str:
    # Two tildes in one line would strike out what lies between them.
    text = str(cell).replace("~", "\\~")
    return f"**{text}**" if cell.case and cell.case.outcome in ("failed", "error") else text
