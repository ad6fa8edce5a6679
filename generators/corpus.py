"""The texts that haystacks and questions are drawn from."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle
from random import Random

_EXCERPT_CHARACTERS = 1000
_SENTENCE_END = re.compile(r"""[.!?]["'\u201d\u2019)\]]* (?=["'\u201c\u2018(\[]*[A-Z])""")
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Prof|vs|[A-HJ-Z])\. $")


def split_sentences(text: str) -> Iterable[str]:
    text, start = " ".join(text.split()), 0
    for end in (match.end() for match in _SENTENCE_END.finditer(text)):
        if not _ABBREVIATION.search(text, max(0, end - 7), end):
            yield text[start : end - 1]
            start = end
    if text[start:]:
        yield text[start:]


def cut_excerpts(sentences: Iterable[str]) -> Iterator[list[str]]:
    excerpt: list[str] = []
    for sentence in sentences:
        excerpt.append(sentence)
        if sum(map(len, excerpt)) >= _EXCERPT_CHARACTERS:
            yield excerpt
            excerpt = []
    if excerpt:
        yield excerpt


class Prose:
    """An endless run of sentences, read only as far as needed."""

    def __init__(self, sentences: Iterable[str], digest: str) -> None:
        self.digest = digest
        self._unread = cycle(sentences)
        self._sentences: list[str] = []
        self._words_before = [0]

    def opening(self, words: int) -> list[str]:
        """The sentences of the first `words` words. The last may break off."""
        while self._words_before[-1] <= words:
            self._sentences.append(next(self._unread))
            self._words_before.append(self._words_before[-1] + len(self._sentences[-1].split()))
        whole = bisect_right(self._words_before, words) - 1
        rest = self._sentences[whole].split()[: words - self._words_before[whole]]
        return self._sentences[:whole] + ([" ".join(rest)] if rest else [])


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[str, ...]
    gold: tuple[int, ...]
    """The documents that the answer needs."""
    related: tuple[int, ...]
    """Documents on the same subject: the hardest distractors."""


@dataclass(frozen=True)
class QuestionSet:
    size: int
    question: Callable[[int], Question]
    documents: int
    document: Callable[[int], str]
    digest: str


class Corpus(ABC):
    """One data source. Each part is read when a task first needs it, and never from another source."""

    name: str

    @abstractmethod
    def excerpts(self, rng: Random) -> Iterator[list[str]]:
        """Endless short runs of sentences, in random order."""

    @property
    @abstractmethod
    def prose(self) -> Prose: ...

    @property
    @abstractmethod
    def one_hop(self) -> QuestionSet: ...

    @property
    @abstractmethod
    def two_hop(self) -> QuestionSet: ...
