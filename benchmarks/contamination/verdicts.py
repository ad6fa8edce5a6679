"""The gate's verdicts on the models of recipes.py, through pytest, with and without the untouched model as baseline.

    python benchmarks/contamination/verdicts.py DATA WORK MODEL[:BENCHMARK] ...

BENCHMARK is gsm8k (three forms), gsm8k-original, mmlu or humaneval. Arguments that start with -- go to pytest.
"""

import csv
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from recipes import ITEMS, mmlu_rows, trained_model

from releasegate.detectors.logittrace.separation import Separation
from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.record import read_run


def items_file(data, work, benchmark):
    made = {"gsm8k": work / "data/math/gsm8k_test.jsonl", "mmlu": work / "mmlu.csv"}
    return made.get(benchmark, data / "benchmarks/HumanEval.jsonl.gz")


def gate_file(data, work, benchmark):
    """GSM8K is cut to its first 200 items, with 200 peers drawn from the whole train set."""
    if not (math := work / "data/math").exists():
        shutil.copytree(data / "math", math, copy_function=shutil.copyfile)
        lines = (test := math / "gsm8k_test.jsonl").read_bytes().splitlines(keepends=True)
        test.write_bytes(b"".join(lines[:ITEMS]))
        with (work / "mmlu.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [{"id": f"#{number}", **row} for number, row in enumerate(mmlu_rows(data), 1)]
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    own = f"gsm8k_forms = []\ncustom.{benchmark}.original.items = '{items_file(data, work, benchmark)}'"
    # Too few of the 200 have a perturbed form.
    forms = "gsm8k_forms = ['original', 'rephrased', 'translated']"
    own = f"samples = {ITEMS}\n{forms}" if benchmark == "gsm8k" else own
    (path := work / f"{benchmark}.toml").write_text(f"data = 'data'\ncache = 'cache'\n[logittrace]\n{own}\n")
    return path


def gate(model, settings, out, *options):
    command = [sys.executable, "-m", "pytest", "suites", "-m", "logittrace", f"--gate-model={model}", *options]
    started, command = time.monotonic(), [*command, f"--gate-config={settings}", f"--gate-out={out}"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stdout + result.stderr)
    run, samples = read_run(out, LAYOUTS)
    print(f"{out.name}: exit {result.returncode}; {time.monotonic() - started:.0f} s; {run.tokens.prefilled:,} tokens")
    leaked = json.loads((model / "leaked.json").read_text())
    for case in run.cases:
        print(f"  {case.outcome:7}{item_level(case, samples, leaked)}{' '.join(case.message.splitlines()[:2])[:230]}")


def item_level(case, samples, leaked):
    items = [sample for sample in samples if sample.task == case.task]
    seen = np.array([row_number(item.traits["id"]) in leaked for item in items], bool)
    if seen.all() or not seen.any():
        return ""
    scores = np.array(
        [float(item.traits["rise since the baseline" if case.regression else "familiarity"]) for item in items]
    )
    flagged = (
        "" if case.regression else f", {sum(not item.score for item in np.array(items)[seen])} of {seen.sum()} flagged"
    )
    return f"AUC {Separation.of(scores, seen).auc:.2f}{flagged}; "


def row_number(name):
    return int(name[1:]) - 1 if name.startswith("#") else int(name.rpartition("/")[2])


def main(data, work, arguments):
    options = [argument for argument in arguments if argument.startswith("--")]
    for label, _, chosen in (argument.partition(":") for argument in arguments if argument not in options):
        benchmark, _, form = (chosen or "gsm8k").partition("-")
        size, settings = label.partition("/")[0], gate_file(data, work, benchmark)
        selection = [*options, *(["-k", form] if form else [])]
        if not (baseline := work / f"{size}-{benchmark}.json").exists():
            untouched = trained_model(data, work, f"{size}/untouched/1")
            gate(untouched, settings, work / baseline.stem, f"--gate-save-baseline={baseline}", *selection)
        model = trained_model(data, work, label)
        gate(model, settings, work / "runs" / f"{model.name}-{benchmark}", f"--gate-baseline={baseline}", *selection)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3:])
