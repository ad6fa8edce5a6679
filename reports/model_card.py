"""An exhaustive run's scores as the `model-index` of a Hugging Face model card."""

import yaml

from releasegate.reports import overview
from releasegate.reports.record import CaseRecord, RunRecord


def model_index(run: RunRecord) -> str | None:
    """None unless every score is that of a whole plan."""
    cases = {case.key: case for case in run.cases if not run.layout(case.suite).controls}
    if not (cases and run.complete and all(case.score is not None and case.is_exact for case in cases.values())):
        return None
    results = [
        _result(run, suite, [case for case in cases.values() if case.suite == suite])
        for suite in dict.fromkeys(case.suite for case in cases.values())
    ]
    index = {"model-index": [{"name": run.provenance.model, "results": results}]}
    return yaml.safe_dump(index, sort_keys=False, allow_unicode=True)


def _result(run: RunRecord, suite: str, cases: list[CaseRecord]) -> dict[str, object]:
    origin = next((part for part in run.parts if suite in part.suites), run.provenance)
    data = "releasegate's own data" if origin.data == "builtin" else f"the data of {origin.data}"
    if not all("data" in plan.inputs for plan in run.plans if plan.suite == suite):
        data = "the publisher's own questions"
    is_replay = origin.data.startswith("replay")
    note = "" if is_replay or "publisher" in data else "; not comparable with a leaderboard"
    return {
        "task": {"type": "text-generation"},
        "dataset": {
            "type": f"releasegate-{suite}",
            "name": f"{run.layout(suite).title}, on {data}{note}",
            "args": {
                "setup": [line for line in overview.describe(origin) if line.startswith("data")],
                "releasegate": origin.version,
            },
        },
        "metrics": [
            {"type": "accuracy", "name": f"{case.label} ({case.samples} samples)", "value": round(case.score or 0, 2)}
            for case in cases
        ],
    }
