"""What the sweep and four RULER tasks each catch of real damage at 1k and 2k, and the tokens that they take.

python benchmarks/sweep_damage.py [--model=NAME] [--suites sweep ruler] [--lengths 1k 2k] [--contexts=N] [-x]
"""

import argparse
from pathlib import Path

from common import ROOT, SMALL_MODEL, run_gate

TASKS = ["niah_single_2", "niah_single_3", "niah_multikey_1", "niah_multivalue"]
HARMLESS = ["8-bit weights", "other dtype"]
HARMFUL = ["5-bit weights", "4-bit weights", "4-bit cache", "RoPE base 10,000", "half attention", "no chat template"]
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--model", default=SMALL_MODEL)
parser.add_argument("--suites", nargs="+", default=["sweep", "ruler"])
parser.add_argument("--damage", nargs="+", default=HARMLESS + HARMFUL)
parser.add_argument("--lengths", nargs="+", default=["1k", "2k"])
parser.add_argument("--seed", default="2027")
parser.add_argument("--contexts", type=int, help="of the sweep at each length, in place of its default")
parser.add_argument("-x", action="store_true", help="stop each run at its first failure")
options = parser.parse_args()


def kept(suite):
    """The baseline and each run's reports stay here, so that the rows can be run a few at a time."""
    plan = Path(options.model).name, options.seed, suite, *options.lengths, str(options.contexts or "default")
    return ROOT / "build" / "damage" / "-".join(plan)


def gate(suite, damage, option):
    has_template = str(damage != "no chat template").lower()
    settings = f"samples = 50\nlengths = {options.lengths}\nchat_template = {has_template}"
    engine = "-p", "benchmarks.damaged", "--gate-engine=damaged", f"--gate-engine-arg=damage={damage}"
    plan = f"--gate-model={options.model}", f"--gate-seed={options.seed}", option, *["-x"] * options.x
    tables = f"{settings}\n[regression]\nabsolute_thresholds = false"
    tables += f"\n[sweep]\ncontexts = {options.contexts}" * bool(options.contexts)
    out = kept(suite) / damage.replace(" ", "-").replace(",", "")
    run, samples, seconds = run_gate(TASKS, *engine, *plan, suite=suite, tables=tables, exhaustive=False, out=out)
    score = 100 * sum(sample.score for sample in samples) / len(samples)
    failed = [case.label for case in run.cases if case.outcome == "failed"]
    print(f"{suite}, {damage}: score {score:.1f} on {len(samples)} samples; {run.tokens.prefilled:,} tokens; ", end="")
    print(f"{seconds:.0f} s; {len(failed)} of {len(run.cases)} cases failed: {', '.join(failed)}")
    print(*(f"  {finding.text}" for finding in run.findings), sep="\n", flush=True)


for suite in options.suites:
    baseline = kept(suite) / "baseline.json"
    if not baseline.exists():
        baseline.parent.mkdir(parents=True, exist_ok=True)
        gate(suite, "none", f"--gate-save-baseline={baseline}")
    for damage in options.damage:
        gate(suite, damage, f"--gate-baseline={baseline}")
