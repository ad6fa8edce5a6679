"""One case against a baseline. A live run and `releasegate compare` both judge through this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from releasegate.detectors.contexts import ContextCriterion, Counts
from releasegate.detectors.regression import RegressionCriterion
from releasegate.detectors.sequential import Scores
from releasegate.generators.inputs import InputError
from releasegate.reports.record import Best, CaseRecord, Regression, SampleRecord

HASH_DIGITS = 8


class Margins(BaseModel):
    """The gate file's limits on a regression, in points."""

    task: float
    mean: float
    flagged: float
    control_ceiling: float
    absolute_thresholds: bool

    def of(self, is_mean: bool) -> float:
        return self.mean if is_mean else self.task


@dataclass(frozen=True)
class Reference:
    """What a case is compared with."""

    scores: Scores
    """Rounds by tasks."""
    hashes: list[list[str]] | None
    """Each task's prompt hashes, if its prompts should be the same now."""
    best: Best | None = None
    drift: float = 0
    """The points by which the baseline is under `best` already."""
    refusal: str | None = None
    """Why this case alone cannot be compared."""
    contexts: Counts | None = None
    """If questions share contexts: the number of each sample's."""
    is_mean: bool = False

    @property
    def score(self) -> float:
        return 100 * float(self.scores.mean())

    @property
    def unchanged(self) -> Regression:
        return self.regression(self.scores)

    def criterion(self, margins: Margins, comparisons: int, cases: int, exhaustive: bool) -> RegressionCriterion:
        if self.refusal:
            raise InputError(self.refusal)
        shared = self.scores, margins.of(self.is_mean), self.hashes is not None, comparisons, cases
        if self.contexts is not None:
            return ContextCriterion(*shared, exhaustive=True, contexts=self.contexts)
        return RegressionCriterion(*shared, exhaustive)

    def regression(self, scores: Scores) -> Regression:
        """No sample counts as lost or gained unless the prompts are the same."""
        changes = np.zeros(0) if self.hashes is None else np.round(scores - self.scores[: len(scores)], 6)
        lost, gained = int((changes < 0).sum()), int((changes > 0).sum())
        return Regression(baseline=self.score, paired=self.hashes is not None, lost=lost, gained=gained, best=self.best)

    def judged(self, record: CaseRecord, criterion: RegressionCriterion, scores: Scores) -> CaseRecord:
        """`record` with the figures of the rounds that decided it."""
        estimate, regression = criterion.estimate(scores), self.regression(scores)
        regression.margin, regression.detectable = criterion.margin, criterion.detectable_drop(scores)
        regression.chance_explains = criterion.chance_explains(scores)
        if self.drift > 0:
            regression.drift = round(max(0, self.drift + self.score - estimate.score), 6)
        figures = {"threshold": criterion.threshold, "samples": scores.size, "regression": regression}
        return record.model_copy(update=vars(estimate) | figures)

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
