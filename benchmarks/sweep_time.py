"""The time of a sweep through pytest, by length.

python benchmarks/sweep_time.py MODEL [CONTEXTS] [--gate-... ...]
"""

import sys
from tempfile import TemporaryDirectory

from common import run_gate
from junitparser import JUnitXml

model, *rest = sys.argv[1:]
contexts = f"contexts = {rest.pop(0)}" if rest and rest[0].isdigit() else ""
tables = f"[sweep]\nbase_floor = 0\n{contexts}"
with TemporaryDirectory() as folder:
    options = f"--gate-model={model}", f"--junitxml={folder}/junit.xml", *rest
    run, samples, seconds = run_gate(["vt"], *options, suite="sweep", tables=tables)
    for suite in JUnitXml.fromfile(f"{folder}/junit.xml"):
        print(*(f"{case.name}: {case.time:.0f} s" for case in suite if case.time > 1), sep="\n")
print(f"{seconds:.0f} s in all; {len(samples):,} questions; tokens: {run.tokens}")
