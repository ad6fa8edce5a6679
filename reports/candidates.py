"""Several stored runs, each set against the first: as text, and as a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tabulate import tabulate

from releasegate.reports.baseline import Baseline
from releasegate.reports.compare import Judged, compare
from releasegate.reports.findings import Commands, find
from releasegate.reports.layout import Layouts
from releasegate.reports.page import link, render
from releasegate.reports.record import Finding, RunRecord, SampleRecord, Tokens, read_run, run_folder
from releasegate.reports.reference import Margins
from releasegate.reports.setups import differences
from releasegate.reports.tables import ESTIMATE, Cell, case_cell
from releasegate.reports.terminal import finding_lines
from releasegate.reports.text import one_line


@dataclass(frozen=True)
class Candidate:
    name: str
    folder: Path | None
    """None for a baseline file, which holds neither answers nor costs."""
    run: RunRecord
    """With its cases as they compare with the first run's, and the findings of that."""
    judged: list[Judged]

    @classmethod
    def read(cls, name: str, path: Path, first: Baseline, margins: Margins, known: Layouts) -> Self:
        if folder := run_folder(path):
            run, samples = read_run(folder, known)
            new = Baseline.of(run, samples)
        else:
            new, samples = Baseline.read(path, known), []
            run = RunRecord(provenance=new.provenance, layouts=new.layouts, plans=[*new.plans], tokens=Tokens())
        judged, ids = compare(first, new, margins), {case.key: case.id for case in run.cases}
        cases = [
            own.case.model_copy(update={"id": ids.get(own.case.key, own.case.id), "message": own.line})
            for own in judged
        ]
        run = run.model_copy(
            update={"cases": [case for case in cases if case.regression], "baseline": first.provenance}
        )
        run.findings = find(run, _beside(first, samples), Commands(run, folder)) if folder else []
        leaks = [case for case, own in zip(cases, judged, strict=True) if own.word == "FAIL" and not case.regression]
        run.findings += [
            Finding(text=case.message, command=Commands(run, path).again(case), cases=[case.id]) for case in leaks
        ]
        return cls(name, folder, run, judged)

    @property
    def passed(self) -> bool:
        return all(own.passed for own in self.judged)

    @property
    def verdict(self) -> str:
        failed, undecided = (
            sum(own.word in words for own in self.judged) for words in (["FAIL"], ["UNDECIDED", "REFUSED"])
        )
        return f"{failed} regressed" if failed else f"{undecided} not decided" if undecided else "no regression"

    @property
    def cost(self) -> str:
        tokens = self.run.tokens
        return f"{tokens.prefilled:,} prefilled, {tokens.generated:,} generated" if self.folder else "not recorded"

    @property
    def changes(self) -> str:
        assert self.run.baseline
        return "; ".join(differences(self.run.baseline, self.run.provenance))


def case_lines(candidate: Candidate) -> list[str]:
    """For one candidate, a line for each case."""
    run = candidate.run
    assert run.baseline
    setup = [f"old: {run.baseline.model}", f"new: {run.provenance.model}"]
    setup += [f"changed: {candidate.changes}"] if candidate.changes else []
    return [*finding_lines(run), *map(one_line, setup), *(f"{own.word:9} {own.line}" for own in candidate.judged)]


def table_lines(first: str, candidates: Sequence[Candidate]) -> list[str]:
    header = [one_line(f"change from {first}"), *(one_line(own.name) for own in candidates)]
    rows = [[one_line(name), *map(str, cells)] for name, cells in _rows(candidates).items()]
    rows += [[], ["verdict", *(own.verdict for own in candidates)], ["tokens", *(own.cost for own in candidates)]]
    lines = [
        line for own in candidates if own.run.findings for line in (f"{one_line(own.name)}:", *finding_lines(own.run))
    ]
    return [*lines, *tabulate(rows, header, disable_numparse=True, missingval="").splitlines()]


def candidates_page(first: str, candidates: Sequence[Candidate], out: Path) -> str:
    def report(candidate: Candidate) -> str | None:
        return link(candidate.folder.resolve(), out.resolve()) if candidate.folder else None

    return render(
        "compare.html", first=first, candidates=candidates, rows=_rows(candidates), report=report, estimate=ESTIMATE
    )


def _rows(candidates: Sequence[Candidate]) -> dict[str, list[Cell]]:
    cells = [
        {
            f"{own.case.suite}: {own.case.label}": case_cell(own.case) if own.case.regression else Cell(own.word)
            for own in candidate.judged
        }
        for candidate in candidates
    ]
    return {
        name: [own.get(name, Cell()) for own in cells] for name in dict.fromkeys(name for own in cells for name in own)
    }


def _beside(first: Baseline, samples: Sequence[SampleRecord]) -> list[SampleRecord]:
    """With the first run's score on each, in place of that of the run's own baseline."""
    scores = {plan.key: plan.scores.tolist() for plan in first.plans}
    for sample in samples:
        sample.before = scores[sample.plan_key][sample.index]
    return list(samples)
