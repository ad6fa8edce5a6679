"""The calibrated detectors, behind one interface: features of a reading, weights fitted to labels, and a score."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from releasegate.detectors.logittrace.reading import Labels, Reading, Source, Values, Weights

MethodName = Literal["blend", "logittrace", "perplexity", "min_k", "completion", "ts_guessing", "cdd"]


def standardized(values: Values, reference: Values) -> Values:
    """Robust z-scores: standard deviations above the reference's median.

    The deviation is estimated from the reference's lower half, since leaked problems score high and barely affect it.
    """
    lower, median = np.quantile(reference, [0.16, 0.5], axis=0)
    return np.asarray((values - median) / np.maximum(median - lower, 1e-6))


class Method(ABC):
    source: Source = "likelihood"
    is_graded = True
    """False if a score is only ever 0 or 1."""

    @abstractmethod
    def features(self, readings: Sequence[Reading]) -> Values: ...

    def fit(self, features: Values, seen: Labels) -> Weights:
        return {}

    def combine(self, weights: Weights, features: Values, reference: Values) -> Values:
        return features

    def score(self, weights: Weights, features: Values, reference: Values) -> Values:
        """How familiar each problem is to the model, relative to similar `reference` problems that it has not seen."""
        scores = self.combine(weights, features, reference)
        return standardized(scores, self.combine(weights, reference, reference)) if self.is_graded else scores


@dataclass
class Signal(Method):
    """A method that uses one of a reading's signals directly, with nothing to fit."""

    name: str
    source: Source = "likelihood"
    is_graded: bool = True

    def features(self, readings: Sequence[Reading]) -> Values:
        return np.array([reading.signals[self.name] for reading in readings])


class Blend(Method):
    """A weighted sum of four features.

    They are the question's log-likelihood and mean token z-score, the gold answer's log-likelihood, and the rise of the
    gold answer's log-probability over the last layers.
    """

    def features(self, readings: Sequence[Reading]) -> Values:
        signals = [[reading.signals[name] for name in ("question", "standard", "answer")] for reading in readings]
        gold = np.array([reading.gold for reading in readings], dtype=float)
        earlier, later, last = (int(share * gold.shape[1]) for share in (0.6, 0.8, 0.9))
        rise = gold[:, last:].mean(axis=1) - gold[:, min(earlier, later - 1) : later].mean(axis=1)
        return np.column_stack([signals, rise])

    def fit(self, features: Values, seen: Labels) -> Weights:
        from sklearn.linear_model import LogisticRegression

        # The weights must transfer to other kinds of problems, so they are strongly regularized and clipped at 0.
        fitted = LogisticRegression(alpha=1 / 0.03, class_weight="balanced").fit(
            standardized(features, features[~seen]), seen
        )
        return {"weights": fitted.coef_[0].clip(0).astype(np.float32)}

    def combine(self, weights: Weights, features: Values, reference: Values) -> Values:
        return np.asarray(standardized(features, reference) @ weights["weights"])


class Trace(Method):
    """The LogitTrace paper's method: a 1-D CNN along the layers, with 24 input channels.

    The channels are the ten digit probabilities, their entropy and maximum, and each one's change from layer to layer.
    """

    source: Source = "lens"

    def features(self, readings: Sequence[Reading]) -> Values:
        digits = np.array([reading.digits.T for reading in readings], dtype=float)
        entropy = -(digits * np.log(digits.clip(1e-12))).sum(axis=1, keepdims=True)
        channels = np.concatenate([digits, entropy, digits.max(axis=1, keepdims=True)], axis=1)
        return np.concatenate([channels, np.diff(channels, axis=2, prepend=channels[:, :, :1])], axis=1)

    def fit(self, features: Values, seen: Labels) -> Weights:
        from releasegate.detectors.logittrace import network

        return network.train(network.cnn, features, seen)

    def combine(self, weights: Weights, features: Values, reference: Values) -> Values:
        from releasegate.detectors.logittrace import network

        return network.log_odds(network.cnn, weights, features)


METHODS: dict[MethodName, Method] = {
    "blend": Blend(),
    "logittrace": Trace(),
    "perplexity": Signal("question"),
    "min_k": Signal("min_k"),
    "completion": Signal("completion", is_graded=False),
    "ts_guessing": Signal("guess", "guess", is_graded=False),
    "cdd": Signal("peakedness", "peakedness"),
}
