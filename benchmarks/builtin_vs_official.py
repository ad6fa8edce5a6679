"""Score the built-in prompts and official RULER's on one model, task by task.

    python benchmarks/builtin_vs_official.py DATA_FOLDER

Both sides get the model's chat template. Scores are kept in --out, so a run can be split or resumed; delete a task's
file to measure it again.
"""

import argparse
import json
from functools import cache, partial
from pathlib import Path

import numpy as np
from tabulate import tabulate

from releasegate.detectors.metrics import is_settled, score_answer
from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.fixtures.engines.base import Request
from releasegate.fixtures.engines.local import load_engine
from releasegate.generators.official import FILE_NAME, ReplaySamples
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.ruler import RULER_TASKS, RulerSamples
from releasegate.generators.sources import open_corpus
from releasegate.generators.wording import load_wording

LENGTH, SEED = 4096, 42

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds ruler/4096, ruler/wording.json and hotpotqa")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--samples", type=int, default=30)
parser.add_argument("--tasks", nargs="+", default=list(RULER_TASKS))
parser.add_argument("--sides", nargs="+", default=["official", "builtin"])
parser.add_argument("--out", type=Path, default=Path("build/builtin-vs-official"))
options = parser.parse_args()
checkpoint = Checkpoint(options.model, {})
prompt_format = PromptFormat(checkpoint.tokenizer)
open_engine = cache(lambda: load_engine(checkpoint, prompt_format))


def plan(side, task):
    case = task, RULER_TASKS[task], LENGTH
    if side == "builtin":
        return RulerSamples(*case, options.samples, SEED, open_corpus("builtin"), load_wording(), prompt_format)
    wording = load_wording(options.data / "ruler" / "wording.json")
    if (path := options.data / "ruler" / str(LENGTH) / task / FILE_NAME).exists():
        return ReplaySamples(*case, path, options.samples, SEED, wording, prompt_format, None)
    # No official file: the official wording and published data, through this project's generator.
    return RulerSamples(*case, options.samples, SEED, open_corpus(str(options.data)), wording, prompt_format)


def scores(side, task):
    path = options.out / options.model.replace("/", "--") / f"{side}-{task}-{options.samples}.json"
    if not path.exists():
        engine, samples, rows = open_engine(), list(plan(side, task)), []
        for index, sample in enumerate(samples):
            settled = partial(is_settled, sample.metric, sample.references)
            engine.submit(Request(str(index), sample.prompt, sample.budget, settled))
        while len(rows) < len(samples):
            for request, answer in engine.poll():
                sample = samples[int(request.id)]
                score = score_answer(sample.metric, sample.references, answer.text)
                rows.append({"score": score, "expected": sample.references, "answer": answer.text})
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(rows, indent=1))
    return np.array([row["score"] for row in json.loads(path.read_text())])


def draws(values):
    """The Bayesian bootstrap, with half an answer at 0 and at 1 so that a perfect score has an interval too."""
    weights = np.random.default_rng(len(values) + int(1000 * values.sum())).dirichlet(
        [0.5, 0.5, *[1] * len(values)], 20_000
    )
    return weights @ np.array([0, 1, *values])


def shown(mean, drawn):
    low, high = np.percentile(drawn, [2.5, 97.5])
    return f"{100 * mean:.0f} [{100 * min(low, mean):.0f}, {100 * max(high, mean):.0f}]"


table = []
for task in options.tasks:
    sides = [(values.mean(), draws(values)) for values in (scores(side, task) for side in options.sides)]
    if len(sides) == 2:
        sides.append((sides[1][0] - sides[0][0], sides[1][1] - np.random.default_rng(0).permutation(sides[0][1])))
    table.append([task, *(shown(*side) for side in sides)])
print(tabulate(table, ["task", *options.sides, "difference"], tablefmt="github"))
