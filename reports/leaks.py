"""A contamination case against a baseline. A live run and `releasegate compare` both judge through this."""

from collections.abc import Sequence

from releasegate.detectors.excess import Excess, Flags, control_ceiling, excess_over_release
from releasegate.detectors.familiarity import Groups, flag
from releasegate.generators.inputs import InputError
from releasegate.generators.sample import SCORER_VERSION, TWINS
from releasegate.reports.baseline import Baseline, ScoredPlan
from releasegate.reports.reference import Margins


def since_baseline(
    baseline: Baseline, now: Sequence[ScoredPlan], margins: Margins, level: float
) -> tuple[Flags | None, Excess]:
    """`now` has the plans of the items and of any controls. No flags are given if only stored flags were compared."""
    then, inputs = [baseline.matching(plan) for plan in now], now[0].inputs
    margin, ceiling = margins.flagged / 100, margins.control_ceiling / 100
    if not (now[0].familiarity and then[0].familiarity):
        stored = ([plan.scores == 0 for plan in plans] for plans in (now, then))
        ceiling = control_ceiling(ceiling, inputs["detector"], TWINS in inputs)
        return None, excess_over_release(next(stored), next(stored), margin, level, ceiling)
    if inputs[SCORER_VERSION] != then[0].inputs.get(SCORER_VERSION):
        raise InputError(
            f"The baseline's {now[0].task} had other solutions, or was read by another version of releasegate. "
            "Record the baseline again on its own release."
        )
    flags = flag(_groups(now), ceiling, _groups(then), by_level=False)
    return flags, flags.excess(margin, level)


def _groups(plans: Sequence[ScoredPlan]) -> Groups:
    return Groups(plans[0].readings, plans[1].readings if plans[1:] else {}, TWINS in plans[0].inputs)
