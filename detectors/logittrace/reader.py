"""Computing each problem's `Reading` from batched forward passes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from releasegate.detectors.logittrace import continuations
from releasegate.detectors.logittrace.encoding import Encoded, encode
from releasegate.detectors.logittrace.injection import padded
from releasegate.detectors.logittrace.lens import Lens
from releasegate.detectors.logittrace.reading import Reading, Source
from releasegate.generators.contamination.problem import Problem
from releasegate.generators.inputs import InputError

_GENERATED = {"guess": continuations.guess, "peakedness": continuations.peakedness}
_MIN_K_SHARE = 0.2
# Token z-scores are clipped: a confidently wrong prediction gives one in the hundreds, which would dominate the mean.
_STANDARD_LIMIT = 3


def read(
    model: Any, tokenizer: Any, problems: Sequence[Problem], sources: Collection[Source]
) -> Iterator[tuple[int, Reading]]:
    """Each problem's index and reading, the shortest first."""
    lens, encoded = Lens(model, tokenizer), encode(tokenizer, problems)
    for indices in batches(encoded, model.device):
        batch, asked = [encoded[index] for index in indices], [problems[index] for index in indices]
        with torch.inference_mode():
            trajectories, signals = _forward(model, lens, batch, "likelihood" in sources)
            for source in _GENERATED.keys() & sources:
                for own, value in zip(signals, _GENERATED[source](model, tokenizer, asked), strict=True):
                    own[source] = value
        for index, trajectory, own in zip(indices, trajectories, signals, strict=True):
            if not np.isfinite([*trajectory.flatten().tolist(), *own.values()]).all():
                raise InputError("The model's logits are NaN or infinite. Check the weights, or use dtype=bfloat16.")
            yield index, Reading(trajectory.numpy(), own, len(encoded[index].tokens))


def batches(encoded: Sequence[Encoded], device: torch.device) -> Iterator[list[int]]:
    budget, batch = 1024 if device.type == "cpu" else 4096, list[int]()
    for index in sorted(range(len(encoded)), key=lambda index: len(encoded[index].tokens)):
        if batch and (len(batch) + 1) * len(encoded[index].tokens) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _forward(
    model: Any, lens: Lens, batch: list[Encoded], with_likelihood: bool
) -> tuple[list[Tensor], list[dict[str, float]]]:
    tokens = padded(batch).to(model.device)
    with lens.watching(batch) as states:
        output = (model if with_likelihood else lens.decoder)(input_ids=tokens, use_cache=False)
    logits = output.logits if with_likelihood else None
    signals = [{} if logits is None else _likelihoods(text, logits[row]) for row, text in enumerate(batch)]
    return lens.trajectories(batch, states, logits), signals


def _likelihoods(text: Encoded, logits: Tensor) -> dict[str, float]:
    def predictions(start: int, stop: int) -> tuple[Tensor, Tensor]:
        all_tokens = logits[start - 1 : stop - 1].log_softmax(-1, dtype=torch.float32)
        return all_tokens, all_tokens[range(stop - start), text.tokens[start:stop]]

    all_tokens, question = predictions(text.question.start, text.question.stop)
    weighted = all_tokens.exp().mul_(all_tokens)
    mean = weighted.sum(-1)
    standard = (question - mean) / (weighted.mul_(all_tokens).sum(-1) - mean**2).clamp_min(1e-6).sqrt()
    half = len(question) // 2
    signals = {
        "question": question.mean(),
        "standard": standard.clamp(-_STANDARD_LIMIT, _STANDARD_LIMIT).mean(),
        "min_k": standard.sort().values[: max(1, int(_MIN_K_SHARE * len(standard)))].mean(),
        # Greedy decoding gives the second half exactly if each of its tokens is the likeliest one.
        "completion": (question[half:] >= all_tokens[half:].amax(-1)).all(),
        # Include the line break after the answer, so that a model that predicts 180 gets no credit for 18.
        "answer": predictions(text.answer.start, len(text.tokens))[1].mean(),
    }
    return {name: float(value) for name, value in signals.items()}
