"""Do `transformers`, `vllm` and `openai` on a vLLM server score alike, and how much does vLLM reuse?

make test-engines && .venv-vllm/bin/python benchmarks/engines.py agreement prefix-cache
"""

import argparse
import os
import tempfile
from itertools import combinations
from pathlib import Path

from common import SMALL_MODEL, run_gate

from releasegate.fixtures.checkpoint import Checkpoint
from support.real_servers import ENVIRONMENT, vllm_server

# Every task that fits in 1k, but for two that this model nearly always or never gets right.
TASKS = ["niah_single_2", "niah_single_3", "niah_multikey_1", "niah_multikey_2", "niah_multivalue", "niah_multiquery"]
TASKS += ["vt", "fwe", "qa_1", "qa_2"]
VLLM = "--gate-engine=vllm", "--gate-engine-arg=enforce_eager=true"


def agreement(model):
    plan = f"--gate-model={model}", "--gate-lengths=1k", "--gate-samples=20"
    float32 = "--gate-engine-arg=dtype=float32"
    runs = {
        "transformers": run_gate(TASKS, *plan, float32, "--gate-engine=transformers"),
        "vllm": run_gate(TASKS, *plan, float32, *VLLM),
    }
    with tempfile.TemporaryDirectory() as folder, vllm_server(model, Path(folder, "log"), "--dtype=float32") as url:
        runs["openai"] = run_gate(TASKS, *plan, f"--gate-url={url}", "--gate-model=served", f"--gate-tokenizer={model}")
    for name, (_, samples, _) in runs.items():
        print(f"{name}: mean score {100 * sum(sample.score for sample in samples) / len(samples):.1f}")
    for first, second in combinations(runs, 2):
        same = [a.score == b.score for a, b in zip(runs[first][1], runs[second][1], strict=True)]
        print(f"{first} and {second} agree on {sum(same)} of {len(same)} scores")


def prefix_cache(model):
    run, _, _ = run_gate(["niah_single_2"], f"--gate-model={model}", "--gate-lengths=4k", "--gate-samples=40", *VLLM)
    cached = 1 - run.tokens.prefilled / run.tokens.prompt
    print(f"vLLM read {cached:.1%} of {run.tokens.prompt} prompt tokens from its cache")


MEASUREMENTS = {"agreement": agreement, "prefix-cache": prefix_cache}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("measurements", nargs="+", choices=MEASUREMENTS)
os.environ |= ENVIRONMENT
for measurement in parser.parse_args().measurements:
    MEASUREMENTS[measurement](Checkpoint(SMALL_MODEL, {}).complete_folder)
