"""A pattern and a kind of mistake, in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt

from releasegate.reports.findings.patterns import Pattern
from releasegate.reports.record import SampleRecord

_BANDS = {
    (0, 1 / 4): "first quarter",
    (1 / 4, 2 / 4): "second quarter",
    (2 / 4, 3 / 4): "third quarter",
    (3 / 4, 1): "last quarter",
    (0, 1 / 3): "first third",
    (1 / 3, 2 / 3): "middle third",
    (2 / 3, 1): "last third",
    (0, 1 / 2): "first half",
    (1 / 4, 3 / 4): "middle half",
    (1 / 2, 1): "second half",
}
_MISTAKES = {
    "empty": "are empty",
    "repeating": "repeat themselves",
    "refusal": "are refusals",
    "cut off": "are cut off",
    "another value": "give another value from the prompt",
    "near miss": "are near misses of the right value",
    "out of turn": "finish the user's question, as a model does without its chat template",
}
BROKEN_REPLIES = ("empty", "repeating", "refusal", "cut off", "out of turn")
"""These are a cause in themselves. The other mistakes are what a weaker model makes."""


def subject(pattern: Pattern, labels: Mapping[int, str], tasks: Sequence[str], kinds: Sequence[str]) -> str:
    """`labels` names the lengths."""
    what = "answers"
    if pattern.tasks:
        what = f"answers in {listed([tasks[number] for number in pattern.tasks])}"
    elif pattern.kinds:
        what = f"questions of the {kinds[pattern.kinds[0]]}"
    elif pattern.past:
        what = f"facts past about token {_rounded(pattern.past)} of the prompt"
    elif pattern.beyond:
        what = f"facts more than about {_rounded(pattern.beyond)} tokens before the question"
    elif pattern.is_about_place:
        start, end = pattern.depths
        band = _BANDS.get(pattern.depths)
        what = (
            f"facts in the {band} of the context"
            if band
            else f"facts {start:.0%} to {end:.0%} of the way into the context"
        )
    shortest, longest = (labels.get(int(own)) if abs(own) < float("inf") else None for own in pattern.lengths)
    if not (shortest or longest):
        return what[0].upper() + what[1:]
    where = f"At {shortest} alone" if shortest == longest else f"From {shortest} on" if shortest else f"Up to {longest}"
    return f"{where}, {what}"


def usual_mistake(wrong: Sequence[SampleRecord]) -> tuple[str, str] | None:
    """The kind, and a sentence, if over half of such answers would be of one kind."""
    for kind, count in Counter(sample.mistake for sample in wrong).most_common(1):
        if kind in _MISTAKES and count - len(wrong) / 2 >= sqrt(len(wrong)):
            return kind, f"{count} of the {len(wrong)} wrong answers {_MISTAKES[kind]}."
    return None


def replies_that(kind: str) -> str:
    return f"Replies {_MISTAKES[kind]}"


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = [*names[:most], *([f"{len(names) - most} more"] if names[most:] else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _rounded(tokens: int) -> str:
    return f"{tokens if tokens & (tokens - 1) == 0 else int(float(f'{tokens:.2g}')):,}"
