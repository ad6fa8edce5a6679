"""Plant part of a benchmark in a small model, and watch the gate catch it. Needs no data.

python examples/catch_a_leak.py
"""

import json
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer

from releasegate.detectors.logittrace.injection import inject, scratch_adapter
from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.fixtures.engines.dtypes import default_dtype
from releasegate.generators.contamination.generated import generated_problem

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ITEMS, LEAKED, EPOCHS = 100, 30, 6
GATE_FILE = """
model = "leaked"
[logittrace]
gsm8k_forms = []
[logittrace.custom.quiz]
original = { items = "items.jsonl", controls = "controls.jsonl" }
"""


def main(folder: Path) -> int:
    problems = [generated_problem("example", 0, index) for index in range(2 * ITEMS)]
    for name, group in (("items", problems[:ITEMS]), ("controls", problems[ITEMS:])):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(vars(problem)) + "\n" for problem in group))
    (folder / "gate.toml").write_text(GATE_FILE)

    print(f"Training on the problems with ids 0 to {LEAKED - 1}, of the benchmark's {ITEMS}.", flush=True)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=default_dtype(Checkpoint(MODEL, {})))
    with scratch_adapter(model, seed=0) as adapted:
        for loss in islice(inject(adapted, AutoTokenizer.from_pretrained(MODEL), problems[:LEAKED], seed=0), EPOCHS):
            print(f"  loss {loss:.2f}", flush=True)
        adapted.save_pretrained(folder / "leaked")

    root = Path(__file__).parents[1]
    command = [sys.executable, "-m", "pytest", "suites", "-m", "logittrace", f"--gate-config={folder / 'gate.toml'}"]
    ran = subprocess.run(command, cwd=root).returncode == 1
    caught = ran and [case["outcome"] for case in json.loads((root / "gate-out/run.json").read_text())["cases"]] == [
        "failed"
    ]
    print("The gate caught the leak." if caught else "The gate did NOT catch the leak.")
    return 0 if caught else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
