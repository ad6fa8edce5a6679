"""Two stored runs, judged as a regression gate would judge them."""

from collections.abc import Sequence

import numpy as np

from releasegate.generators.inputs import InputError
from releasegate.reports.baseline import Baseline, ScoredPlan
from releasegate.reports.explain import headline, regression_notes
from releasegate.reports.record import CaseRecord
from releasegate.reports.reference import Margins
from releasegate.reports.setups import differences
from releasegate.reports.text import one_line


def compare(old: Baseline, new: Baseline, margins: Margins) -> tuple[list[str], bool]:
    """A line for each case, and whether every one passes."""
    plans = {plan.key: plan for plan in new.plans}
    if missing := [plan for plan in old.plans if plan.key not in plans]:
        label = missing[0].label
        raise InputError(f"The new run lacks {len(missing)} of the old one's cases, such as {label}. Run them too.")
    cases = new.cases
    comparisons = max(len(cases), new.comparisons)
    judged = [_judge(old, new, key, own, margins, comparisons) for key, own in cases.items()]
    fixtures = [
        [plan, *filter(None, [plans.get((plan.suite, plan.task + suffix, 0))])]
        for plan in new.plans
        if (suffix := new.layout(plan.suite).controls) and not plan.task.endswith(suffix)
    ]
    # In a run, each fixture's threshold case takes a share of the false alarms too.
    audited = len(fixtures) * (2 if margins.absolute_thresholds else 1)
    judged += [_judge_flags(old, pair, margins, audited) for pair in fixtures]
    lines = [f"old: {one_line(old.provenance.model)}", f"new: {one_line(new.provenance.model)}"]
    if changed := differences(old.provenance, new.provenance):
        lines.append(one_line(f"changed: {'; '.join(changed)}"))
    return lines + [f"{word:9} {line}" for word, line in judged], all(word == "pass" for word, _ in judged)


def _judge_flags(old: Baseline, plans: Sequence[ScoredPlan], margins: Margins, cases: int) -> tuple[str, str]:
    from releasegate.detectors.excess import FALSE_ALARMS
    from releasegate.reports.leaks import since_baseline

    items = plans[0]
    if len(items.scores) < items.planned:
        return "UNDECIDED", f"{items.task}: the new run has no samples of it"
    flags, rise = since_baseline(old, plans, margins, FALSE_ALARMS / cases)
    now, then = (int((plan.scores == 0).sum()) for plan in (items, old.matching(items)))
    counts = f"{now} of {items.planned} items flagged as seen, against {then} in the baseline"
    if flags:
        counts = f"{flags.items.sum()} of {items.planned} items flagged as seen since the baseline"
    return (
        "pass" if rise.p_value >= FALSE_ALARMS / cases else "FAIL",
        f"{items.task}: {counts} (p = {rise.p_value:.2g})",
    )


def _judge(
    old: Baseline,
    new: Baseline,
    key: tuple[str, str, int],
    plans: Sequence[ScoredPlan],
    margins: Margins,
    comparisons: int,
) -> tuple[str, str]:
    suite, task, length = key
    case = CaseRecord(
        id=task,
        suite=suite,
        task=task,
        length=length,
        length_unit=plans[0].length_unit,
        tasks=[plan.task for plan in plans],
        threshold=0,
        planned=0,
    )
    label, reference = case.label, old.reference(case, plans, new.provenance.prompt_format)
    if reference.refusal:
        return "REFUSED", reference.refusal
    layout, rounds = new.layout(suite), min(len(plan.scores) for plan in plans)
    is_whole = all(len(plan.scores) == plan.planned for plan in plans)
    if not rounds or (layout.pooling and not is_whole):
        return "UNDECIDED", f"{label}: the new run has {'only some' if rounds else 'no'} samples of it"
    case.planned, used = reference.scores.size, slice(None if is_whole else rounds)
    for (index, column), prompt_hash in np.ndenumerate(layout.arranged(task, [plan.hashes[used] for plan in plans])):
        reference.check_prompt(column, index, prompt_hash, label)
    scores = layout.arranged(task, [plan.scores[used] for plan in plans])
    criterion = reference.criterion(margins, comparisons, comparisons, exhaustive=is_whole)
    if (decision := criterion.decide(scores)) is None:
        return "UNDECIDED", f"{label}: the new run stopped after {scores.size} samples; run it with --gate-exhaustive"
    case = reference.judged(case, criterion, scores[: decision.rounds])
    return "pass" if decision.passed else "FAIL", " ".join(
        [f"{headline(case, decision.passed)}.", *regression_notes(case)]
    )
