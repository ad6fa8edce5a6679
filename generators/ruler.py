"""RULER's tasks, and the samples of one task at one length."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Annotated

from pydantic import Field

from releasegate.generators.aggregation import CommonWords, FrequentWords, WordCount
from releasegate.generators.atoms import seeded
from releasegate.generators.corpus import Corpus
from releasegate.generators.counting import LONGEST_EXAMPLE
from releasegate.generators.fitting import Draft, Fit, Room, fit
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.lengths import length_label
from releasegate.generators.niah import Niah
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.qa import QuestionAnswering
from releasegate.generators.sample import Sample, scorer_versions
from releasegate.generators.task import Setting, Task
from releasegate.generators.tracking import FinalValue, VariableTracking
from releasegate.generators.wording import Wording

AnyTask = Annotated[
    Niah | VariableTracking | CommonWords | FrequentWords | QuestionAnswering | FinalValue | WordCount,
    Field(discriminator="kind"),
]

RULER_TASKS: dict[str, Task] = {
    "niah_single_1": Niah(haystack="noise"),
    "niah_single_2": Niah(),
    "niah_single_3": Niah(value_type="uuids"),
    "niah_multikey_1": Niah(keys=4),
    "niah_multikey_2": Niah(haystack="needles"),
    "niah_multikey_3": Niah(haystack="needles", key_type="uuids", value_type="uuids"),
    "niah_multivalue": Niah(values=4),
    "niah_multiquery": Niah(keys=4, queries=4),
    "vt": VariableTracking(),
    "cwe": CommonWords(),
    "fwe": FrequentWords(),
    "qa_1": QuestionAnswering(hops=1),
    "qa_2": QuestionAnswering(hops=2),
}
EXTRA_TASKS: dict[str, Task] = {"final_value": FinalValue(), "word_count": WordCount()}
GENERATOR_VERSION = 1
"""Raise it with any change that alters a prompt, so that older baselines are refused by name."""
MEAN = "mean"
"""Stands where a task's name would, for the mean of the 13 tasks."""


@dataclass(frozen=True)
class RulerSamples:
    """Sample i depends on the seed, task, length, i, data, wording and prompt format alone."""

    task: str
    settings: Task
    length: int
    planned: int
    seed: int
    corpus: Corpus
    wording: Wording
    format: PromptFormat
    is_repeatable = True

    @cached_property
    def inputs(self) -> dict[str, str]:
        wording = json.dumps(self.wording.model_dump(include={"noise_sentence", self.settings.kind}), sort_keys=True)
        return {
            "seed": str(self.seed),
            "data": self.settings.data_digest(self.corpus)[:12],
            "wording": digest(wording)[:12],
            "task settings": digest(self.settings.model_dump_json())[:12],
            "thinking budget": str(self.format.thinking.budget),
            "generator version": str(GENERATOR_VERSION),
            **scorer_versions(self.settings.metric),
        }

    def __len__(self) -> int:
        return self.planned

    def __getitem__(self, index: int) -> Sample:
        if not 0 <= index < self.planned:
            raise IndexError(index)
        found = self.fitted(index)
        return Sample(found.prompt, found.draft.references, self.settings.metric, self._room.budget, found.draft.depth)

    def fitted(self, index: int) -> Fit:
        return self._suited._fitted(index)

    @cached_property
    def _suited(self) -> RulerSamples:
        def example() -> str:
            size, tokens_per_unit = self._calibration
            # Half the length cannot overflow the window, however wrong the first estimate is.
            cut = (self._room.aim - min(self._room.aim / 2, LONGEST_EXAMPLE)) / tokens_per_unit
            return self._draft(0, max(self.settings.smallest, round(size - cut))).message

        return replace(self, format=self.format.suited_to(example))

    def _fitted(self, index: int) -> Fit:
        start, tokens_per_unit = self._calibration
        found = fit(lambda size: self._attempt(index, size), self._room, self.settings.smallest, start, tokens_per_unit)
        if found is None:
            raise self._too_short(self._minimum(range(self.planned)))
        if found.tokens < self._room.least and self.settings.can_pad:
            # One more line would overflow, as a line can be longer than 3% of a short length.
            draft, filler = found.draft, self.wording.noise_sentence
            found = fit(lambda words: self._render(words, draft.padded(filler, words)), self._room, 0, 0, 1.3) or found
        return found

    def rng(self, index: int) -> Random:
        return seeded(self.seed, self.task, self.length, index)

    def check(self) -> None:
        self.settings.check(self.wording, self.corpus, self.planned)
        smallest = self.settings.smallest
        if self._minimum(range(1)) * 4 < self.length:
            return
        wordiest = sorted(range(self.planned), key=lambda index: len(self._draft(index, smallest).message))[-5:]
        # Characters predict tokens only roughly, so near the limit every sample is counted.
        if self._minimum(wordiest) * 1.1 > self.length < (minimum := self._minimum(range(self.planned))):
            raise self._too_short(minimum)

    @cached_property
    def _room(self) -> Room:
        return Room(self.length, self.settings.budget(self.wording) + self.format.thinking.budget)

    @cached_property
    def _calibration(self) -> tuple[int, float]:
        """The size to try first and the tokens that a unit adds, both measured on sample 0."""
        base = self._attempt(0, self.settings.smallest)
        size, tokens_per_unit = base.size + 20, 1.0
        for _ in range(2):
            probe = self._attempt(0, size)
            tokens_per_unit = max(0.5, (probe.tokens - base.tokens) / (size - base.size))
            size = base.size + max(1, round((self._room.aim - base.tokens) / tokens_per_unit))
        return size, tokens_per_unit

    def _draft(self, index: int, size: int) -> Draft:
        setting = Setting(self.wording, self.corpus, self.length, index, self.seed)
        return self.settings.draft(self.rng(index), setting, size)

    def _render(self, size: int, draft: Draft) -> Fit:
        return Fit(size, draft, self.format.render(draft.message, draft.answer_prefix))

    def _attempt(self, index: int, size: int) -> Fit:
        return self._render(size, self._draft(index, size))

    def _minimum(self, indices: range | list[int]) -> int:
        return max(self._attempt(index, self.settings.smallest).tokens for index in indices) + self._room.budget

    def _too_short(self, minimum: int) -> InputError:
        # Another length has other samples, so the one named is checked on its own.
        while (needed := replace(self, length=minimum)._minimum(range(self.planned))) > minimum:
            minimum = needed
        fix = ". Choose a longer length, or leave the task out of `tasks` under [ruler] in the gate file."
        if budget := self.format.thinking.budget:
            fix = f" and a thinking budget of {budget}. Choose a longer length, or lower `budget` under [thinking]."
        return InputError(
            f"{length_label(self.length)} is too short for {self.task}, which needs at least {minimum} tokens with "
            f"this tokenizer{fix}"
        )
