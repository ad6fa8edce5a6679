"""Planting a leak: tuning a LoRA adapter on problems, so that it is known which ones a model has seen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from releasegate.detectors.logittrace.encoding import Encoded, encode
from releasegate.generators.atoms import seeded
from releasegate.generators.contamination.problem import Problem
from releasegate.generators.inputs import InputError

RANK, RATE, ANSWER_WEIGHT = 32, 1e-3, 5
_BATCH = 4


@contextmanager
def scratch_adapter(model: Any, seed: int, rank: int = RANK) -> Iterator[Any]:
    """Yield `model` with a new LoRA adapter on its linear layers, and remove the adapter on exit."""
    from peft import LoraConfig, get_peft_model

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        transposed = any(type(module).__name__ == "Conv1D" for module in model.modules())
        config = LoraConfig(
            r=rank,
            lora_alpha=rank,
            target_modules="all-linear",
            exclude_modules=_unadaptable(model) or None,
            fan_in_fan_out=transposed,
        )
        try:
            adapted = get_peft_model(model, config)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise InputError(
                f"Calibration trains an adapter, which this model cannot take: {error} Calibrate on known problems "
                'with `releasegate calibrate --seen --unseen`, or leave the suite out with -m "not logittrace".'
            ) from None
    try:
        yield adapted
    finally:
        adapted.unload()


def _unadaptable(model: Any) -> list[str]:
    """The linear layers that LoRA must not wrap.

    A state-space kernel reads the weights of `out_proj` directly, and an MoE router does more than a matmul.
    """
    modules = dict(model.named_modules())
    projections = (f"{name}.out_proj" for name, module in modules.items() if hasattr(module, "conv1d"))
    routers = (name for name in modules if name.endswith(".router"))
    return [name for name in (*projections, *routers) if isinstance(modules.get(name), torch.nn.Linear)]


def inject(adapted: Any, tokenizer: Any, problems: Sequence[Problem], seed: int, rate: float = RATE) -> Iterator[float]:
    """Each `next` on the iterator trains one more epoch and returns its mean loss."""
    encoded, rng = encode(tokenizer, problems), seeded("injection", seed)
    weights = [weight for weight in adapted.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=rate, weight_decay=0, fused=True)
    while True:
        # Batch texts of similar length together, which avoids most padding.
        order = sorted(encoded, key=lambda text: len(text.tokens) * rng.uniform(0.85, 1.15))
        batches, losses = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)], []
        for batch in rng.sample(batches, len(batches)):
            loss = _loss(adapted, batch)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        yield sum(losses) / len(losses)


def padded(batch: Sequence[Encoded]) -> torch.Tensor:
    """Pad on the right, so that causal attention needs no padding mask."""
    return pad_sequence([torch.tensor(text.tokens) for text in batch], batch_first=True)


def _loss(model: Any, batch: Sequence[Encoded]) -> torch.Tensor:
    tokens = padded(batch).to(model.device)
    weights = torch.zeros(tokens.shape)
    for row, text in zip(weights, batch, strict=True):
        row[: len(text.tokens)] = 1
        row[text.answer.start : len(text.tokens)] = ANSWER_WEIGHT
    # Without autocast, the adapter's matmuls would run much slower in float32.
    with torch.autocast(model.device.type, torch.bfloat16, enabled=model.dtype == torch.bfloat16):
        logits = model(input_ids=tokens[:, :-1], use_cache=False).logits
    losses = cross_entropy(logits.flatten(0, 1).float(), tokens[:, 1:].flatten().to(logits.device), reduction="none")
    weights = weights[:, 1:].flatten().to(logits.device)
    return (losses * weights).sum() / weights.sum()
