"""Findings for failed scores: one for each pattern, with all the cases that it explains."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from releasegate.generators.lengths import length_label
from releasegate.reports.findings import wording
from releasegate.reports.findings.commands import Commands
from releasegate.reports.findings.patterns import Observed, Pattern, is_lost, strongest
from releasegate.reports.record import CaseRecord, Finding, RunRecord, SampleRecord
from releasegate.reports.setups import differences

_MOST_PATTERNS = 3
_Mask = NDArray[np.bool_]


def loss_findings(
    run: RunRecord, samples: Sequence[SampleRecord], failed: Sequence[CaseRecord], commands: Commands
) -> tuple[list[Finding], list[Finding]]:
    """Those of a fall since the baseline, and those of other scores under their thresholds."""
    suites = {case.suite for case in failed}
    samples = [sample for sample in samples if sample.suite in suites]

    def search(own: list[SampleRecord], is_change: bool) -> _Search:
        return _Search(run, own, np.array([sample.before for sample in own], dtype=float), is_change, commands)

    changes = search([sample for sample in samples if sample.before is not None], True)
    regressed = {case.key for case in failed if case.regression}
    fallen = [case for case in failed if case.key in regressed or changes.has_lost(case)]
    taken = {plan.key for plan in run.plans for case in fallen if case.key == plan.key}
    others = [case for case in failed if case not in fallen]
    levels = search([sample for sample in samples if sample.plan_key not in taken] if others else [], False)
    return list(changes.findings(fallen)), list(levels.findings(others))


@dataclass(frozen=True)
class _Search:
    run: RunRecord
    samples: Sequence[SampleRecord]
    before: NDArray[np.float64]
    """NaN where no baseline tells."""
    is_change: bool
    commands: Commands

    def has_lost(self, case: CaseRecord) -> bool:
        return bool(self.samples) and is_lost(self._seen[self._members(case)])

    def findings(self, failed: Sequence[CaseRecord]) -> Iterator[Finding]:
        left = np.ones(len(self.samples), bool)
        waiting = [case for case in failed if self.samples and self._members(case).any()]
        unseen, failed = [case for case in failed if case not in waiting], waiting
        for _ in range(_MOST_PATTERNS):
            if not (waiting and left.any() and (pattern := strongest(self._seen[left]))):
                break
            share = pattern.share(self._seen) * left
            if not (explained := [case for case in waiting if self._is_explained(case, share > 0, left)]):
                break
            waiting, inside = [case for case in waiting if case not in explained], share >= share.max() / 2
            left &= share == 0
            yield self._finding(
                self._located(pattern, inside, left),
                inside,
                explained,
                is_first=len(explained + waiting) == len(failed),
            )
        if waiting:
            within = np.any([self._members(case) for case in waiting], axis=0)
            within = within & left if (within & left).any() else within
            text, inside = self._spread(waiting, within, left)
            yield self._finding(text, inside, waiting, is_first=len(waiting) == len(failed))
        if unseen:
            text = unseen[0].message.partition("\n")[0]
            yield Finding(text=text, command=self.commands.again(unseen[0]), cases=[case.id for case in unseen])

    def _located(self, pattern: Pattern, inside: _Mask, rest: _Mask) -> str:
        labels = {plan.length: length_label(plan.length, plan.length_unit) for plan in self.run.plans if plan.length}
        subject = wording.subject(pattern, labels, self._tasks, self._kinds)
        others = "Shorter prompts" if pattern == Pattern((pattern.lengths[0], np.inf)) else "The other samples"
        text = f"{subject} are {'lost' if self.is_change else 'often wrong'}: {self._figures(inside)}."
        if not rest.any():
            return text
        if not self.is_change:
            return f"{text} {others} score {self._figures(rest)}."
        return f"{text} {others} {'fell less' if is_lost(self._seen[rest]) else 'show no loss'}: {self._figures(rest)}."

    def _spread(self, cases: Sequence[CaseRecord], within: _Mask, left: _Mask) -> tuple[str, _Mask]:
        """For a loss that no pattern locates. It is called general only if the samples of other cases share it."""
        others = left & ~within
        plans = len(np.unique(self._plan[left]))
        is_general = plans > 1 and (not others.any() or (self.is_change and is_lost(self._seen[others])))
        inside = left if is_general else within
        where = (
            "across the board"
            if is_general
            else f"in {wording.listed(list(dict.fromkeys(case.label for case in cases)))}"
        )
        if is_general and not left.all():
            where = "elsewhere too"
        mistake = wording.usual_mistake(self._wrong(inside))
        if mistake and mistake[0] in wording.BROKEN_REPLIES:
            return f"{wording.replies_that(mistake[0])} {where}: the score is {self._figures(inside)}.", inside
        text = f"The score {'fell' if self.is_change else 'is too low'} {where}: {self._figures(inside)}."
        return text + " No length, depth or task stands out." * bool(is_general), inside

    def _finding(self, text: str, inside: _Mask, cases: Sequence[CaseRecord], is_first: bool) -> Finding:
        wrong = self._wrong(inside) or [self.samples[int(inside.argmax())]]
        kind, sentence = wording.usual_mistake(wrong) or (None, "")
        example = min(wrong, key=lambda sample: (kind not in (None, sample.mistake), sample.score, sample.length))
        plan = next(plan for plan in self.run.plans if plan.key == example.plan_key)
        text = " ".join(filter(None, [text, sentence, self._novelty(inside, is_first)]))
        return Finding(
            text=text, command=f"{self.commands.show(plan)} {example.index}", cases=[case.id for case in cases]
        )

    def _novelty(self, inside: _Mask, is_first: bool) -> str:
        if self.is_change:
            changed = differences(self.run.baseline, self.run.provenance) if self.run.baseline and is_first else []
            return "This is new since the baseline." + f" What differs: {'; '.join(changed)}." * bool(changed)
        if not (known := inside & ~np.isnan(self.before)).any():
            return "No baseline tells whether this is new."
        return f"This is not shown to be new: the baseline scored {100 * self.before[known].mean():.0f} there."

    def _figures(self, mask: _Mask) -> str:
        planned = {plan.key: plan.planned for plan in self.run.plans}
        counts = np.bincount(self._plan)
        is_exact = all(counts[number] == planned[self._plans[number]] for number in np.unique(self._plan[mask]))
        about, now = "" if is_exact else "about ", 100 * self._scores[mask].mean()
        scores = f"{100 * self.before[mask].mean():.0f} before, {now:.0f} now" if self.is_change else f"{now:.0f}"
        return f"{about}{scores}, on {mask.sum():,} samples"

    def _wrong(self, mask: _Mask) -> list[SampleRecord]:
        return [self.samples[number] for number in np.flatnonzero(mask & (self._seen.loss > 1e-6)).tolist()]

    def _is_explained(self, case: CaseRecord, covered: _Mask, left: _Mask) -> bool:
        """Whether the pattern holds most of the case's loss."""
        own, loss = self._members(case) & left, self._seen.loss
        return bool(loss[own & covered].sum() > max(0, loss[own & ~covered].sum()))

    def _members(self, case: CaseRecord) -> _Mask:
        layout = self.run.layout(case.suite)
        numbers = [number for number, key in enumerate(self._plans) if case.takes(key, layout)]
        first, step = layout.band(case.task)
        return np.asarray(np.isin(self._plan, numbers) & (self._index % step == first))

    @cached_property
    def _plans(self) -> list[tuple[str, str, int]]:
        return list(dict.fromkeys(sample.plan_key for sample in self.samples))

    @cached_property
    def _tasks(self) -> list[str]:
        return list(dict.fromkeys(task for _, task, _ in self._plans))

    @cached_property
    def _kinds(self) -> list[str]:
        return list(dict.fromkeys(["", *map(_kind, self.samples)]))

    @cached_property
    def _plan(self) -> NDArray[np.int64]:
        numbers = {key: number for number, key in enumerate(self._plans)}
        return np.array([numbers[sample.plan_key] for sample in self.samples])

    @cached_property
    def _index(self) -> NDArray[np.int64]:
        return np.array([sample.index for sample in self.samples])

    @cached_property
    def _scores(self) -> NDArray[np.float64]:
        return np.array([sample.score for sample in self.samples])

    @cached_property
    def _seen(self) -> Observed:
        sharing = {plan.key: plan.per_context for plan in self.run.plans}
        by_plan = np.array([(key[2], self._tasks.index(key[1]), sharing[key]) for key in self._plans])
        length, task, per_context = by_plan[self._plan].T
        return Observed(
            (self.before if self.is_change else 1) - self._scores,
            length,
            np.array([sample.depth for sample in self.samples], dtype=float),
            task,
            np.array([self._kinds.index(_kind(sample)) for sample in self.samples]),
            self._plan * (self._index.max() + 1) + self._index // per_context,
        )


def _kind(sample: SampleRecord) -> str:
    return f'kind "{sample.traits["kind"]}"' if "kind" in sample.traits else ""
