"""A verdict in words: the text of a failure."""

from collections.abc import Sequence

from releasegate.generators.sample import SOURCE, sample_name
from releasegate.reports.record import CaseRecord, Contamination, SampleRecord
from releasegate.reports.text import one_line

_EXAMPLES, _SUSPECTS = 3, 10
_SHOWN_CHARACTERS = 200


def headline(case: CaseRecord, passed: bool) -> str:
    assert case.score is not None
    assert case.low is not None
    assert case.high is not None
    reaches = passed and not (case.regression and case.regression.chance_explains)
    label, sign = case.label, ">=" if reaches else "<"
    count = f"after {case.samples} of {case.planned} samples"
    origin, style = (case.regression.baseline, "+") if case.regression else (0, "")
    # A narrow miss must not read "85.0 < 85".
    digits = 1 if reaches or case.threshold - case.score > 0.05 else 3
    score, low, high = (f"{value - origin:{style}z.{digits}f}" for value in (case.score, case.low, case.high))
    figures = f"{score} [{low}, {high}] {sign} {round(case.threshold - origin, 3):g} {count}"
    if not (regression := case.regression):
        return f"{label}: {figures}"
    pairing = f"{regression.lost} lost, {regression.gained} gained"
    if not regression.paired:
        pairing = "unpaired, as the tokenizer, chat template or system prompt differs"
    return f"{label} against the baseline's {regression.baseline:.1f}: {figures} ({pairing})" + (
        ", which chance explains" if regression.chance_explains else ""
    )


def regression_notes(case: CaseRecord) -> list[str]:
    """What a regression verdict could have caught, and how far the case has drifted."""
    if not (case.regression and case.regression.margin is not None):
        return []
    reach = "This plan is too small to tell any drop from chance."
    if case.regression.baseline <= case.regression.margin:
        reach = "The baseline is within the margin of 0, so no model can fail this case."
    elif case.regression.detectable:
        reach = f"This plan catches a drop of {case.regression.detectable:g} points 9 times in 10."
    return [reach, *([f"It is {drift(case)}."] if case.regression.drift else [])]


def drift(case: CaseRecord) -> str:
    assert case.regression
    assert case.regression.best
    best = case.regression.best
    release = f"{one_line(best.model)}, {one_line(best.started[:10])}"
    about = "" if case.is_exact else "about "
    return f"{about}{case.regression.drift:.1f} points under its best, {best.score:.1f} ({release})"


def explain(case: CaseRecord, passed: bool, wrong: Sequence[SampleRecord]) -> str:
    lines = [headline(case, passed)]
    if case.base is not None:
        lines[0] += f" (base {case.base:.1f})"
    lines += regression_notes(case)
    if case.unfinished:
        lines.append(f"{case.unfinished} samples ran out of budget while thinking.")
    if not passed:
        # Only a team's own questions have a source, and only their budget is the team's to raise.
        if cut := sum(sample.finish == "budget" and SOURCE in sample.traits for sample in wrong):
            lines.append(
                f"{cut} of the {len(wrong)} wrong replies were cut off. If they need more room, raise `budget`."
            )
        for sample in sorted(wrong, key=lambda sample: sample.score)[:_EXAMPLES]:
            expected = ", ".join(_excerpt(text, _SHOWN_CHARACTERS) for text in sample.expected)
            shown = _excerpt(sample.answer.strip(), _SHOWN_CHARACTERS)
            lines.append(f"  {sample_name(sample.task, sample.index, sample.traits)}: expected {expected}; got {shown}")
    return "\n".join(lines)


def excess_figures(found: Contamination, passed: bool) -> str:
    relation = "not shown to be over" if passed else "over"
    return (
        f"excess {found.excess:+.1f} points [{found.low:+.1f}, {found.high:+.1f}], {relation} the margin of "
        f"{found.margin:g} (p = {found.p_value:.2g})"
    )


def explain_contamination(case: CaseRecord, passed: bool, flagged: Sequence[SampleRecord]) -> str:
    assert case.contamination
    found, deciding = case.contamination, case.contamination.detectors[0]
    controls = "twins" if found.paired else "controls"
    seen, against = "seen", f"{deciding.controls_flagged} of {found.controls} {controls}"
    if found.controls_capped:
        against += f" (which look trained on, and count as {100 * deciding.flagged / case.samples - found.excess:.0f}%)"
    if found.allowance:
        against = f"{against} and " * bool(found.controls) + f"the {found.allowance:g}% allowed for chance"
    if (regression := case.regression) and found.by_reading:
        seen = "seen since the baseline"
    elif regression:
        against = f"{deciding.flagged - regression.lost + regression.gained} in the baseline"
    lines = [
        f"{case.task}: {deciding.flagged} of {case.samples} items flagged as {seen}, against {against}; "
        + excess_figures(found, passed)
    ]
    if passed and found.rules_out is not None:
        bound = f"a leak of more than {found.rules_out:.0f}% of the items" if found.rules_out < 100 else "no leak"
        lines.append(" ".join([f"This rules out {bound}.", *found.rests_on]))
    elif found.by_reading and not passed:
        name, (count, _) = max(found.by_reading.items(), key=lambda pair: pair[1][0] - pair[1][1])
        lines.append(f"It shows most in the {name.removesuffix(', change')}, which flags {count}.")
    suspects = sorted(flagged, key=lambda item: -float(item.traits["familiarity"]))
    for item in suspects[: _EXAMPLES if passed else _SUSPECTS]:
        lines.append(
            f"  {one_line(item.traits['id'])} ({item.traits['familiarity']}): {_excerpt(item.traits['question'], 100)}"
        )
    for reason, names in found.left_out.items():
        more = ", ..." if len(names) > _SUSPECTS else ""
        lines.append(f"{len(names)} left out for {reason}: {one_line(', '.join(names[:_SUSPECTS]))}{more}")
    return "\n".join(lines)


def _excerpt(text: str, characters: int) -> str:
    return repr(text[:characters]) + ("..." if len(text) > characters else "")
