"""Following variables through a text."""

import math
from itertools import islice, pairwise
from random import Random
from typing import ClassVar, Literal

from pydantic import Field

from releasegate.generators.atoms import letter_codes
from releasegate.generators.fitting import Draft
from releasegate.generators.sample import Metric
from releasegate.generators.task import Setting, Task, scatter
from releasegate.generators.wording import Wording

_VALUES = range(10_000, 99_999)
_EXAMPLE_LINES = 16


def _merge(rng: Random, sequences: list[list[str]]) -> list[str]:
    """A random interleaving that keeps each sequence's own order."""
    turns = [iterator for sequence in sequences for iterator in [iter(sequence)] * len(sequence)]
    rng.shuffle(turns)
    return [next(iterator) for iterator in turns]


class VariableTracking(Task):
    kind: Literal["vt"] = "vt"
    chains: int = Field(1, ge=1, le=20)
    hops: int = Field(4, ge=1, le=50)

    @property
    def smallest(self) -> int:
        return self.chains * (self.hops + 1)

    def budget(self, wording: Wording) -> int:
        return math.ceil(wording.vt.tokens_to_generate * max(1, (self.hops + 1) / 5))

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        example_value, *values = rng.sample(_VALUES, self.chains + 1)
        example = self._write(rng, setting.wording, [example_value], 3, max(_EXAMPLE_LINES, self.hops + 1))
        real = self._write(rng, setting.wording, values, 5, size)
        return real.with_example(example, " ".join(example.references), "\n\n")

    def _write(self, rng: Random, wording: Wording, values: list[int], letters: int, lines: int) -> Draft:
        names, vt = letter_codes(rng, letters), wording.vt
        chains = [list(islice(names, self.hops + 1)) for _ in values]
        statements = [
            [vt.first_statement.format(name=chain[0], value=value)]
            + [vt.hop_statement.format(name=name, previous=previous) for previous, name in pairwise(chain)]
            for chain, value in zip(chains, values, strict=True)
        ]
        context = scatter(rng, [wording.noise_sentence] * lines, _merge(rng, statements))
        return Draft.fill(vt.template, vt.answer_prefix, context, chains[0], query=values[0], num_v=self.hops + 1)


class FinalValue(Task):
    # Under recall, a reply that lists every value would score.
    metric: ClassVar[Metric] = "first_number"
    kind: Literal["final_value"] = "final_value"
    variables: int = Field(3, ge=1, le=50)
    assignments: int = Field(4, ge=2, le=50)

    @property
    def smallest(self) -> int:
        return self.variables * self.assignments

    def budget(self, wording: Wording) -> int:
        return wording.final_value.tokens_to_generate

    def draft(self, rng: Random, setting: Setting, size: int) -> Draft:
        wording = setting.wording.final_value
        names = list(islice(letter_codes(rng, 5), self.variables))
        assigned = list(zip(names * self.assignments, rng.sample(_VALUES, self.smallest), strict=True))
        rng.shuffle(assigned)
        statements = [wording.statement.format(name=name, value=value) for name, value in assigned]
        context = scatter(rng, [setting.wording.noise_sentence] * size, statements)
        final = str(dict(assigned)[names[0]])
        depth = context.index(final) / len(context)
        return Draft.fill(wording.template, wording.answer_prefix, context, [final], depth, query=names[0])
