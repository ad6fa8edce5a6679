"""A verdict in words: the text of a failure."""

from collections.abc import Sequence

from releasegate.generators.lengths import length_label
from releasegate.reports.record import CaseRecord, SampleRecord

_EXAMPLES = 3
_SHOWN_CHARACTERS = 200


def case_label(suite: str, task: str, length: int) -> str:
    return f"{task} at {length_label(length, suite)}"


def headline(case: CaseRecord, passed: bool) -> str:
    assert case.score is not None
    assert case.low is not None
    assert case.high is not None
    label, sign = case_label(case.suite, case.task, case.length), ">=" if passed else "<"
    count = f"after {case.samples} of {case.planned} samples"
    origin, style = (case.regression.baseline, "+") if case.regression else (0, "")
    # A narrow miss must not read "85.0 < 85".
    digits = 1 if passed or case.threshold - case.score > 0.05 else 3
    score, low, high = (f"{value - origin:{style}.{digits}f}" for value in (case.score, case.low, case.high))
    figures = f"{score} [{low}, {high}] {sign} {round(case.threshold - origin, 3):g} {count}"
    if not (regression := case.regression):
        return f"{label}: {figures}"
    pairing = f"{regression.lost} lost, {regression.gained} gained"
    if not regression.paired:
        pairing = "unpaired, as the tokenizer or chat template differs"
    return f"{label} against the baseline's {regression.baseline:.1f}: {figures} ({pairing})"


def explain(case: CaseRecord, passed: bool, wrong: Sequence[SampleRecord]) -> str:
    lines = [headline(case, passed)]
    if case.base is not None:
        lines[0] += f" (base {case.base:.1f})"
    if case.unfinished:
        lines.append(f"{case.unfinished} samples ran out of budget while thinking.")
    if not passed:
        for sample in sorted(wrong, key=lambda sample: sample.score)[:_EXAMPLES]:
            answer = sample.answer.strip()
            shown = repr(answer[:_SHOWN_CHARACTERS]) + ("..." if len(answer) > _SHOWN_CHARACTERS else "")
            lines.append(
                f"  {sample.task} #{sample.index}: expected {', '.join(map(repr, sample.expected))}; got {shown}"
            )
    return "\n".join(lines)
