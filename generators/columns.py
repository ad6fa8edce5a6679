"""Grouping long questions by length, so that a report shows where a model stops coping."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from releasegate.generators.prompting import PromptFormat
from releasegate.generators.questions import Question

# A few long questions among many short ones would make columns too small to judge.
_LEAST_LONG_SHARE = 0.1


def is_long(questions: Sequence[Question], prompt_format: PromptFormat, unit: int) -> bool:
    """Whether a tenth of the questions have more than 1k tokens."""
    # A text has no more tokens than bytes, so short questions need no tokenizer.
    candidates = [question for question in questions if len("".join(question.contents).encode()) > unit]
    if len(candidates) < _LEAST_LONG_SHARE * len(questions) or not candidates:
        return False
    count = _counter(prompt_format)
    return sum(_column(question, count, unit, unit) > unit for question in candidates) >= _LEAST_LONG_SHARE * len(
        questions
    )


def by_column(
    questions: Sequence[Question], prompt_format: PromptFormat, unit: int, longest: float
) -> dict[int, list[Question]]:
    """Columns double from 1k, and a question goes in the first that holds it. Those beyond `longest` are left out.

    Only the messages count. A release that changes its template or system prompt then keeps the baseline's columns.
    """
    columns, count = defaultdict(list), _counter(prompt_format)
    for question in questions:
        if (column := _column(question, count, unit, longest)) <= longest:
            columns[column].append(question)
    return dict(sorted(columns.items()))


def _counter(prompt_format: PromptFormat) -> Callable[[str], int]:
    """Long conversations are often drawn from one pool of messages, so each is counted once."""
    return cache(prompt_format.count)


def _column(question: Question, count: Callable[[str], int], unit: int, longest: float) -> int:
    column, tokens = unit, 0
    for text in question.contents:
        tokens += count(text)
        while column < tokens:
            column *= 2
        if column > longest:
            break
    return column
