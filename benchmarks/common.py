"""Running the gate as users do, and reading its record."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from releasegate.reports.record import read_run

ROOT = Path(__file__).parents[1]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The benchmarks start the same servers as the tests.
sys.path.append(str(ROOT / "tests"))


def run_gate(tasks, *options, suite="ruler", tables="", exhaustive=True):
    """An uncached run with these RULER tasks: its record, its samples, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "gate.toml")
        config.write_text(f"cache = 'off'\nout = '.'\n{tables}\n[ruler]\ntasks = {list(tasks)}")
        command = [sys.executable, "-m", "pytest", "suites", "-m", suite, f"--gate-config={config}", *options]
        command += ["--gate-exhaustive"] * exhaustive
        started = time.monotonic()
        result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
        seconds = time.monotonic() - started
        if result.returncode > 1 or " error" in result.stdout.splitlines()[-1]:
            sys.exit(result.stdout)
        return *read_run(Path(folder)), seconds
