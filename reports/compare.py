"""Two stored runs, judged as a regression gate would judge them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from releasegate.detectors.verdict import Criterion
from releasegate.generators.contamination import fixture
from releasegate.generators.inputs import InputError
from releasegate.generators.nolima.samples import ALL_DEPTHS, DEPTH_TASKS
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.baseline import Baseline, ScoredPlan
from releasegate.reports.explain import case_label, headline
from releasegate.reports.record import CaseRecord
from releasegate.reports.text import one_line

_MEANS = (("ruler", MEAN, list(RULER_TASKS)), ("nolima", ALL_DEPTHS, list(DEPTH_TASKS)))


class Margins(NamedTuple):
    task: float
    mean: float
    flagged: float
    control_ceiling: float


def compare(old: Baseline, new: Baseline, margins: Margins) -> tuple[list[str], bool]:
    """A line for each case, and whether every one is shown to be within its margin."""
    plans = {plan.key: plan for plan in new.plans}
    if missing := [plan for plan in old.plans if plan.key not in plans]:
        label = case_label(*missing[0].key)
        raise InputError(f"The new run lacks {len(missing)} of the old one's cases, such as {label}. Run them too.")
    groups = [(plan.task, [plan], margins.task) for plan in new.plans if plan.suite != fixture.SUITE]
    for length in sorted({plan.length for plan in new.plans}):
        for suite, mean, tasks in _MEANS:
            if all((suite, task, length) in plans for task in tasks):
                groups.append((mean, [plans[suite, task, length] for task in tasks], margins.mean))
    judged = [_judge(old, new, *group, len(groups)) for group in groups]
    fixtures = [
        (plan, plans[controls])
        for plan in new.plans
        if (controls := (fixture.SUITE, plan.task + fixture.CONTROLS, 0)) in plans
    ]
    judged += [_judge_flags(old, pair, margins, len(fixtures)) for pair in fixtures]
    lines = [f"old: {one_line(old.provenance.model)}", f"new: {one_line(new.provenance.model)}"]
    return lines + [f"{word:9} {line}" for word, line in judged], all(word == "pass" for word, _ in judged)


def _judge_flags(old: Baseline, plans: Sequence[ScoredPlan], margins: Margins, cases: int) -> tuple[str, str]:
    from releasegate.detectors.logittrace.excess import FALSE_ALARMS, control_ceiling, excess_over_release

    items = plans[0]
    if len(items.scores) < items.planned:
        return "UNDECIDED", f"{items.task}: the new run has no samples of it"
    now, then = [plan.scores == 0 for plan in plans], [old.matching(plan).scores == 0 for plan in plans]
    ceiling = control_ceiling(margins.control_ceiling / 100, items.inputs["detector"], fixture.TWINS in items.inputs)
    rise = excess_over_release(now, then, margins.flagged / 100, FALSE_ALARMS / cases, ceiling)
    passed = rise.p_value >= FALSE_ALARMS / cases
    counts = f"{now[0].sum()} of {items.planned} items flagged as seen, against {then[0].sum()} in the baseline"
    return "pass" if passed else "FAIL", f"{items.task}: {counts} (p = {rise.p_value:.2g})"


def _judge(
    old: Baseline, new: Baseline, task: str, plans: Sequence[ScoredPlan], margin: float, cases: int
) -> tuple[str, str]:
    first, label = plans[0], case_label(plans[0].suite, task, plans[0].length)
    reference = old.reference(plans, new.provenance.prompt_format)
    if not (rounds := min(len(plan.scores) for plan in plans)):
        return "UNDECIDED", f"{label}: the new run has no samples of it"
    for column, plan in enumerate(plans):
        for index, prompt_hash in enumerate(plan.hashes):
            reference.check_prompt(column, index, prompt_hash, label)
    scores = np.column_stack([plan.scores[:rounds] for plan in plans])
    criterion = Criterion(
        first.planned, max(0, reference.score - margin), cases, reference.paired_scores, rounds == first.planned
    )
    case = CaseRecord(
        id=label,
        suite=first.suite,
        task=task,
        length=first.length,
        tasks=[plan.task for plan in plans],
        threshold=criterion.threshold,
        samples=scores.size,
        planned=first.planned * len(plans),
        regression=reference.regression(scores),
        **vars(criterion.estimate(scores)),
    )
    if (decision := criterion.decide(scores)) is None:
        return "UNDECIDED", f"{label}: the new run stopped after {case.samples} samples; run it with --gate-exhaustive"
    return "pass" if decision.passed else "FAIL", headline(case, decision.passed)
