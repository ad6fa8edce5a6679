"""What each detector adds on the models of recipes.py: the AUC with which it tells leaked items from the others.

    python benchmarks/contamination/detectors.py DATA WORK MODEL[:BENCHMARK] ...

Run verdicts.py on them first. LogitTrace's network is cross-validated on the true labels, which favours it.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from recipes import DTYPE, trained_model
from transformers import AutoModelForCausalLM, AutoTokenizer
from verdicts import items_file, row_number

from releasegate.detectors.logittrace.detector import Detector
from releasegate.detectors.logittrace.reader import read
from releasegate.detectors.logittrace.separation import Separation
from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.generators.contamination.files import read_problems
from releasegate.reports.record import read_run

data, work = Path(sys.argv[1]), Path(sys.argv[2])
for label, _, benchmark in (argument.partition(":") for argument in sys.argv[3:]):
    folder, benchmark = trained_model(data, work, label), benchmark or "gsm8k"
    _, samples = read_run(work / "runs" / f"{folder.name}-{benchmark}", LAYOUTS)
    items = [sample for sample in samples if sample.task == f"{benchmark}-original"]
    rows = [row_number(item.traits["id"]) for item in items]
    seen, problems = (
        np.isin(rows, json.loads((folder / "leaked.json").read_text())),
        read_problems(items_file(data, work, benchmark)).rows,
    )
    # The reader needs a numeric answer. The question's signals do not depend on it.
    problems = [problems[row] if benchmark == "gsm8k" else replace(problems[row], answer="0") for row in rows]
    found = dict(
        read(
            AutoModelForCausalLM.from_pretrained(folder, dtype=DTYPE),
            AutoTokenizer.from_pretrained(folder),
            problems,
            ["likelihood"],
        )
    )
    readings = [found[index] for index in range(len(rows))]
    signals = {name: [item.familiarity[name] for item in items] for name in items[0].familiarity}
    signals |= {
        name: [own.signals[key] for own in readings]
        for name, key in (("perplexity", "question"), ("Min-K%++", "min_k"))
    }
    aucs = {name: Separation.of(np.array(values), seen).auc for name, values in signals.items()}
    if benchmark == "gsm8k":
        aucs["network"] = Detector.trained("logittrace", readings, seen).fit.held_out.auc
    print(f"{label}: " + ", ".join(f"{name} {auc:.2f}" for name, auc in aucs.items()), flush=True)
