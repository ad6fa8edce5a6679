"""Signs of a leak in a model's replies, for an engine that gives only text."""

import re
from collections.abc import Sequence

from releasegate.generators.numbers import first_number

_WORDS, _RUN, _RECITED_SHARE, _FEWEST_RUNS = 32, 4, 0.5, 8


def recites(reply: str, references: Sequence[str]) -> float:
    """The references are the text that follows, and the prompt. Words that the prompt gives away do not count."""
    text, prompt = map(_words, references)
    wanted = _runs(text[:_WORDS]) - _runs(prompt)
    return float(len(wanted) >= _FEWEST_RUNS and len(wanted & _runs(_words(reply))) >= _RECITED_SHARE * len(wanted))


def answers_at_once(reply: str, references: Sequence[str]) -> float:
    """The one reference is a number, or an option that starts with its letter."""
    if re.match(r"[A-Z]\. ", answer := references[0]):
        return float(re.findall(r"\b[A-Z]\b", reply)[:1] == [answer[0]])
    return float(first_number(reply) == first_number(answer))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)}
