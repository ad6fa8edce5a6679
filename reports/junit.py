"""What the gate adds to pytest's JUnit file: each case's figures as properties, and the run's findings."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from releasegate.reports.record import CaseRecord, Provenance, RunRecord, SampleRecord, write_whole
from releasegate.reports.terminal import finding_lines

Properties = list[tuple[str, object]]


def figure_properties(case: CaseRecord, samples: Sequence[SampleRecord]) -> Properties:
    figures = case.model_dump(include={"score", "low", "high", "threshold", "samples", "planned"})
    figures["tokens"] = sum(sample.prompt_tokens for sample in samples)
    if case.regression:
        figures["baseline"] = case.regression.baseline
        figures |= case.regression.model_dump(include={"detectable", "drift"}, exclude_defaults=True)
    if case.contamination:
        figures |= case.contamination.model_dump(include={"excess", "p_value", "rules_out"}, exclude_none=True)
    return [(name, str(value)) for name, value in figures.items()]


def provenance_properties(provenance: Provenance) -> Properties:
    """Repeated on each case, because pytest-xdist drops the properties of the whole suite."""
    origin = provenance.model_dump(
        include={"model", "tokenizer", "engine", "data", "wording", "seed", "demo", "version"}
    )
    origin["decoding"] = "greedy" if provenance.is_greedy else "sampled"
    return [(name, str(value)) for name, value in origin.items()]


def add_findings(path: Path, run: RunRecord) -> None:
    """To the first failure of a gate case, or else the first error. They are known only once every case has run."""
    root, ids = ElementTree.parse(path).getroot(), {case.id for case in run.cases}
    cases = [case for case in root.iter("testcase") if case.get("name") in ids]
    if problems := [own for tag in ("failure", "error") for case in cases for own in case.findall(tag)]:
        first, lines = problems[0], finding_lines(run)
        first.text = "\n".join([*lines, first.text or ""])
        first.set("message", f"{lines[0]}\n\n{first.get('message', '')}")
        write_whole(path, [ElementTree.tostring(root, "utf-8", xml_declaration=True)])
