"""Fitting detectors on known labels: from problems that the model is fine-tuned on here, or from a user's sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from releasegate.detectors.logittrace.detector import Detector, Detectors
from releasegate.detectors.logittrace.injection import inject, scratch_adapter
from releasegate.detectors.logittrace.methods import METHODS, MethodName
from releasegate.detectors.logittrace.reader import read
from releasegate.detectors.logittrace.reading import Reading
from releasegate.detectors.logittrace.separation import by_text_alone
from releasegate.generators.contamination.generated import generated_problem
from releasegate.generators.contamination.problem import FORMS, Form, Problem


@dataclass(frozen=True)
class Calibrator:
    model: Any
    tokenizer: Any
    methods: Sequence[MethodName]
    on_step: Callable[[int, int], None]

    def by_injection(
        self, forms: Sequence[Form], *, problems: int, epochs: int, rank: int, rate: float, seed: int
    ) -> Detectors:
        """Fine-tune on half of a set of generated problems, then fit detectors to tell the two halves apart.

        Only the original wording is trained on. Each form gets detectors for how that leak shows in its wording.
        """
        # Generated problems are independent draws, so the first half is a random half.
        seen, steps = np.arange(problems) < problems // 2, epochs + len(forms)
        worded = {form: [generated_problem("calibration", seed, n, form) for n in range(problems)] for form in FORMS}
        detectors = {}
        with scratch_adapter(self.model, seed, rank) as adapted:
            losses = inject(adapted, self.tokenizer, worded["original"][: problems // 2], seed, rate)
            for epoch, _ in enumerate(islice(losses, epochs), 1):
                self.on_step(epoch, steps)
            # Cast the adapter to the model's dtype, since its matmuls would otherwise run much slower in float32.
            for weight in adapted.parameters():
                if weight.requires_grad:
                    weight.data = weight.data.to(self.model.dtype)
            for step, form in enumerate(forms, epochs + 1):
                readings = self._read(worded[form])
                detectors[form] = {name: Detector.trained(name, readings, seen) for name in self.methods}
                self.on_step(step, steps)
        return detectors

    def by_labels(self, seen: Sequence[Problem], unseen: Sequence[Problem]) -> Detectors:
        """Fit one set of detectors for all forms. If the text alone predicts the labels, they must beat its AUC."""
        readings, text = self._read([*seen, *unseen]), by_text_alone(seen, unseen)
        labels, text_auc = np.arange(len(readings)) < len(seen), text.auc if text.gives_labels_away else 0
        detectors = {name: Detector.trained(name, readings, labels, text_auc) for name in self.methods}
        return dict.fromkeys(FORMS, detectors)

    def _read(self, problems: Sequence[Problem]) -> list[Reading]:
        readings = dict(read(self.model, self.tokenizer, problems, {METHODS[name].source for name in self.methods}))
        return [readings[index] for index in range(len(problems))]
