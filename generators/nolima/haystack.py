"""Haystacks of shuffled excerpts, and windows of them with a sentence end at any depth."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from random import Random

from releasegate.generators.atoms import seeded
from releasegate.generators.corpus import Corpus
from releasegate.generators.inputs import InputError
from releasegate.generators.nolima.needles import NAME_SLOT, builtin_data
from releasegate.generators.nolima.overlap import Conflicts
from releasegate.generators.prompting import PromptFormat

_SPARES = 400
_EXAMPLE_CHARACTERS = 3000
_SHORTEST_SPARE = 8
_MOST_EMPTY_EXCERPTS = 1000


@dataclass(frozen=True)
class Piece:
    """A sentence, with the space or line break before it."""

    text: str
    tokens: int
    bystander: str | None = None


def _misfit(left: int, slack: int) -> tuple[int, int]:
    """Best is to close the gap, next to leave one that another sentence can close."""
    return 0 if abs(left) <= slack else 1 if left >= _SHORTEST_SPARE else 2, abs(left)


class Haystack:
    def __init__(
        self, corpus: Corpus, conflicts: Conflicts, prompt_format: PromptFormat, seed: int, number: int
    ) -> None:
        self._corpus, self._conflicts, self._general_format = corpus, conflicts, prompt_format
        self._seed = seed, "haystack", number
        self._unread = self._read(seeded(*self._seed))
        self._pieces: list[Piece] = []
        self._tokens_before = [0]

    def window(self, length: int, depth: int) -> tuple[list[Piece], list[Piece]]:
        """About `length` tokens from the start, as the sentences before and after `depth` percent."""
        slack = max(1, length // 200)
        before, resume = self._take(0, round(length * depth / 100), slack, avoid=[])
        rest = length - sum(piece.tokens for piece in before)
        return before, self._take(resume, rest, slack, avoid=before[-1:])[0] if depth < 100 else []

    def _take(self, start: int, tokens: int, slack: int, avoid: list[Piece]) -> tuple[list[Piece], int]:
        """Whole sentences from `start`. Where none ends near enough, a spare one of the right length closes the gap."""
        target = self._tokens_before[start] + tokens
        while self._tokens_before[-1] <= target:
            self._pieces.append(next(self._unread))
            self._tokens_before.append(self._tokens_before[-1] + self._pieces[-1].tokens)
        end = max(start, bisect_right(self._tokens_before, target) - 1)
        if target - self._tokens_before[end] <= slack:
            return self._pieces[start:end], end
        while end > start and target - self._tokens_before[end] < _SHORTEST_SPARE:
            end -= 1
        taken, gap = self._pieces[start:end], target - self._tokens_before[end]
        while gap > slack:
            spares = (spare for spare in self._spares if spare not in avoid and spare not in taken[-3:])
            taken.append(min(spares, key=lambda spare: _misfit(gap - spare.tokens, slack), default=self._spares[0]))
            gap -= taken[-1].tokens
            if gap < _SHORTEST_SPARE:
                break
        return taken, end

    @cached_property
    def _format(self) -> PromptFormat:
        def example() -> str:
            # The openings of many excerpts, short enough together for the smallest window.
            excerpts = islice(self._corpus.excerpts(seeded("example")), 100)
            return " ".join(sentence for excerpt in excerpts for sentence in excerpt[:2])[:_EXAMPLE_CHARACTERS]

        return self._general_format.suited_to(example)

    @cached_property
    def _spares(self) -> list[Piece]:
        pieces = islice(self._read(seeded(*self._seed, "spares")), _SPARES)
        return [piece for piece in pieces if piece.text.startswith(" ") and not piece.bystander]

    def _read(self, rng: Random) -> Iterator[Piece]:
        empty = 0
        for number, excerpt in enumerate(self._corpus.excerpts(rng)):
            clashes = [bool(self._conflicts.found_in(sentence)) for sentence in excerpt]
            # The sentences beside a clash often carry on its subject.
            kept = [text for place, text in enumerate(excerpt) if not any(clashes[max(0, place - 1) : place + 2])]
            sentences: list[tuple[str, str | None]] = [(text, None) for text in kept]
            if (empty := 0 if kept else empty + 1) > _MOST_EMPTY_EXCERPTS:
                raise InputError(
                    f"The needles' keywords rule out nearly all prose of {self._corpus.name}. Use other prose."
                )
            if kept:
                # The shortest window needs a bystander too.
                places = [rng.randint(0, len(kept)), *([] if number > 1 else [0])]
                for place, bystander in zip(places, self._bystanders(rng), strict=False):
                    sentences.insert(place, bystander)
            for place, (sentence, name) in enumerate(sentences):
                text = (" " if place else "\n") + sentence
                yield Piece(text, self._format.count(text), name)

    def _bystanders(self, rng: Random) -> Iterator[tuple[str, str]]:
        data = builtin_data()["bystanders"]
        for _ in range(50):
            name, look, thing, sentence = (rng.choice(data[part]) for part in ("names", "look", "thing", "sentences"))
            sentence = sentence.replace(NAME_SLOT, name).format(look=look, thing=thing)
            if not self._conflicts.found_in(sentence):
                yield sentence, name
