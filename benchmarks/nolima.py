"""NoLiMa on real models: scores by hops and length, and what sharing prefixes saves.

python benchmarks/nolima.py scores --data=builtin
python benchmarks/nolima.py reuse
"""

import argparse
from collections import defaultdict

from common import SMALL_MODEL, run_gate
from tabulate import tabulate

from releasegate.generators.ruler import RULER_TASKS


def run(*options, variant="standard"):
    tables = f"[nolima]\nvariant = '{variant}'"
    return run_gate(RULER_TASKS, "--gate-engine=transformers", *options, suite="nolima", tables=tables)


def scores(options):
    """One needle at each of the 26 depths. The base's plan gives the lengths under 1k."""
    right = defaultdict(lambda: defaultdict(list))
    chosen = "--gate-model=HuggingFaceTB/SmolLM2-360M-Instruct", f"--gate-data={options.data}"
    for variant, questions in (("direct", 1), ("standard", 2)):
        _, short, _ = run(*chosen, "-k", "test_base", f"--gate-samples={26 * questions}", variant=variant)
        plan = "-k", "test_length", f"--gate-samples={questions}", f"--gate-lengths={options.lengths}"
        long = [sample for sample in run(*chosen, *plan, variant=variant)[1] if sample.task != "nolima_base"]
        for sample in short + long:
            right[sample.traits["hops"]][sample.length].append(sample.score)
    lengths = sorted(right["direct"])
    rows = [[hops, *(f"{sum(row[n]):.0f} of {len(row[n])}" for n in lengths)] for hops, row in sorted(right.items())]
    print(tabulate(rows, [options.data, *lengths], tablefmt="github"))


def reuse(_):
    plan = f"--gate-model={SMALL_MODEL}", "--gate-lengths=1k", "--gate-samples=2", "--gate-engine-arg=dtype=float32"
    (record, shared, fast), (_, alone, slow) = run(*plan), run(*plan, "--gate-engine-arg=cache_gb=0")
    saving = record.tokens.prompt / record.tokens.prefilled
    print(f"prompts hold {saving:.2f}x the tokens prefilled; {slow / fast:.1f}x faster")
    pairs = list(zip(shared, alone, strict=True))
    same_score, same_text = sum(a.score == b.score for a, b in pairs), sum(a.answer == b.answer for a, b in pairs)
    print(f"of {len(pairs)} samples, {same_score} have the same score and {same_text} the same answer without reuse")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("measurement", choices=["scores", "reuse"])
parser.add_argument("--data", default="builtin")
parser.add_argument("--lengths", default="2k,4k")
arguments = parser.parse_args()
{"scores": scores, "reuse": reuse}[arguments.measurement](arguments)
