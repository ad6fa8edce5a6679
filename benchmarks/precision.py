"""How far bfloat16 lies from float32, on the stock path and on the fast path.

python benchmarks/precision.py [MODEL]

One prompt of each task at 4k. The figures cover the next-token distributions at each prompt's last 512 positions.
"""

import sys

import torch
from common import SMALL_MODEL, ruler_samples
from tabulate import tabulate
from transformers import AutoModelForCausalLM

from releasegate.fixtures.engines.local.passes import Segment
from releasegate.fixtures.engines.local.selfcheck import checked_passes
from releasegate.generators.ruler import RULER_TASKS

NAME, KEPT = next(iter(sys.argv[1:]), SMALL_MODEL), 512
exact, stock, fast = (
    AutoModelForCausalLM.from_pretrained(NAME, dtype=dtype) for dtype in ("float32", "bfloat16", "bfloat16")
)
passes = checked_passes(fast, list(range(100, 200)))


@torch.inference_mode()
def log_probabilities(model, tokens):
    if model is fast:
        logits = passes.logits([Segment(passes.new_cache(len(tokens), len(tokens)), 0, tokens, KEPT)])
    else:
        logits = model(torch.tensor([tokens]), logits_to_keep=KEPT, use_cache=False).logits[0]
    return logits.double().log_softmax(dim=-1)


rows = []
for task in RULER_TASKS:
    tokens = ruler_samples(task, 4096, model=NAME)[0].prompt.tokens.tolist()
    truth, *paths = (log_probabilities(model, tokens) for model in (exact, stock, fast))
    divergences = [1000 * float((truth.exp() * (truth - path)).sum(dim=-1).mean()) for path in paths]
    flips = [100 * float((truth.argmax(dim=-1) != path.argmax(dim=-1)).double().mean()) for path in paths]
    rows.append([*divergences, *flips])
rows.append(torch.tensor(rows).mean(dim=0).tolist())
headers = "KL in millinats: stock", "fast", "% other top token: stock", "fast"
print(tabulate(rows, headers, showindex=[*RULER_TASKS, "mean"], floatfmt=".3f"))
