"""Tasks whose answer is spread over the whole context."""

import math
import string
from functools import cache
from itertools import islice
from random import Random
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from releasegate.generators.atoms import INVENTED_WORDS, english, invented_word, letter_codes
from releasegate.generators.corpus import Corpus
from releasegate.generators.fitting import Draft
from releasegate.generators.inputs import InputError
from releasegate.generators.sample import Metric
from releasegate.generators.task import Setting, Task
from releasegate.generators.wording import CweWording, Wording


def _english() -> list[str]:
    return english("noun", "adjective", "verb")


@cache
def _english_and_invented() -> list[str]:
    return sorted({*_english(), *map(invented_word, range(INVENTED_WORDS))})


class CommonWords(Task):
    kind: Literal["cwe"] = "cwe"
    words: int = Field(10, ge=1, le=100)
    common_count: int = Field(30, ge=2, le=10_000)
    rare_count: int = Field(3, ge=1)

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if self.common_count <= self.rare_count:
            raise ValueError(f"common_count = {self.common_count} must exceed rare_count = {self.rare_count}")
        return self

    @property
    def smallest(self) -> int:
        return 2 * self.words

    def budget(self, wording: Wording) -> int:
        return wording.cwe.tokens_to_generate * math.ceil(self.words / 10)

    def check(self, wording: Wording, corpus: Corpus, samples: int) -> None:
        if self.words != 10 and "{count}" not in wording.cwe.template:
            raise InputError(f"The wording cannot ask for {self.words} words. Put {{count}} in its cwe template.")

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        example_size = 4 * self.words
        needed = example_size + size
        pool = _english() if needed <= len(_english()) else _english_and_invented()
        if needed > len(pool):
            raise InputError(f"This cwe task needs {needed:,} distinct words, of {len(pool):,}. Raise rare_count.")
        # Drawn together, so that repeating the example's answer earns nothing.
        words, wording = rng.sample(pool, needed), setting.wording.cwe
        example_common = max(self.common_count // 3, self.rare_count + 1)
        example = self._write(rng, wording, words[:example_size], example_common)
        real = self._write(rng, wording, words[example_size:], self.common_count)
        return real.with_example(example, _numbered(wording, list(example.references)), "\n")

    def _write(self, rng: Random, wording: CweWording, words: list[str], common_count: int) -> Draft:
        common = words[: self.words]
        entries = common * common_count + words[self.words :] * self.rare_count
        rng.shuffle(entries)
        context = _numbered(wording, entries)
        return Draft.fill(wording.template, wording.answer_prefix, context, common, count=self.words)


def _numbered(wording: CweWording, words: list[str]) -> str:
    return " ".join(wording.item.format(i=number, word=word) for number, word in enumerate(words, 1))


@cache
def _zeta(alpha: float, terms: int = 1000) -> float:
    """Riemann's zeta: a partial sum, and the integral of the tail."""
    return float(np.sum(np.arange(1.0, terms + 1) ** -alpha) + (terms + 0.5) ** (1 - alpha) / (alpha - 1))


class FrequentWords(Task):
    kind: Literal["fwe"] = "fwe"
    alpha: float = Field(2.0, ge=1.2, le=3.5)

    @property
    def smallest(self) -> int:
        # From here on the fourth rank occurs at least twice more than the fifth, so the answer has no tie.
        return math.ceil(2 * _zeta(self.alpha) / (4**-self.alpha - 5**-self.alpha))

    def budget(self, wording: Wording) -> int:
        return wording.fwe.tokens_to_generate

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        wording = setting.wording.fwe
        ranks = (setting.length - 50) // 50
        vocabulary = [wording.noise_word, *islice(letter_codes(rng, 6, string.ascii_lowercase), ranks - 1)]
        scale = size / _zeta(self.alpha)
        entries = [word for rank, word in enumerate(vocabulary, 1) for _ in range(int(scale / rank**self.alpha))]
        rng.shuffle(entries)
        return Draft.fill(wording.template, wording.answer_prefix, " ".join(entries), vocabulary[1:4])


class WordCount(Task):
    # Under recall, "17" would count as 7.
    metric: ClassVar[Metric] = "first_number"
    kind: Literal["word_count"] = "word_count"
    most: int = Field(12, ge=3, le=1000)

    @property
    def smallest(self) -> int:
        return 5 * self.most

    def budget(self, wording: Wording) -> int:
        return wording.word_count.tokens_to_generate

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        wording = setting.wording.word_count
        asked, count = rng.choice(_english()), rng.randint(2, self.most)
        # No other entry holds the asked word, so the count is the same by word and by substring.
        others = [word for word in rng.sample(_english(), 2000) if asked not in word]
        entries = [asked] * count + rng.choices(others, k=size - count)
        rng.shuffle(entries)
        return Draft.fill(wording.template, wording.answer_prefix, " ".join(entries), [str(count)], query=asked)
