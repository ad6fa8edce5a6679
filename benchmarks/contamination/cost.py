"""The time to read problems, against a bare forward pass over the same batches.

python benchmarks/contamination/cost.py DATA
"""

import sys
import time
from pathlib import Path

import torch
from leaks import LARGER, SMALL
from transformers import AutoModelForCausalLM, AutoTokenizer

from releasegate.detectors.logittrace.encoding import encode
from releasegate.detectors.logittrace.injection import padded
from releasegate.detectors.logittrace.reader import batches, read
from releasegate.generators.contamination.gsm8k import Gsm8k


def main(name: str, count: int) -> None:
    model, tokenizer = AutoModelForCausalLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    problems = Gsm8k(Path(sys.argv[1])).test.rows[-count:]
    encoded = encode(tokenizer, problems)
    inputs = [padded([encoded[index] for index in batch]) for batch in batches(encoded, model.device)]

    @torch.inference_mode()
    def bare(module):
        for tokens in inputs:
            module(input_ids=tokens, use_cache=False)

    jobs = {
        "layers alone": lambda: bare(model.get_decoder()),
        "trajectories": lambda: list(read(model, tokenizer, problems, ["lens"])),
        "whole model": lambda: bare(model),
        "trajectories and likelihoods": lambda: list(read(model, tokenizer, problems, ["likelihood"])),
    }
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(3):
        for job, run in jobs.items():
            started = time.perf_counter()
            run()
            best[job] = min(best[job], time.perf_counter() - started)
    for job, plain in (("trajectories", "layers alone"), ("trajectories and likelihoods", "whole model")):
        print(f"{name}, {count} problems: {job} {best[job]:.1f} s, {best[job] / best[plain]:.2f}x the {plain}")


if __name__ == "__main__":
    main(SMALL, 100)
    main(LARGER, 40)
