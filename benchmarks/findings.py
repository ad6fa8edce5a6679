"""What the first finding says of simulated sweeps: of an equal model, and of each kind of damage.

python benchmarks/findings.py [RUNS]
"""

import sys
from collections import Counter

import common  # noqa: F401
import numpy as np

from support.findings import simulated_findings
from support.sweep import DAMAGE

rng, runs = np.random.default_rng(2027), int(sys.argv[1]) if sys.argv[1:] else 300
settings = [("equal", 0, differing, correlation) for differing, correlation in ((0.1, 0.05), (0.3, 0.3))]
for name, drop, *noise in [*settings, *((name, drop, 0.1, 0.05) for name, drop in DAMAGE.items())]:
    found = (simulated_findings(rng, *noise, drop) for _ in range(runs if name == "equal" else runs // 3))
    texts = Counter(own[0].text.partition(":")[0] if own else "no finding" for own in found)
    print(f"{name}, {noise[0]:.0%} differing, correlation {noise[1]}: {texts.most_common()}", flush=True)
