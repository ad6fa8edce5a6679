"""Prompts for a model whose tokenizer is not at hand. They are sized by its server's own counts."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from releasegate.generators.inputs import Strict, digest
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import Message, Prompt

# Tokenizers differ most in how many digits they join, so digits are weighed apart from all else.
_PIECE, _DIGIT = re.compile(r"[A-Za-z]{1,8}|\n+|[^\sA-Za-z0-9]"), re.compile("[0-9]")
_SPECIAL_TOKEN = re.compile(r"<\|[^<>|\s]+\|>")
_TOKENS_A_TURN = 8
# Asking a server about each sentence of a haystack would take minutes.
_WORTH_ASKING = 2000
LONGEST_EXAMPLE = 16384


class Weights(Strict):
    """Tokens for each word or mark, and for each digit."""

    piece: float = 1
    digit: float = 1

    @classmethod
    def solve(cls, *counted: tuple[str, int]) -> Self:
        texts, counts = zip(*counted, strict=True)
        piece, digit = np.linalg.lstsq(list(map(_features, texts)), counts)[0].clip(0.05).round(4).tolist()
        return cls(piece=piece, digit=digit)

    def estimate(self, text: str) -> float:
        pieces, digits = _features(text)
        return self.piece * pieces + self.digit * digits


def _features(text: str) -> tuple[int, int]:
    return len(_PIECE.findall(text)), len(_DIGIT.findall(text))


@dataclass(frozen=True, kw_only=True)
class CountedFormat(PromptFormat):
    """A text's bytes stand in for its tokens, which gives prompts their hashes and their shared prefixes."""

    tokenizer: None = None
    measure: Callable[[str], int] = field(repr=False)
    """The server's count of a text's tokens."""
    is_exact: bool
    """Whether `measure` is free, and so is asked about every prompt. Otherwise it costs a prefill."""
    weights: Weights
    overhead: int
    """The tokens that the server's template adds."""
    scale: float = 1

    @property
    def is_chat(self) -> bool:
        return self.use_template

    def render(self, message: str, answer_prefix: str, history: Sequence[Message] = ()) -> Prompt:
        prompt = super().render(message, answer_prefix, history)
        if self.is_exact:
            size: float = self.measure(prompt.text)
        else:
            # A prompt that overflows the window is an error, so allow for what one example cannot tell of the others.
            estimate = self.scale * self.weights.estimate(prompt.text)
            size = 1.02 * estimate + 1.5 * math.sqrt(estimate)
        size += self._template_tokens + _TOKENS_A_TURN * len(prompt.history)
        return replace(prompt, surplus=math.ceil(size) - len(prompt.tokens))

    def least_size(self, prompt: Prompt) -> int:
        """Without what was allowed for beyond the template's known tokens."""
        return prompt.size - self._template_tokens + self.overhead - 2

    def encode(self, text: str) -> list[int]:
        return list(text.encode(errors="replace"))

    def decode(self, tokens: Sequence[int]) -> str:
        return bytes(tokens).decode(errors="replace")

    def count(self, text: str) -> int:
        return self.measure(text) if self.is_exact and len(text) > _WORTH_ASKING else self.estimate(text)

    def estimate(self, text: str) -> int:
        return round(self.scale * self.weights.estimate(text))

    def suited_to(self, example: Callable[[], str]) -> Self:
        text = example()
        return replace(self, scale=self.measure(text) / self.weights.estimate(text))

    @property
    def direct_opening(self) -> str:
        return ""

    @cached_property
    def digest(self) -> str:
        sizing = self.weights, self.is_exact, self._template_tokens, self.use_template
        return digest(repr(sizing), super().render("Why?", " Answer:").digest, self.prefix_place)

    @property
    def identity(self) -> tuple[str, ...]:
        return (self.digest,)

    @property
    def _template_tokens(self) -> int:
        """Rounded up, because a template that prints the date must not change the prompts from day to day."""
        return 16 * math.ceil((self.overhead + 2) / 16)

    @property
    def _special_tokens(self) -> re.Pattern[str]:
        return _SPECIAL_TOKEN

    @property
    def _bos(self) -> list[int]:
        return []

    def _wrap(self, message: str, history: Sequence[Message]) -> str:
        return self._transcript(message, history)
