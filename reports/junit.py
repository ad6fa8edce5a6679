"""A case's figures as JUnit properties."""

from releasegate.reports.record import CaseRecord, Provenance


def case_properties(case: CaseRecord, provenance: Provenance) -> list[tuple[str, object]]:
    """Provenance is repeated on each case, because pytest-xdist drops the properties of the whole suite."""
    figures = case.model_dump(include={"score", "low", "high", "threshold", "samples", "planned"})
    origin = provenance.model_dump(include={"model", "engine", "data", "wording", "seed", "demo", "version"})
    return [(name, str(value)) for name, value in (figures | origin).items()]
