"""Two stored runs, judged as a regression gate would judge them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from releasegate.generators.inputs import InputError
from releasegate.reports.baseline import Baseline, ScoredPlan
from releasegate.reports.explain import headline, regression_notes
from releasegate.reports.record import CaseRecord, Place
from releasegate.reports.reference import Margins
from releasegate.reports.setups import check_template_is_kept


class Judged(NamedTuple):
    word: str
    line: str
    case: CaseRecord
    """With figures, if it has a score to compare."""

    @property
    def passed(self) -> bool:
        return self.word == "pass"


def compare(old: Baseline, new: Baseline, margins: Margins) -> list[Judged]:
    check_template_is_kept(old.provenance, new.provenance)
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
    return judged + [_judge_flags(old, pair, margins, audited) for pair in fixtures]


def _blank(key: tuple[str, str, int], plans: Sequence[ScoredPlan]) -> CaseRecord:
    suite, task, length = key
    place = Place(suite=suite, task=task, length=length, length_unit=plans[0].length_unit)
    return CaseRecord(**place.model_dump(), id=place.name, tasks=[plan.task for plan in plans], threshold=0, planned=0)


def _judge_flags(old: Baseline, plans: Sequence[ScoredPlan], margins: Margins, cases: int) -> Judged:
    from releasegate.detectors.excess import FALSE_ALARMS
    from releasegate.reports.leaks import since_baseline

    items, case = plans[0], _blank(plans[0].key, plans)
    if len(items.scores) < items.planned:
        return Judged("UNDECIDED", f"{items.task}: the new run has no samples of it", case)
    flags, rise = since_baseline(old, plans, margins, FALSE_ALARMS / cases)
    now, then = (int((plan.scores == 0).sum()) for plan in (items, old.matching(items)))
    counts = f"{now} of {items.planned} items flagged as seen, against {then} in the baseline"
    if flags:
        counts = f"{flags.items.sum()} of {items.planned} items flagged as seen since the baseline"
    word = "pass" if rise.p_value >= FALSE_ALARMS / cases else "FAIL"
    return Judged(word, f"{items.task}: {counts} (p = {rise.p_value:.2g})", case)


def _judge(
    old: Baseline,
    new: Baseline,
    key: tuple[str, str, int],
    plans: Sequence[ScoredPlan],
    margins: Margins,
    comparisons: int,
) -> Judged:
    suite, task, _ = key
    case = _blank(key, plans)
    label, reference = case.label, old.reference(case, plans, new.provenance.prompt_format)
    if reference.refusal:
        return Judged("REFUSED", reference.refusal, case)
    layout, rounds = new.layout(suite), min(len(plan.scores) for plan in plans)
    is_whole = all(len(plan.scores) == plan.planned for plan in plans)
    if not rounds or (layout.pooling and not is_whole):
        return Judged("UNDECIDED", f"{label}: the new run has {'only some' if rounds else 'no'} samples of it", case)
    case.planned, used = reference.scores.size, slice(None if is_whole else rounds)
    for (index, column), prompt_hash in np.ndenumerate(layout.arranged(task, [plan.hashes[used] for plan in plans])):
        reference.check_prompt(column, index, prompt_hash, label)
    scores = layout.arranged(task, [plan.scores[used] for plan in plans])
    criterion = reference.criterion(margins, comparisons, comparisons, exhaustive=is_whole)
    if (decision := criterion.decide(scores)) is None:
        return Judged(
            "UNDECIDED",
            f"{label}: the new run stopped after {scores.size} samples; run it with --gate-exhaustive",
            case,
        )
    case = reference.judged(case, criterion, scores[: decision.rounds])
    case.outcome = "passed" if decision.passed else "failed"
    line = " ".join([f"{headline(case, decision.passed)}.", *regression_notes(case)])
    return Judged("pass" if decision.passed else "FAIL", line, case)
