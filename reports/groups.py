"""Which plans make up a case, for stored scores that come without their cases."""

from collections.abc import Sequence
from typing import TypeVar

from releasegate.generators.contamination import fixture
from releasegate.generators.nolima.samples import ALL_DEPTHS, BASE, BASE_LENGTHS, DEPTH_TASKS
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.record import Plan

AnyPlan = TypeVar("AnyPlan", bound=Plan)
_MEANS = (("ruler", MEAN, list(RULER_TASKS)), ("nolima", ALL_DEPTHS, list(DEPTH_TASKS)))


def answered_cases(plans: Sequence[AnyPlan]) -> dict[tuple[str, str, int], list[AnyPlan]]:
    """By suite, task and length, the plans of each case that is no contamination case."""
    by_key = {plan.key: plan for plan in plans if plan.suite != fixture.SUITE}
    parts = {key: [key] for key in by_key if key[:2] != ("nolima", BASE)}
    parts["nolima", BASE, max(BASE_LENGTHS)] = [("nolima", BASE, length) for length in BASE_LENGTHS]
    for length in sorted({plan.length for plan in plans}):
        parts |= {(suite, mean, length): [(suite, task, length) for task in tasks] for suite, mean, tasks in _MEANS}
    return {case: [by_key[key] for key in keys] for case, keys in parts.items() if by_key.keys() >= set(keys)}
