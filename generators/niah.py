"""Needle in a haystack: RULER's eight retrieval tasks."""

import math
from itertools import islice
from random import Random
from typing import Literal, Self

from pydantic import Field, model_validator

from releasegate.generators.atoms import AtomType, atoms
from releasegate.generators.corpus import Corpus
from releasegate.generators.fitting import Draft
from releasegate.generators.inputs import InputError
from releasegate.generators.task import Setting, Task, interleave
from releasegate.generators.wording import Wording

DEPTHS = [round(100 * step / 39) for step in range(40)]


class Niah(Task):
    kind: Literal["niah"] = "niah"
    haystack: Literal["noise", "essay", "needles"] = "essay"
    key_type: AtomType = "words"
    value_type: AtomType = "numbers"
    keys: int = Field(1, ge=1)
    values: int = Field(1, ge=1)
    queries: int = Field(1, ge=1)
    depth: int | None = Field(None, ge=0, le=100)
    """Fixes the first asked needle's place, in percent of the haystack."""

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if self.queries > self.keys:
            raise ValueError(f"queries = {self.queries} exceeds keys = {self.keys}; add keys")
        if self.keys * self.values > len(DEPTHS):
            raise ValueError(f"keys x values is {self.keys * self.values}; the most is {len(DEPTHS)}, one a depth")
        return self

    @property
    def smallest(self) -> int:
        return 100 if self.haystack == "essay" else max(3, self.keys * self.values)

    def budget(self, wording: Wording) -> int:
        # The wording's budget holds four numbers, or two of the far longer UUIDs.
        per_budget = 2 if self.value_type == "uuids" else 4
        return wording.niah.tokens_to_generate * math.ceil(self.queries * self.values / per_budget)

    def data_digest(self, corpus: Corpus) -> str:
        return corpus.prose.digest if self.haystack == "essay" else super().data_digest(corpus)

    def check(self, wording: Wording, corpus: Corpus, samples: int) -> None:
        if self.value_type not in wording.niah.value_noun:
            raise InputError(f"The wording has no noun for {self.value_type}. Add niah.value_noun.{self.value_type}.")

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        wording = setting.wording.niah
        noun = wording.value_noun[self.value_type]
        new_keys = atoms(self.key_type, rng)
        new_values = new_keys if self.value_type == self.key_type else atoms(self.value_type, rng)

        def needle(key: str, value: str) -> str:
            return wording.needle.format(type_needle_v=noun.plural, key=key, value=value)

        hidden = {next(new_keys): list(islice(new_values, self.values)) for _ in range(self.keys)}
        asked = rng.sample(list(hidden), self.queries)
        needles = [needle(key, value) for key, values in hidden.items() for value in values]

        if self.haystack == "essay":
            haystack, separator = setting.corpus.prose.opening(size), " "
            positions = [len(haystack) * depth // 100 for depth in rng.sample(DEPTHS, len(needles))]
        else:
            positions, separator = rng.sample(range(size), len(needles)), "\n"
            if self.haystack == "noise":
                haystack = [setting.wording.noise_sentence] * size
            else:
                haystack = [needle(next(new_keys), next(new_values)) for _ in range(size)]
        if self.depth is not None:
            positions[list(hidden).index(asked[0]) * self.values] = len(haystack) * self.depth // 100
        context = separator.join(interleave(haystack, positions, needles))

        references = [value for key in asked for value in hidden[key]]
        query = asked[-1]
        if len(asked) > 1:
            query = wording.query_separator.join(asked[:-1]) + wording.query_last_separator + query
        if len(references) > 1:
            template, prefix, named, depth = wording.template, wording.answer_prefix, noun.plural, None
        else:
            template, prefix, named = wording.template_singular, wording.answer_prefix_singular, noun.singular
            depth = context.index(needle(query, references[0])) / len(context)
        return Draft.fill(template, prefix, context, references, depth, query=query, type_needle_v=named)
