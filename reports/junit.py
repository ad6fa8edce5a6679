"""A case's figures as JUnit properties."""

from collections.abc import Sequence

from releasegate.reports.record import CaseRecord, Provenance, SampleRecord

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
