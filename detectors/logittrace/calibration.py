"""Getting true labels to fit detectors on: from a planted leak, or from a user's labelled sets."""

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
        """Only originals are planted. Each form's detectors learn how that leak shows in their wording."""
        # Generated problems are independent draws, so the first half is a random half.
        seen, steps = np.arange(problems) < problems // 2, epochs + len(forms)
        worded = {form: [generated_problem("calibration", seed, n, form) for n in range(problems)] for form in FORMS}
        detectors = {}
        with scratch_adapter(self.model, seed, rank) as adapted:
            losses = inject(adapted, self.tokenizer, worded["original"][: problems // 2], seed, rate)
            for epoch, _ in enumerate(islice(losses, epochs), 1):
                self.on_step(epoch, steps)
            # The adapter's products would otherwise run in float32, at a fraction of the speed.
            for weight in adapted.parameters():
                if weight.requires_grad:
                    weight.data = weight.data.to(self.model.dtype)
            for step, form in enumerate(forms, epochs + 1):
                readings = self._read(worded[form])
                detectors[form] = {name: Detector.trained(name, readings, seen) for name in self.methods}
                self.on_step(step, steps)
        return detectors

    def by_labels(self, seen: Sequence[Problem], unseen: Sequence[Problem]) -> Detectors:
        """One fit serves every form. Where the text gives the labels away, a detector must do better than the text."""
        readings, text = self._read([*seen, *unseen]), by_text_alone(seen, unseen)
        labels, text_auc = np.arange(len(readings)) < len(seen), text.auc if text.gives_labels_away else 0
        detectors = {name: Detector.trained(name, readings, labels, text_auc) for name in self.methods}
        return dict.fromkeys(FORMS, detectors)

    def _read(self, problems: Sequence[Problem]) -> list[Reading]:
        readings = dict(read(self.model, self.tokenizer, problems, {METHODS[name].source for name in self.methods}))
        return [readings[index] for index in range(len(problems))]
