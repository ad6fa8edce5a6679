"""What the benchmarks share: prompts, and running the gate as users do."""

import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from transformers import AutoTokenizer

from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.ruler import RULER_TASKS, RulerSamples
from releasegate.generators.sources import BuiltinCorpus
from releasegate.generators.wording import load_wording
from releasegate.reports.record import read_run

ROOT = Path(__file__).parents[1]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The benchmarks start the same servers as the tests.
sys.path.append(str(ROOT / "tests"))


@cache
def _sources(model):
    return BuiltinCorpus(), load_wording(), PromptFormat(AutoTokenizer.from_pretrained(model))


def ruler_samples(task, length, planned=500, seed=2027, model=SMALL_MODEL):
    return RulerSamples(task, RULER_TASKS[task], length, planned, seed, *_sources(model))


def run_gate(tasks, *options, suite="ruler", tables="", exhaustive=True, out=None):
    """An uncached run with these RULER tasks: its record, its samples, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        config, out = Path(folder, "gate.toml"), Path(out or folder)
        config.write_text(f"cache = 'off'\nout = '{out}'\n{tables}\n[ruler]\ntasks = {list(tasks)}")
        command = [sys.executable, "-m", "pytest", "suites", "-m", suite, f"--gate-config={config}", *options]
        command += ["--gate-exhaustive"] * exhaustive
        started = time.monotonic()
        result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        seconds = time.monotonic() - started
        if result.returncode not in (0, 1) or " error" in result.stdout.splitlines()[-1]:
            sys.exit(result.stdout)
        return *read_run(out, LAYOUTS), seconds
