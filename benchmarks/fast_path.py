"""The gate's `transformers` engine against plain `model.generate`: scores, and time in one run.

python benchmarks/fast_path.py --dtype=float32
"""

import argparse
import time

from common import SMALL_MODEL, ruler_samples, run_gate
from transformers import AutoModelForCausalLM

from releasegate.detectors.metrics import score_answer
from releasegate.generators.ruler import RULER_TASKS
from support.models import greedy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default=SMALL_MODEL)
parser.add_argument("--dtype", default="float32")
parser.add_argument("--length", type=int, default=4096)
parser.add_argument("--samples", type=int, default=2)
parser.add_argument("--seed", type=int, default=7)
options = parser.parse_args()

_, answered, gate_seconds = run_gate(
    RULER_TASKS,
    "--gate-engine=transformers",
    f"--gate-model={options.model}",
    f"--gate-engine-arg=dtype={options.dtype}",
    f"--gate-lengths={options.length}",
    f"--gate-samples={options.samples}",
    f"--gate-seed={options.seed}",
)

model = AutoModelForCausalLM.from_pretrained(options.model, dtype=options.dtype)
same_score = same_text = plain_seconds = 0
for fast in answered:
    plan = ruler_samples(fast.task, options.length, options.samples, options.seed, options.model)
    sample = plan[fast.index]
    assert sample.prompt.digest == fast.prompt
    started = time.monotonic()
    text = plan.format.decode(greedy(model, sample.prompt.tokens, sample.budget))
    plain_seconds += time.monotonic() - started
    same_score += score_answer(sample.metric, sample.references, text) == fast.score
    same_text += text.startswith(fast.answer) if fast.finish == "settled" else text == fast.answer

print(f"of {len(answered)} samples, {same_score} have the same score and {same_text} the same text up to the stop")
ratio = plain_seconds / gate_seconds
print(f"whole gate process {gate_seconds:.0f} s, generate alone {plain_seconds:.0f} s: {ratio:.2f}x")
