"""False alarms and catch rates of the sweep at its default size, simulated through the gate's own criterion.

python benchmarks/sweep_errors.py [RUNS]
"""

import sys

import common  # noqa: F401
import numpy as np
from tabulate import tabulate

from support.sweep import DAMAGE, failures, releases

RUNS, CORRELATIONS = int(sys.argv[1]) if sys.argv[1:] else 2000, (0, 0.05, 0.3)
rng = np.random.default_rng(2027)


def percent_red(*release):
    return 100 * np.mean([bool(failures(*releases(rng, *release))) for _ in range(RUNS)])


rows = [[f"{share:.0%}", *(percent_red(share, value) for value in CORRELATIONS)] for share in (0.02, 0.1, 0.2, 0.3)]
print(tabulate(rows, ["answers that differ", *(f"% red at {value}" for value in CORRELATIONS)], floatfmt=".1f"))
rows = [[name, percent_red(0.1, 0.05, drop)] for name, drop in DAMAGE.items()]
print(tabulate(rows, ["damage", "% caught"], floatfmt=".1f"))
