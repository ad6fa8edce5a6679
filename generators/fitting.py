"""Sizing a haystack so that the whole prompt fills its length."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import cycle, islice

from releasegate.generators.sample import Prompt

# Aiming a little under the limit lets most samples fit with one tokenizer pass.
_HEADROOM = 0.007
_MAX_SHORTFALL = 0.03


@dataclass(frozen=True)
class Draft:
    """A sample's text before tokenizing."""

    before: str
    context: str
    after: str
    answer_prefix: str
    references: tuple[str, ...]
    depth: float | None = None

    @classmethod
    def fill(
        cls,
        template: str,
        answer_prefix: str,
        context: str,
        references: list[str],
        depth: float | None = None,
        **slots: object,
    ) -> Draft:
        before, after = (part.format(**slots) for part in template.split("{context}"))
        return cls(before, context, after, answer_prefix.format(**slots), tuple(references), depth)

    @property
    def message(self) -> str:
        return self.before + self.context + self.after

    def with_example(self, example: Draft, answer: str, separator: str) -> Draft:
        return replace(self, before=f"{example.message}{example.answer_prefix} {answer}{separator}{self.before}")

    def padded(self, filler: str, words: int) -> Draft:
        if not words:
            return self
        return replace(self, context=f"{self.context}\n{' '.join(islice(cycle(filler.split()), words))}")


@dataclass(frozen=True)
class Fit:
    size: int
    draft: Draft
    prompt: Prompt

    @property
    def tokens(self) -> int:
        return self.prompt.size


@dataclass(frozen=True)
class Room:
    """The tokens that a prompt may take of a length."""

    length: int
    budget: int

    @property
    def most(self) -> int:
        return self.length - self.budget

    @property
    def least(self) -> float:
        return self.most - _MAX_SHORTFALL * self.length

    @property
    def aim(self) -> float:
        return self.most - _HEADROOM * self.length


def fit(attempt: Callable[[int], Fit], room: Room, smallest: int, start: int, tokens_per_unit: float) -> Fit | None:
    """A size that fills the room, else one that fits while the next does not; None if the smallest is too long.

    Every attempt narrows the bracket of sizes, so the search ends.
    """
    best: Fit | None = None
    too_large: int | None = None
    size = start
    while True:
        current = attempt(size)
        if current.tokens > room.most:
            too_large = size
        elif current.tokens >= room.least:
            return current
        else:
            best = current
        untried = best.size + 1 if best else smallest
        if untried == too_large:
            return best
        size = max(untried, size + round((room.aim - current.tokens) / tokens_per_unit))
        if too_large is not None:
            size = min(size, too_large - 1)
