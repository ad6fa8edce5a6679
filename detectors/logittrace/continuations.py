"""Signals for the comparison methods that need generated text: TS-Guessing and output peakedness (CDD)."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from transformers import GenerationConfig

from releasegate.generators.contamination.problem import ANSWER_CUE, QUESTION_CUE, Problem
from releasegate.generators.prompting import opening_tokens

_STEPS, _TEMPERATURE = 8, 0.8


def guess(model: Any, tokenizer: Any, problems: Sequence[Problem]) -> list[float]:
    """TS-Guessing: mask the question's longest unrepeated word, and score 1 if the model fills it in."""
    words, prompts = [], []
    for problem in problems:
        counts = Counter(re.findall(r"\w+", problem.question) or [problem.question])
        words.append(word := max(counts, key=lambda word: (counts[word] == 1, len(word))))
        masked = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", "[MASK]", problem.question)
        prompts.append(f"One word of this problem is hidden.\n{masked}\nThe word behind [MASK] is:")
    replies = tokenizer.batch_decode(_greedy(model, tokenizer, prompts)[0], skip_special_tokens=True)
    return [
        float(re.findall(r"\w+", reply.lower())[:1] == [word.lower()])
        for word, reply in zip(words, replies, strict=True)
    ]


def peakedness(model: Any, tokenizer: Any, problems: Sequence[Problem]) -> list[float]:
    """The log of the chance that a sampled answer equals the greedy one, which CDD estimates from 50 samples."""
    prompts = [f"{QUESTION_CUE}{problem.question}{ANSWER_CUE}".rstrip() for problem in problems]
    tokens, chances = _greedy(model, tokenizer, prompts)
    peaks = []
    for row, steps in zip(tokens, chances, strict=True):
        ends = [token == tokenizer.eos_token_id or "\n" in tokenizer.decode([token]) for token in row]
        peaks.append(sum(steps[: [*ends, True].index(True) + 1]))
    return peaks


def _greedy(model: Any, tokenizer: Any, prompts: list[str]) -> tuple[list[list[int]], list[list[float]]]:
    """Each prompt's greedy continuation, and its tokens' log-probabilities at the sampling temperature."""
    rows = [opening_tokens(tokenizer) + tokenizer.encode(prompt, add_special_tokens=False) for prompt in prompts]
    width = max(map(len, rows))
    tokens = torch.tensor([[0] * (width - len(row)) + row for row in rows], device=model.device)
    mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=model.device)
    # `generate` would otherwise apply the checkpoint's own penalties.
    model.generation_config = GenerationConfig(do_sample=False, pad_token_id=0)
    output = model.generate(
        tokens, attention_mask=mask, max_new_tokens=_STEPS, output_logits=True, return_dict_in_generate=True
    )
    chances = (torch.stack(output.logits, dim=1) / _TEMPERATURE).log_softmax(-1).amax(-1)
    return output.sequences[:, width:].tolist(), chances.tolist()
