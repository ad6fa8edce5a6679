"""False alarms and catch rates of the regression verdict, simulated through the gate's own code.

python benchmarks/regressions.py [--runs=2000] [--unpaired]
"""

import argparse

import common  # noqa: F401
import numpy as np
from tabulate import tabulate

from support.retraining import TASKS, criterion, is_caught, is_red, releases

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=2000)
parser.add_argument("--seed", type=int, default=2027)
parser.add_argument("--differing", type=float, nargs="+", default=[0.02, 0.1, 0.2, 0.3, 0.5])
parser.add_argument("--unpaired", action="store_true")
options = parser.parse_args()
rng, paired = np.random.default_rng(options.seed), not options.unpaired


def percent(trial, *arguments):
    # A catch takes one case, and a whole run 84.
    runs = options.runs * (10 if trial is is_caught else 1)
    return 100 * np.mean([trial(rng, *arguments, paired) for _ in range(runs)])


def samples_to_pass(differing):
    pairs = (releases(rng, 500, differing, tasks=1) for _ in range(options.runs))
    return np.mean([criterion(old, paired).decide(new).rounds for old, new in pairs])


rows = [
    [
        f"{differing:.0%}",
        *(percent(is_red, samples, differing) for samples in (100, 500)),
        percent(is_caught, 500, differing, 0.1, 1),
        percent(is_caught, 500, differing, 0.03, TASKS),
        samples_to_pass(differing),
    ]
    for differing in options.differing
]
headers = "differ", "% red at 100", "% red at 500", "% caught: 10 in a task", "3 in the mean", "samples a task"
print(tabulate(rows, headers, floatfmt=".1f"))
