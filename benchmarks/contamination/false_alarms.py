"""How often the gate's test fails a clean model, over 1,000 random benchmarks drawn from GSM8K.

python benchmarks/contamination/false_alarms.py DATA WORK
"""

import sys
from pathlib import Path

import numpy as np
from leaks import SEED, SMALL, probe_of

from releasegate.detectors.excess import FALSE_ALARMS, paired_excess, unpaired_excess
from releasegate.detectors.logittrace.reference import may_mask_a_leak
from releasegate.fixtures.logittrace.calibrations import cached_calibration
from releasegate.generators.contamination.gsm8k import Gsm8k

SPLITS, SIZE, PAIRS = 1000, 250, 150


def main(data: Path, work: Path) -> None:
    probe, rng = probe_of(SMALL, work), np.random.default_rng(SEED)
    detectors, settings = cached_calibration(probe, lambda *_: None).detectors, probe.settings
    for form, draw in (
        ("original", "splits of test and train"),
        ("original", "test against train"),
        ("rephrased", "items against twins"),
    ):
        fixture, detector = Gsm8k(data).fixture(form, None, probe.seed), detectors[form]["default"]
        items, controls = (np.array(probe.read(group, lambda *_: None)) for group in (fixture.items, fixture.controls))
        alarms = {settings.margin: 0, 0: 0}
        for _ in range(SPLITS):
            if fixture.paired:
                chosen = rng.choice(len(items), PAIRS, replace=False)
                groups = items[chosen], controls[chosen]
            elif draw.startswith("splits"):
                groups = rng.choice(np.concatenate([items, controls]), (2, SIZE), replace=False)
            else:
                groups = [rng.choice(group, SIZE, replace=False) for group in (items, controls)]
            flags = detector.flags(*detector.scores(*groups), fixture.paired)
            ceiling = settings.control_ceiling / 100 if may_mask_a_leak(*groups[::-1]) else 1
            for margin in alarms:
                limits = margin / 100, FALSE_ALARMS
                test = paired_excess(*flags, *limits) if fixture.paired else unpaired_excess(*flags, *limits, ceiling)
                alarms[margin] += test.p_value < FALSE_ALARMS
        print(f"{form}, {draw}: " + "; ".join(f"{count} at margin {margin}" for margin, count in alarms.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute())
