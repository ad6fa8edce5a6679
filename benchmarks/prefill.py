"""Prefill against the device's matmul rate and against plain `generate`.

python benchmarks/prefill.py 4096 8192
python benchmarks/prefill.py --model=llama-8b-shape 4096 32768 131072    # random weights, for a GPU
"""

import argparse
import time

import numpy as np
import torch
from common import SMALL_MODEL
from random_8b import random_8b
from transformers import AutoModelForCausalLM

from releasegate.fixtures.engines.base import Request
from releasegate.fixtures.engines.decoding import StopRule
from releasegate.fixtures.engines.local.plain import PlainEngine
from releasegate.generators.sample import Prompt
from support.decoding import fast

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        torch.get_device_module(DEVICE).synchronize()
        times.append(time.perf_counter() - started)
    return min(times)


def matmul_rate():
    """The best of several sizes, in operations a second."""
    squares = [torch.randn(size, size, device=DEVICE).bfloat16() for size in (1024, 2048, 4096)]
    return max(2 * len(square) ** 3 / seconds(lambda square=square: square @ square, 5) for square in squares)


def operations(model, length):
    """Of the layers' products, with causal attention counted as half the square."""
    weights = sum(weight.numel() for weight in model.model.layers.parameters() if weight.dim() == 2)
    config = model.config
    return (
        2 * weights * length + 2 * length**2 * config.num_attention_heads * config.head_dim * config.num_hidden_layers
    )


def prefill(engine, length):
    """New tokens each time, so that no prefix is reused."""
    tokens = np.random.default_rng().integers(100, 30_000, length, dtype=np.int32)
    engine.submit(Request("", Prompt("", "", "", tokens), 1, lambda _: False))
    while not list(engine.poll()):
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lengths", nargs="+", type=int)
    parser.add_argument("--model", default=SMALL_MODEL)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with torch.device(DEVICE):
        if options.model == "llama-8b-shape":
            model = random_8b(vocab_size=128_256)
        else:
            model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.bfloat16)
    rate, stop = matmul_rate(), StopRule((), str)
    print(f"{options.model} on {DEVICE}; bfloat16 matmul: {rate / 1e9:.0f} GFLOP/s")
    for length in options.lengths:
        for name, build in (("generate", PlainEngine), ("fast path", lambda *given: fast(*given, 0))):
            model.set_attn_implementation("sdpa")
            if DEVICE == "cuda":
                torch.cuda.reset_peak_memory_stats()
            engine = build(model, stop)
            took = seconds(lambda engine=engine, length=length: prefill(engine, length), options.repeats)
            engine.close()
            memory = f", peak {torch.cuda.max_memory_allocated() / 2**30:.1f} GB" if DEVICE == "cuda" else ""
            share = operations(model, length) / took / rate
            print(f"{length} tokens, {name}: {took:.2f} s, {share:.0%} of the matmul rate{memory}", flush=True)


if __name__ == "__main__":
    main()
