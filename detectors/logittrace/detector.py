"""A method with its fitted weights and threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat

from releasegate.detectors.logittrace.methods import METHODS, MethodName
from releasegate.detectors.logittrace.reading import Labels, Reading, Values, Weights
from releasegate.detectors.logittrace.reference import unlearnt_part
from releasegate.detectors.logittrace.separation import Separation, held_out_parts
from releasegate.generators.contamination.problem import Form

_LEAST_AUC, _LEVEL = 0.6, 0.01
# The threshold is a quantile of the unseen problems' scores, with a floor. Estimated from a few dozen scores, the
# quantile is noisy, and a low estimate would flag much of a clean benchmark.
_QUANTILE, _LEAST_THRESHOLD = 0.95, 2.0


class Fit(BaseModel):
    method: MethodName
    threshold: FiniteFloat
    held_out: Separation
    to_beat: float = _LEAST_AUC
    """The detector is reliable only if its held-out AUC exceeds this."""

    @property
    def is_reliable(self) -> bool:
        return self.held_out.auc > self.to_beat and self.held_out.p_value < _LEVEL


@dataclass(frozen=True)
class Detector:
    fit: Fit
    weights: Weights

    @classmethod
    def trained(cls, name: MethodName, readings: Sequence[Reading], seen: Labels, text_auc: float = 0) -> Self:
        """Fit a detector. Its threshold and its AUC come from cross-validated scores."""
        method = METHODS[name]
        features, scores = method.features(readings), np.zeros(len(seen))
        for held_out in held_out_parts(seen):
            weights = method.fit(features[~held_out], seen[~held_out])
            scores[held_out] = method.score(weights, features[held_out], features[~seen])
        threshold = max(_LEAST_THRESHOLD, float(np.quantile(scores[~seen], _QUANTILE))) if method.is_graded else 0.5
        fit = Fit(
            method=name, threshold=threshold, held_out=Separation.of(scores, seen), to_beat=max(_LEAST_AUC, text_auc)
        )
        return cls(fit, method.fit(features, seen))

    def scores(self, items: Sequence[Reading], controls: Sequence[Reading]) -> tuple[Values, Values]:
        """The scores of the items and the controls, standardized against whichever group looks less familiar.

        Either group may have been trained on. Any cluster that looks memorized is left out of the reference.
        """
        method = METHODS[self.fit.method]
        features = method.features([*items, *controls])
        own, others = np.flatnonzero(unlearnt_part(items)), len(items) + np.flatnonzero(unlearnt_part(controls))
        scores = method.score(self.weights, features, features[others])
        if np.median(scores[own]) < np.median(scores[others]):
            scores = method.score(self.weights, features, features[own])
        return scores[: len(items)], scores[len(items) :]

    def flags(self, items: Values, controls: Values, paired: bool) -> tuple[Labels, Labels]:
        """Flag the scores above the threshold. In a pair of an item and its twin, only the higher one can be flagged.

        A twin shares most of its item's words, so a leaked item raises the twin's score too.
        """
        least = self.fit.threshold
        if paired:
            return items > np.maximum(controls, least), controls > np.maximum(items, least)
        return items > least, controls > least


Detectors = dict[Form, dict[MethodName, Detector]]
