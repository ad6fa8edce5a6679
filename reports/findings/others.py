"""Findings for leaked benchmarks, and for cases that could not be measured."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from releasegate.reports.findings.commands import Commands
from releasegate.reports.findings.wording import listed
from releasegate.reports.record import CaseRecord, Finding, RunRecord, SampleRecord

_CAUSE_CHARACTERS, _MOST_CAUSES = 400, 3


def leak_findings(
    run: RunRecord, samples: Sequence[SampleRecord], failed: Sequence[CaseRecord], commands: Commands
) -> Iterator[Finding]:
    """One for each benchmark, however many of its forms failed."""
    by_benchmark = defaultdict(list)
    for case in sorted(failed, key=lambda case: (case.score or 0) - case.threshold):
        by_benchmark[case.suite, case.task.rpartition("-")[0]].append(case)
    for (suite, name), cases in by_benchmark.items():
        worst, found = cases[0], cases[0].contamination
        assert found
        flags, controls = found.detectors[0], "twins" if found.paired else "controls"
        against = f", against {flags.controls_flagged} of {found.controls} {controls}" if found.controls else ""
        novelty = "No baseline tells whether this is new."
        if any(case.regression for case in cases):
            novelty = "This is new since the baseline."
        elif any(case.regression and case.key == worst.key for case in run.cases):
            novelty = "This is not shown to be new since the baseline."
        text = f"{name} seems to be in the training data: {flags.flagged} of {worst.samples} items look seen{against}."
        items = [sample for sample in samples if sample.plan_key == (suite, worst.task, 0)]
        example = max(items, key=lambda item: float(item.traits.get("familiarity", 0)), default=None)
        command = f"{commands.show(worst)} {example.index}" if example else commands.again(worst)
        yield Finding(text=f"{text} {novelty}", command=command, cases=[case.id for case in cases])


def error_findings(run: RunRecord, commands: Commands) -> Iterator[Finding]:
    """Messages that differ only in their figures have one cause."""
    by_cause = defaultdict(list)
    for case in run.cases:
        if case.outcome == "error":
            by_cause[re.sub(r"[0-9]+", "", _cause(case))].append(case)
    for cases in sorted(by_cause.values(), key=len, reverse=True)[:_MOST_CAUSES]:
        names = listed(list(dict.fromkeys(case.label for case in cases)), 2)
        text = f"Nothing is known of {names}, which could not be measured. {_cause(cases[0])}"
        yield Finding(text=text, command=commands.again(cases[0]), cases=[case.id for case in cases])


def _cause(case: CaseRecord) -> str:
    """A traceback has its exception on the first line that is marked with an E."""
    lines = case.message.strip().splitlines() or [""]
    line = next((line[1:].strip() for line in lines if line.startswith("E  ")), lines[0])
    return line.removeprefix(f"{case.label} could not be measured. ")[:_CAUSE_CHARACTERS]
