"""A problem's tokens, and which of them are its question and its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from releasegate.generators.contamination.problem import QUESTION_CUE, Problem
from releasegate.generators.prompting import opening_tokens


@dataclass(frozen=True)
class Encoded:
    tokens: list[int]
    question: range
    answer: range
    """From the answer's first token to its last, without the line break that ends it."""
    digits: list[int]
    """The positions of the answer's tokens that contain a digit. The lens reads the position before each."""


def encode(tokenizer: Any, problems: Sequence[Problem]) -> list[Encoded]:
    """Tokenize each text whole, since tokenizers differ in whether a space joins the number after it."""
    texts = [problem.text for problem in problems]
    batch = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    bos = opening_tokens(tokenizer)
    return [
        _located(problem, bos + tokens, [(0, 0)] * len(bos) + spans)
        for problem, tokens, spans in zip(problems, batch["input_ids"], batch["offset_mapping"], strict=True)
    ]


def _located(problem: Problem, tokens: list[int], spans: list[tuple[int, int]]) -> Encoded:
    text = problem.text

    def covering(start: int, length: int) -> range:
        inside = [position for position, (left, right) in enumerate(spans) if left < start + length and right > start]
        return range(inside[0], inside[-1] + 1)

    question = covering(len(QUESTION_CUE), len(problem.question))
    answer = covering(len(text) - 1 - len(problem.answer), len(problem.answer))
    digits = [position for position in answer if any(map(str.isdigit, text[slice(*spans[position])]))]
    return Encoded(tokens, question, answer, digits)
