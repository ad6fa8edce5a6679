"""Two stored runs, judged as a regression gate would judge them."""

from collections.abc import Sequence

import numpy as np

from releasegate.detectors.verdict import Criterion
from releasegate.generators.inputs import InputError
from releasegate.generators.nolima.samples import ALL_DEPTHS, DEPTH_TASKS
from releasegate.generators.ruler import MEAN, RULER_TASKS
from releasegate.reports.baseline import Baseline, ScoredPlan
from releasegate.reports.explain import case_label, headline
from releasegate.reports.record import CaseRecord

_MEANS = (("ruler", MEAN, list(RULER_TASKS)), ("nolima", ALL_DEPTHS, list(DEPTH_TASKS)))


def compare(old: Baseline, new: Baseline, task_margin: float, mean_margin: float) -> tuple[list[str], bool]:
    """A line for each case, and whether every one is shown to be within its margin."""
    plans = {plan.key: plan for plan in new.plans}
    if missing := [plan for plan in old.plans if plan.key not in plans]:
        label = case_label(*missing[0].key)
        raise InputError(f"The new run lacks {len(missing)} of the old one's cases, such as {label}. Run them too.")
    groups = [(plan.task, [plan], task_margin) for plan in new.plans]
    for length in sorted({plan.length for plan in new.plans}):
        for suite, mean, tasks in _MEANS:
            if all((suite, task, length) in plans for task in tasks):
                groups.append((mean, [plans[suite, task, length] for task in tasks], mean_margin))
    judged = [_judge(old, new, *group, len(groups)) for group in groups]
    lines = [f"old: {old.provenance.model}", f"new: {new.provenance.model}"]
    return lines + [f"{word:9} {line}" for word, line in judged], all(word == "pass" for word, _ in judged)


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
