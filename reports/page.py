"""Self-contained HTML pages."""

import base64
import gzip
import json
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from releasegate.reports import overview
from releasegate.reports.charts import suite_charts
from releasegate.reports.findings import Commands
from releasegate.reports.record import RunRecord, SampleRecord
from releasegate.reports.tables import ESTIMATE, suite_tables
from releasegate.reports.text import visible

PAGE_FILE = "report.html"
# With plotly.js, which takes nearly 5 MB, a page stays under 10 MB.
_SAMPLE_BYTES = 4_000_000
_SHOWN_CHARACTERS = 400
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: visible(value) if type(value) is str else value,
)


def render(template: str, **values: Any) -> str:
    # Read as data, since importing the package would only slow the run.
    library = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    return _TEMPLATES.get_template(template).render(
        plotly=Markup(library.read_text(encoding="utf-8")), overview=overview, **values
    )


def report_page(run: RunRecord, samples: Sequence[SampleRecord], folder: Path) -> str:
    tables, commands = suite_tables(run, samples), Commands(run, folder)
    cases = {
        case.id: {
            # Indented lines quote samples, which the page lists in full.
            "message": visible(case.message if case.outcome == "error" else re.sub("\n  .*", "", case.message)),
            # A mean uses only the first samples of each of its tasks.
            "used": None if case.contamination or run.layout(case.suite).pooling else case.samples // len(case.tasks),
            "band": run.layout(case.suite).band(case.task),
            "flags": bool(run.layout(case.suite).controls),
            "plans": [_name(plan.key) for plan in run.plans if case.takes(plan.key, run.layout(case.suite))],
        }
        for case in run.cases
    }
    return render(
        "report.html",
        run=run,
        tables=tables,
        charts={suite: suite_charts(run, samples, suite) for suite in tables},
        samples=len(samples),
        estimate=ESTIMATE,
        data={
            "cases": cases,
            "plans": _packed(samples),
            "show": {_name(plan.key): commands.show(plan) for plan in run.plans},
        },
    )


def link(folder: Path, base: Path, case: str = "") -> str:
    """To a run's page from a page in `base`, opened on a case."""
    return quote(Path(os.path.relpath(folder / PAGE_FILE, base)).as_posix()) + (
        f"#{quote(case, safe='')}" if case else ""
    )


def _name(key: tuple[str, str, int]) -> str:
    return json.dumps(key)


def _packed(samples: Sequence[SampleRecord]) -> dict[str, Any]:
    """Each plan's samples, compressed apart and opened on demand. Past the limit, right answers give way first."""
    rows = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: (not sample.is_lost, sample.score)):
        rows[_name(sample.plan_key)].append(_row(sample))
    share = 1.0
    while True:
        kept = {name: own[: int(share * len(own))] for name, own in rows.items()}
        packed = {
            name: base64.b64encode(gzip.compress(json.dumps(own).encode(), 6, mtime=0)) for name, own in kept.items()
        }
        if (size := sum(map(len, packed.values()))) <= _SAMPLE_BYTES:
            return {
                name: {"rows": packed[name].decode(), "omitted": len(rows[name]) - len(kept[name])} for name in rows
            }
        share *= 0.9 * _SAMPLE_BYTES / size


def _row(sample: SampleRecord) -> list[object]:
    facts = {"depth": None if sample.depth is None else f"{sample.depth:.0%}", **sample.traits}
    # In some suites this trait repeats the question, and in others it is the question's kind.
    if sample.question.endswith(sample.traits.get("question", "")):
        facts.pop("question", None)
    about = "; ".join(f"{name}: {value}" for name, value in (facts | {"mistake": sample.mistake}).items() if value)
    texts = (about, sample.question, ", ".join(sample.expected), sample.answer.strip())
    return [sample.index, round(sample.score, 3), int(sample.is_lost), *(visible(_shortened(text)) for text in texts)]


def _shortened(text: str) -> str:
    """Both ends, since a reasoning model's answer comes last."""
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:half]} [...] {text[-half:]}"
