"""The logit lens: each layer's prediction of the answer, using only the output matrix's rows for number tokens."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor

from releasegate.detectors.logittrace.encoding import Encoded
from releasegate.generators.inputs import InputError

_FINAL_NORMS = ("norm", "ln_f", "final_layernorm", "final_layer_norm", "norm_f")
# Byte-level and SentencePiece vocabularies each have their own sign for a leading space.
_NUMBER_TOKEN = re.compile("[ \N{LATIN CAPITAL LETTER G WITH DOT ABOVE}\N{LOWER ONE EIGHTH BLOCK}]?([0-9])[0-9]*")


class Lens:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._config, self._head = model.config.get_text_config(), model.get_output_embeddings()
        self.decoder = _holder_of(model.get_input_embeddings(), model)
        parts = dict(self.decoder.named_children())
        stacks = [part for part in parts.values() if isinstance(part, torch.nn.ModuleList)]
        self._blocks = next((stack for stack in stacks if len(stack) == self._config.num_hidden_layers), None)
        # The final norm is guessed by name. `trajectories` catches a wrong guess by comparing with the model's logits.
        norms = [*(name for name in _FINAL_NORMS if name in parts), *(name for name in parts if "norm" in name)]
        self._norm = parts[norms[0]] if norms else None
        if self._blocks is None or self._norm is None:
            raise self._unsupported("its layers or its final norm were not found")
        matches = ((token, _NUMBER_TOKEN.fullmatch(text)) for text, token in tokenizer.get_vocab().items())
        first_digits = dict(sorted((token, int(match[1])) for token, match in matches if match))
        if len(set(first_digits.values())) < 10:
            raise self._unsupported("its tokenizer lacks a token for some digit")
        device = self._head.weight.device
        self._numbers = torch.tensor(list(first_digits), device=device)
        self._by_digit = torch.eye(10, device=device)[list(first_digits.values())]

    @contextmanager
    def watching(self, batch: Sequence[Encoded]) -> Iterator[list[Tensor]]:
        """Collects each layer's output, at the positions that predict an answer's digits and nowhere else."""
        rows, positions = _probed(batch)
        states: list[Tensor] = []

        def keep(_block: object, _inputs: object, output: Any) -> None:
            states.append((output[0] if isinstance(output, tuple) else output)[rows, positions])

        with ExitStack() as hooks:
            for block in self._blocks or ():
                hooks.enter_context(block.register_forward_hook(keep))
            yield states

    def trajectories(self, batch: Sequence[Encoded], states: list[Tensor], logits: Tensor | None) -> list[Tensor]:
        """A (layers, 11) tensor for each text.

        Columns 0-9 are the probabilities of the answer's first digit, and column 10 is the mean log-probability of the
        gold number tokens. If the model's own `logits` are given, the last layer's lens is checked against them.
        """
        assert self._norm is not None
        device = self._numbers.device
        # Every block, including the last, outputs the residual stream before the final norm, so apply that norm here.
        normed = self._norm(torch.stack([state.to(states[-1].device) for state in states])).to(device).float()
        gold_tokens = torch.tensor([text.tokens[place] for text in batch for place in text.digits], device=device)
        numbers = self._logits(normed, self._numbers)
        if logits is not None:
            real = logits[_probed(batch)].to(device)[:, self._numbers].float()
            if (real - numbers[-1]).abs().max() > 0.1 + 0.02 * real.abs().max():
                raise self._unsupported("the lens on its last layer does not give its logits")
        gold = (self._logits(normed, gold_tokens).diagonal(dim1=1, dim2=2) - numbers.logsumexp(-1)).clamp_max(0)
        digits, counts = numbers.softmax(-1) @ self._by_digit, [len(text.digits) for text in batch]
        return [
            torch.cat([own_digits[:, 0], own_gold.mean(1, keepdim=True)], dim=1)
            for own_digits, own_gold in zip(digits.cpu().split(counts, 1), gold.cpu().split(counts, 1), strict=True)
        ]

    def _logits(self, normed: Tensor, tokens: Tensor) -> Tensor:
        logits: Tensor = normed @ self._head.weight[tokens].float().T
        if self._head.bias is not None:
            logits += self._head.bias[tokens]
        logits *= (getattr(self._config, "logit_scale", 1) or 1) / (getattr(self._config, "logits_scaling", 1) or 1)
        cap = getattr(self._config, "final_logit_softcapping", None)
        return cap * torch.tanh(logits / cap) if cap else logits

    def _unsupported(self, reason: str) -> InputError:
        return InputError(
            f"The logit lens cannot read this {self._config.model_type} model: {reason}. "
            'If it is quantized, gate the original. Else leave the suite out with -m "not logittrace".'
        )


def _holder_of(embeddings: Any, model: Any) -> Any:
    """The language model without its head. `get_decoder` gives the whole model for some families."""
    return next(module for module in model.modules() if embeddings in module.children())


def _probed(batch: Sequence[Encoded]) -> tuple[list[int], list[int]]:
    rows = [row for row, text in enumerate(batch) for _ in text.digits]
    return rows, [place - 1 for text in batch for place in text.digits]
