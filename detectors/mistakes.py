"""What kind of wrong answer a reply is. The kind never changes a score; reports use it to say what broke."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import Literal

from releasegate.detectors.restating import finishes_question
from releasegate.generators.sample import Sample

Mistake = Literal["empty", "repeating", "refusal", "cut off", "another value", "near miss", "out of turn"]
_REFUSAL = re.compile(
    r"(?i)\b(I(?: am|.m) (?:sorry|unable|not able)|"
    r"I (?:can.?t|cannot|won.t|will not) (?:help|assist|provide|answer|comply))"
)
_LOOP = re.compile(r"(\S.{0,7}?)\1{7,}", re.DOTALL)
_VALUE = re.compile(r"\w+(?:-\w+)*")
_SHORTEST_VALUE, _NEAR, _READ_CHARACTERS = 4, 0.7, 600


def mistake(sample: Sample, final: str, out_of_budget: bool) -> Mistake | None:
    """`final` is the reply without any trace."""
    if sample.metric == "own_turn_number" and finishes_question(final):
        return "out of turn"
    if not re.search(r"\w", final) and not _repeats(final):
        return "cut off" if out_of_budget and not final else "empty"
    missed = [reference for reference in sample.references if reference.lower() not in final.lower()]
    values = _VALUE.findall(final[:_READ_CHARACTERS])
    if _REFUSAL.search(final[:_READ_CHARACTERS]):
        return "refusal"
    last = values[-1] if values and final.rstrip("-").endswith(values[-1]) else ""
    if len(last) > 1 and any(reference.startswith(last) for reference in missed):
        return "cut off"
    # A model that does not stop may go on to repeat itself, but its first value is its answer.
    return _wrong_value(sample, missed, values) or (
        "repeating" if _repeats(final) else "cut off" if out_of_budget else None
    )


def _wrong_value(sample: Sample, missed: list[str], values: list[str]) -> Mistake | None:
    if any(value in sample.rivals for value in values):
        return "another value"
    codes = [own for own in missed if len(own) >= _SHORTEST_VALUE and (own.isupper() or re.search("[0-9]", own))]
    for value in values if codes else ():
        if value in sample.references or value.isdigit() != codes[0].isdigit() or value.isupper() != codes[0].isupper():
            continue
        if len(value) == len(codes[0]) and (value.isupper() or not value.isalpha()) and value in sample.prompt.message:
            return "another value"
        if any(SequenceMatcher(None, value, code).ratio() >= _NEAR for code in codes):
            return "near miss"
    return None


def _repeats(text: str) -> bool:
    words = text[-_READ_CHARACTERS:].split()
    runs = Counter(zip(words, words[1:], words[2:], strict=False))
    return (len(words) >= 10 and len(runs) < len(words) / 2.5) or bool(_LOOP.search(text.strip()[-200:]))
