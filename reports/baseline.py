"""A release's scores, sample by sample, in a small file fit for git."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from releasegate.detectors.sequential import Scores
from releasegate.generators.inputs import InputError
from releasegate.generators.sample import SCORER_VERSION
from releasegate.reports.layout import Layouts
from releasegate.reports.record import (
    Best,
    Place,
    Plan,
    Results,
    RunRecord,
    SampleRecord,
    read_run,
    read_versioned,
    run_folder,
    write_whole,
)
from releasegate.reports.reference import HASH_DIGITS, Reference

_PER_LINE = 10
_Line = Annotated[str, Field(pattern=r"^([0-9a-f]{8}:(0|1|[0-9]+/[1-9][0-9]*)( |$))+$")]


class ScoredPlan(Plan):
    samples: list[_Line]
    """`hash:score` for each sample in plan order, ten to a line. Scores are exact fractions."""
    familiarity: dict[str, str] = {}
    """For a contamination case: by reading, each problem's figure."""

    @classmethod
    def of(cls, plan: Plan, samples: Sequence[SampleRecord]) -> Self:
        scores = (Fraction(sample.score).limit_denominator(10**6) for sample in samples)
        entries = [f"{sample.prompt[:HASH_DIGITS]}:{score}" for sample, score in zip(samples, scores, strict=True)]
        familiarity = {
            name: " ".join(str(sample.familiarity.get(name, "nan")) for sample in samples)
            for name in dict.fromkeys(name for sample in samples for name in sample.familiarity)
        }
        return cls(**plan.model_dump(), samples=_lines(entries), familiarity=familiarity)

    @cached_property
    def readings(self) -> dict[str, Scores]:
        return {name: np.array(line.split(), dtype=float) for name, line in self.familiarity.items()}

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
        if any(len(values) != len(self.scores) for values in self.readings.values()):
            raise ValueError("a reading lacks some problems; restore the file or record it again")
        return self


class Baseline(Results):
    plans: list[ScoredPlan]
    comparisons: int = 0
    """As in the run's record."""
    earlier_best: list[Best] = []
    """Of the cases in which an earlier release did better."""

    @classmethod
    def of(cls, run: RunRecord, samples: Iterable[SampleRecord]) -> Baseline:
        by_plan = defaultdict(list)
        for sample in sorted(samples, key=lambda sample: sample.index):
            by_plan[sample.plan_key].append(sample)
        plans = [ScoredPlan.of(plan, by_plan[plan.key]) for plan in run.plans]
        baseline = cls(provenance=run.provenance, layouts=run.layouts, plans=plans, comparisons=run.comparisons)
        judged = (case.regression for case in run.cases if case.regression and case.score is not None)
        return baseline._with_best(regression.best for regression in judged if regression.best)

    def succeeding(self, old: Baseline) -> Baseline:
        """With the best scores of `old`, for the cases whose samples and scoring are unchanged."""
        inputs = {plan.key: plan.inputs for plan in self.plans}
        same = [key for key, plans in old.cases.items() if all(plan.inputs == inputs.get(plan.key) for plan in plans)]
        return self._with_best(best for key in same if (best := old._best.get(key)))

    @cached_property
    def cases(self) -> dict[tuple[str, str, int], list[ScoredPlan]]:
        """By suite, task and length, the plans of each case. Contamination cases are judged apart, and left out."""
        plans = {plan.key: plan for plan in self.plans if not self.layout(plan.suite).controls}
        parts = {key: [key] for key, plan in plans.items() if not self.layout(plan.suite).is_base(plan.task)}
        for suite, layout in self.layouts.items():
            if base := layout.base:
                parts[suite, base.task, max(base.lengths)] = [(suite, base.task, length) for length in base.lengths]
            if layout.mean:
                for length in sorted({plan.length for plan in self.plans}):
                    parts[suite, layout.mean, length] = [(suite, task, length) for task in layout.mean_of]
            for task in layout.pooling.tasks if layout.pooling else ():
                parts[suite, task, 0] = sorted(key for key in plans if key[0] == suite)
        return {case: [plans[key] for key in keys] for case, keys in parts.items() if plans.keys() >= set(keys)}

    def _with_best(self, others: Iterable[Best]) -> Baseline:
        earlier = {best.key: best for best in sorted([*self.earlier_best, *others], key=lambda best: best.score)}
        better = [earlier[key] for key, own in self._own.items() if key in earlier and earlier[key].score > own.score]
        return Baseline(**{name: getattr(self, name) for name in Baseline.model_fields} | {"earlier_best": better})

    @cached_property
    def _own(self) -> dict[tuple[str, str, int], Best]:
        """This release's score in each case that it ran in full."""
        release = self.provenance.model_dump(include={"model", "started"})
        return {
            (suite, task, length): Best(suite=suite, task=task, length=length, score=_score(plans), **release)
            for (suite, task, length), plans in self.cases.items()
            # What a pooled case holds depends on the lengths that a run chooses, so its scores do not line up.
            if all(len(plan.scores) == plan.planned for plan in plans) and not self.layout(suite).is_pooled(task)
        }

    @cached_property
    def _best(self) -> dict[tuple[str, str, int], Best]:
        return self._own | {best.key: best for best in self.earlier_best}

    @classmethod
    def read(cls, path: Path, known: Layouts) -> Baseline:
        """From a baseline file, or from a run's folder or its `run.json`. `known` is as for `read_record`."""
        if folder := run_folder(path):
            return cls.of(*read_run(folder, known))
        baseline = read_versioned(path, cls)
        baseline.fill_layouts(known, baseline.plans)
        return baseline

    def write(self, path: Path) -> None:
        write_whole(path, [self.model_dump_json(indent=1), "\n"])

    def reference(self, case: Place, plans: Sequence[Plan], prompt_format: str) -> Reference:
        """The scores to compare a case's plans with, or an `InputError` that names what differs."""
        stored, layout = [self.matching(plan) for plan in plans], self.layout(case.suite)
        pairs, arranged = list(zip(stored, plans, strict=True)), partial(layout.arranged, case.task)
        is_paired = prompt_format == self.provenance.prompt_format
        reference = Reference(
            arranged([then.scores[: now.planned] for then, now in pairs]),
            arranged([then.hashes[: now.planned] for then, now in pairs]).T.tolist() if is_paired else None,
            contexts=arranged(_context_numbers(plans))[:, 0] if layout.pooling else None,
            is_mean=layout.is_mean(case.task, len(plans)),
        )
        if any(then.inputs != now.inputs for then, now in pairs):
            refusal = (
                f"The baseline's {case.label} was scored by another version of its scorer, so the scores do "
                "not compare. Record the baseline again on its own release."
            )
            return replace(reference, refusal=refusal)
        best = self._best.get(case.key)
        return replace(reference, best=best, drift=best.score - _score(stored) if best else 0)

    def flags(self, items: Plan) -> Reference:
        """Which items of a contamination case were not flagged. They are the same under any tokenizer."""
        stored = self.matching(items)
        return Reference(stored.scores[:, None], [stored.hashes])

    def matching(self, plan: Plan) -> ScoredPlan:
        """The stored plan with the same samples. Its scorer's version may differ, which is no mistake of the user's."""
        label = plan.label
        stored = next((candidate for candidate in self.plans if candidate.key == plan.key), None)
        if stored is None:
            raise InputError(f"The baseline has no {label}. Record one that has, or leave the case out.")
        differences = [
            f"{name} ({stored.inputs.get(name, 'none')} then, {plan.inputs.get(name, 'none')} now)"
            for name in {**stored.inputs, **plan.inputs}
            if stored.inputs.get(name) != plan.inputs.get(name) and name != SCORER_VERSION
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


def _context_numbers(plans: Sequence[Plan]) -> list[list[int]]:
    """For each sample of each plan, counting on from one plan to the next."""
    firsts = np.cumsum([0, *(plan.planned // plan.per_context for plan in plans)])
    return [
        [first + index // plan.per_context for index in range(plan.planned)]
        for first, plan in zip(firsts, plans, strict=False)
    ]


def _score(plans: Sequence[ScoredPlan]) -> float:
    return round(100 * float(np.mean([plan.scores.mean() for plan in plans])), 6)


def _lines(entries: list[str]) -> list[str]:
    return [" ".join(entries[start : start + _PER_LINE]) for start in range(0, len(entries), _PER_LINE)]
