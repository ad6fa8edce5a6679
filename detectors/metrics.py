"""The score of one answer, from 0 to 1."""

import re
import traceback
from collections.abc import Sequence
from numbers import Real
from pathlib import Path

import numpy as np

from releasegate.detectors import words
from releasegate.detectors.restating import finishes_question
from releasegate.generators.numbers import NUMBER, final_number, first_number
from releasegate.generators.sample import Metric, Scorer

_CONTROL = re.compile(r"[\x00-\x1f]")
_WORD_METRICS = ("any_word", "word_recall")


class ScorerError(Exception):
    """A team's own scorer gave no score."""


def own_score(scorer: Scorer, references: Sequence[str], answer: str) -> float:
    try:
        score: object = scorer.function(answer, list(references))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}, line {frame.lineno}"
        raise ScorerError(f"the scorer raised {error!r:.200} at {place}, given the reply {answer!r:.200}.") from None
    # NaN fails the comparison too.
    if not (isinstance(score, Real | np.bool_) and 0 <= float(score) <= 1):
        raise ScorerError(
            f"the scorer returned {score!r:.80} for the reply {answer!r:.200}. Return a number from 0 to 1."
        )
    return float(score)


def score_answer(
    metric: Metric, references: Sequence[str], answer: str, rivals: Sequence[str] = (), is_cut_off: bool = False
) -> float:
    """Recall and any-of are RULER's: substrings, in any letter case, with no penalty for extra text."""
    if metric.startswith("last_line"):
        answer = answer.strip().rpartition("\n")[2]
    if metric.endswith("exact"):
        return float(answer.strip() in references)
    if metric.endswith("contains"):
        return float(_names_any(references, answer) and not _names_any(rivals, answer))
    if metric == "f1":
        return max(words.token_f1(reference, answer) for reference in references)
    if metric == "own_turn_number":
        return 0.0 if finishes_question(answer) else score_answer("first_number", references, answer)
    if metric in ("first_number", "number"):
        number = final_number(answer, is_cut_off) if metric == "number" else first_number(answer)
        return float(number is not None and number in map(first_number, references))
    if metric == "choice" or _is_read_as_choice(metric, references):
        return float(words.chooses(references, answer))
    if metric in _WORD_METRICS:
        found = [words.holds_words(reference, answer) for reference in references]
    else:
        text = _CONTROL.sub("\n", answer).strip().lower()
        found = [reference.lower() in text for reference in references]
    return float(any(found)) if metric.startswith("any") else sum(found) / len(found)


def is_settled(metric: Metric, references: Sequence[str], answer: str, rivals: Sequence[str] = ()) -> bool:
    """Whether no continuation of `answer` can change its score."""
    if metric.startswith("last_line") or metric in ("number", "f1"):
        return False
    if metric == "choice":
        return words.choice_is_final(answer)
    if metric == "exact":
        return not any(reference.startswith(answer.strip().rstrip("\ufffd")) for reference in references)
    if metric == "contains":
        # A name at the very end may be the start of a longer word, so a letter that no name has is added.
        return _names_any(rivals or references, answer.rstrip("\ufffd") + "\u02b0")
    if metric == "own_turn_number":
        return finishes_question(answer) or is_settled("first_number", references, answer)
    if metric == "first_number":
        number = NUMBER.search(answer)
        return number is not None and not re.fullmatch(r"[.,/]?|[eE][-+]?", answer[number.end() :])
    if metric in _WORD_METRICS:
        # A reply may name an option only to reject it, and its last word may still grow.
        finished_words = re.sub(r"\S+\Z", "", answer)
        return not _is_read_as_choice(metric, references) and score_answer(metric, references, finished_words) == 1
    # Half a character, or a capital sigma (whose lower case depends on what follows), can still change.
    return not answer.endswith(("\ufffd", "\u03a3")) and score_answer(metric, references, answer) == 1


def _is_read_as_choice(metric: Metric, references: Sequence[str]) -> bool:
    wants_one = metric == "any_word" or (metric == "word_recall" and len(references) == 1)
    return wants_one and words.is_choice(references)


def _names_any(names: Sequence[str], text: str) -> bool:
    return any(name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)
