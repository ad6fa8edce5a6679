"""A release's scores, sample by sample, in a small file fit for git."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from releasegate.detectors.sequential import Scores
from releasegate.generators.inputs import InputError
from releasegate.reports.explain import case_label
from releasegate.reports.record import (
    RUN_FILE,
    Plan,
    Provenance,
    Regression,
    RunRecord,
    SampleRecord,
    Versioned,
    read_run,
    read_versioned,
    write_whole,
)

HASH_DIGITS = 8
_PER_LINE = 10
_Line = Annotated[str, Field(pattern=r"^([0-9a-f]{8}:(0|1|[0-9]+/[1-9][0-9]*)( |$))+$")]


class ScoredPlan(Plan):
    samples: list[_Line]
    """`hash:score` for each sample in plan order, ten to a line. Scores are exact fractions."""

    @cached_property
    def hashes(self) -> list[str]:
        return [entry[:HASH_DIGITS] for entry in self._entries()]

    @cached_property
    def scores(self) -> Scores:
        return np.array([float(Fraction(entry[HASH_DIGITS + 1 :])) for entry in self._entries()])

    def _entries(self) -> list[str]:
        return " ".join(self.samples).split()

    @model_validator(mode="after")
    def _check_scores(self) -> Self:
        if (self.scores > 1).any():
            raise ValueError("a score exceeds 1; restore the file or record it again")
        return self


@dataclass(frozen=True)
class Reference:
    """What a case is compared with."""

    scores: Scores
    """Rounds by tasks."""
    hashes: list[list[str]] | None
    """Each task's prompt hashes, if its prompts should be the same now."""

    @property
    def score(self) -> float:
        return 100 * float(self.scores.mean())

    @property
    def paired_scores(self) -> Scores | None:
        return None if self.hashes is None else self.scores

    @property
    def unchanged(self) -> Regression:
        return self.regression(self.scores)

    def changes(self, scores: Scores) -> Scores:
        """Each sample's change of score; none if the samples are not the same."""
        return np.zeros_like(scores) if self.hashes is None else np.round(scores - self.scores[: len(scores)], 6)

    def regression(self, scores: Scores) -> Regression:
        changes = self.changes(scores)
        lost, gained = int((changes < 0).sum()), int((changes > 0).sum())
        return Regression(baseline=self.score, paired=self.hashes is not None, lost=lost, gained=gained)

    def annotated(self, samples: Sequence[SampleRecord]) -> list[SampleRecord]:
        """The samples, which come round by round, with the baseline's score on each."""
        pairs = zip(samples, self.scores.ravel().tolist(), strict=False)
        return [sample.model_copy(update={"before": score}) for sample, score in pairs]

    def check_prompt(self, column: int, index: int, prompt_hash: str, label: str) -> None:
        if self.hashes and self.hashes[column][index] != prompt_hash[:HASH_DIGITS]:
            raise InputError(
                f"Prompt {index} of {label} is not the baseline's, though the settings agree. "
                "Record the baseline again with this version of releasegate and of the tokenizer."
            )


class Baseline(Versioned):
    provenance: Provenance
    plans: list[ScoredPlan]

    @classmethod
    def of(cls, run: RunRecord, samples: Iterable[SampleRecord]) -> "Baseline":
        entries = defaultdict(list)
        for sample in sorted(samples, key=lambda sample: sample.index):
            score = Fraction(sample.score).limit_denominator(10**6)
            entries[sample.plan_key].append(f"{sample.prompt[:HASH_DIGITS]}:{score}")
        plans = [ScoredPlan(**plan.model_dump(), samples=_lines(entries[plan.key])) for plan in run.plans]
        return cls(provenance=run.provenance, plans=plans)

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        """From a baseline file, or from a run's folder or its `run.json`."""
        if path.is_dir() or path.name == RUN_FILE:
            return cls.of(*read_run(path if path.is_dir() else path.parent))
        return read_versioned(path, cls)

    def write(self, path: Path) -> None:
        write_whole(path, [self.model_dump_json(indent=1), "\n"])

    def reference(self, plans: Sequence[Plan], prompt_format: str | None) -> Reference:
        """The scores to compare these plans with, or an `InputError` that names what differs.

        Samples that are the same in any `prompt_format` give None for it.
        """
        stored = [self.matching(plan) for plan in plans]
        rounds = plans[0].planned
        if not (paired := prompt_format in (None, self.provenance.prompt_format)):
            rounds = min(len(plan.scores) for plan in stored)
        scores = np.column_stack([plan.scores[:rounds] for plan in stored])
        return Reference(scores, [plan.hashes for plan in stored] if paired else None)

    def matching(self, plan: Plan) -> ScoredPlan:
        label = case_label(*plan.key)
        stored = next((candidate for candidate in self.plans if candidate.key == plan.key), None)
        if stored is None:
            raise InputError(f"The baseline has no {label}. Record one that has, or leave the case out.")
        differences = [
            f"{name} ({stored.inputs.get(name, 'none')} then, {plan.inputs.get(name, 'none')} now)"
            for name in {**stored.inputs, **plan.inputs}
            if stored.inputs.get(name) != plan.inputs.get(name)
        ]
        if differences:
            raise InputError(
                f"The baseline's {label} differs in {' and '.join(differences)}. It was recorded with data "
                f"{self.provenance.data} and wording {self.provenance.wording}. Use its settings, or record a new one."
            )
        if len(stored.scores) < plan.planned:
            raise InputError(
                f"The baseline has {len(stored.scores)} samples of {label}, but {plan.planned} are planned. "
                "Plan fewer with --gate-samples, or record a larger one with --gate-save-baseline."
            )
        return stored


def _lines(entries: list[str]) -> list[str]:
    return [" ".join(entries[start : start + _PER_LINE]) for start in range(0, len(entries), _PER_LINE)]
