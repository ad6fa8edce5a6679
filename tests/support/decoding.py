"""Running the fast path and stock `generate` on the same prompts."""

from dataclasses import replace

import numpy as np
import torch

from releasegate.fixtures.engines.base import Request
from releasegate.fixtures.engines.decoding import StopRule
from releasegate.fixtures.engines.local.chunked import ChunkedEngine
from releasegate.fixtures.engines.local.selfcheck import checked_passes
from releasegate.generators.sample import Prompt
from support.models import greedy

SPELLED_OUT = StopRule({2}, lambda tokens: " ".join(map(str, tokens)))


def request(name, tokens, budget=24):
    return Request(str(name), Prompt("", "", "", np.array(tokens, np.int32)), budget, lambda _: False)


def requests():
    """Prompts that span chunks, share prefixes, and repeat enough for drafts to be made and refused."""
    rng = np.random.default_rng(0)
    base = rng.integers(3, 300, 900)
    prompts = [base, [*base[:400], *rng.integers(3, 300, 200)], base[:769], base, rng.integers(3, 9, 80)]
    return [request(*prompt) for prompt in enumerate(prompts)]


def questions(name="context", count=6, length=300):
    """On one context, each longer than the last and with a larger budget."""
    rng = np.random.default_rng(list(name.encode()))
    context = rng.integers(3, 40, length)
    asked = [request(f"{name}{n}", [*context, *rng.integers(3, 40, 3 + n)], 4 + n) for n in range(count)]
    return [replace(one, prompt=replace(one.prompt, shared=length, context=name)) for one in asked]


def limit_memory(model, tokens):
    def refuse(_, inputs):
        if inputs[0].numel() > tokens:
            raise torch.OutOfMemoryError("CUDA out of memory")

    return model.get_input_embeddings().register_forward_pre_hook(refuse)


def fast(model, stop=SPELLED_OUT, cache_bytes=2**30, own_attention=False):
    return ChunkedEngine(checked_passes(model, list(range(3, 60)), own_attention), stop, cache_bytes)


def run(engine, asked):
    answers = {}
    for request in asked:
        engine.submit(request)
    while len(answers) < len(asked):
        answers |= {request.id: answer.text for request, answer in engine.poll()}
    return [answers[request.id] for request in asked]


def stock(model, asked=None):
    replies = (greedy(model, request.prompt.tokens, request.budget) for request in asked or requests())
    return [SPELLED_OUT.decode(tokens[: [*tokens, 2].index(2)]) for tokens in replies]
