"""A reading is a model's logit-lens trajectory and other signals for one problem. It is every detector's input."""

import base64
import json
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

READING_VERSION = 2
"""Part of the cache keys. Increment it with any change to a reading, or to how a detector is fitted."""

Values = NDArray[np.float64]
Labels = NDArray[np.bool_]
Weights = dict[str, NDArray[np.float32]]
Source = Literal["lens", "likelihood", "guess", "peakedness"]
"""Where a signal comes from. The first two share one forward pass; the others generate text."""


@dataclass(frozen=True, eq=False)
class Reading:
    trajectory: NDArray[np.float32]
    signals: dict[str, float]
    """Scalar signals by name. For each, a higher value means that the problem is more familiar to the model."""
    tokens: int

    @property
    def digits(self) -> NDArray[np.float32]:
        """Shape (layers, 10): the probability that the answer starts with each digit."""
        return self.trajectory[:, :10]

    @property
    def gold(self) -> NDArray[np.float32]:
        """By layer, the mean log-probability of the gold answer's tokens among all number tokens."""
        return self.trajectory[:, 10]

    def dumps(self) -> str:
        return json.dumps(
            [base64.b64encode(self.trajectory.astype("<f4").tobytes()).decode(), self.signals, self.tokens]
        )

    @classmethod
    def loads(cls, text: str) -> Self:
        trajectory, signals, tokens = json.loads(text)
        return cls(np.frombuffer(base64.b64decode(trajectory), "<f4").reshape(-1, 11), signals, tokens)
