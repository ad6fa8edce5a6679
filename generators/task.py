"""What every kind of RULER task provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from releasegate.generators.corpus import Corpus
from releasegate.generators.fitting import Draft
from releasegate.generators.inputs import Strict
from releasegate.generators.sample import Metric
from releasegate.generators.wording import Wording


@dataclass(frozen=True)
class Setting:
    """What a task draws on for one sample."""

    wording: Wording
    corpus: Corpus
    length: int
    index: int
    seed: int


class Task(Strict, ABC):
    """A task's settings, and how it writes a sample with a haystack of a given size."""

    metric: ClassVar[Metric] = "recall"
    can_pad: ClassVar[bool] = True

    kind: str
    """Also the name of its section in the wording."""

    @abstractmethod
    def draft(self, rng: Random, setting: Setting, size: int) -> Draft: ...

    @abstractmethod
    def budget(self, wording: Wording) -> int: ...

    @property
    @abstractmethod
    def smallest(self) -> int:
        """The least size at which the task is still itself."""

    def data_digest(self, corpus: Corpus) -> str:
        """Identifies the part of the corpus that the task draws on."""
        return "none"

    def check(self, wording: Wording, corpus: Corpus, samples: int) -> None:
        """Raise `InputError` if the wording or the corpus cannot serve this task."""


def interleave(haystack: Sequence[str], positions: Sequence[int], inserts: Sequence[str]) -> list[str]:
    """The haystack with each insert placed before the item at its position."""
    items = list(haystack)
    for position, insert in sorted(zip(positions, inserts, strict=True), key=lambda pair: pair[0])[::-1]:
        items.insert(position, insert)
    return items


def scatter(rng: Random, lines: Sequence[str], statements: Sequence[str]) -> str:
    """The statements in their order, each on its own line: no two touch, and none comes last."""
    return "\n".join(interleave(lines, sorted(rng.sample(range(len(lines)), len(statements))), statements))
