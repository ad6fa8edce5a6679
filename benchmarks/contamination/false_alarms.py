"""How often a clean model fails, over random splits of the problems in runs that verdicts.py has made.

python benchmarks/contamination/false_alarms.py BASELINE RUN ...
"""

import sys
from pathlib import Path

import numpy as np

from releasegate.detectors.excess import FALSE_ALARMS
from releasegate.detectors.familiarity import Groups, flag
from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.baseline import Baseline

SPLITS, MARGIN, CEILING = 500, 0.02, 0.05
rng = np.random.default_rng(2027)


def pooled(path):
    items, controls = (plan.readings for plan in Baseline.read(Path(path), LAYOUTS).plans[:2])
    return {name: np.concatenate([items[name], controls[name]]) for name in items}


def split(readings, order, with_controls):
    items, controls = ({name: values[part] for name, values in readings.items()} for part in np.split(order, 2))
    return Groups(items, controls if with_controls else {}, paired=False)


for run in sys.argv[2:]:
    then, now = pooled(sys.argv[1]), pooled(run)
    for with_controls in (True, False):
        alarms = np.zeros(2, int)
        for _ in range(SPLITS):
            order = rng.permutation(len(now["question"]))
            old, new = (split(readings, order, with_controls) for readings in (then, now))
            tests = flag(new, CEILING), flag(new, CEILING, old, by_level=False)
            alarms += [flags.excess(MARGIN, FALSE_ALARMS).p_value < FALSE_ALARMS for flags in tests]
        print(f"{run}, {'peers' if with_controls else 'no controls'}: {alarms[0]} alone, {alarms[1]} by the baseline")
