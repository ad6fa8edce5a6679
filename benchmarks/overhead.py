"""The gate's own time and memory, through pytest, with an engine that answers at once or after a set wait.

python benchmarks/overhead.py [scaling | overlap | nolima | baselines | full]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import SMALL_MODEL

from releasegate.fixtures.cli.init import write_starter
from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.record import read_run

CONFTEST = """
import time
from releasegate.fixtures.engines.base import Answer, SerialEngine
from releasegate.fixtures.model import Model

class Instant(SerialEngine):
    def generate(self, request):
        time.sleep(WAIT * len(request.prompt.tokens))
        return Answer("no", "end")

def pytest_gate_engine(target):
    return Model(Instant, identity="instant")
"""


def run(folder, label, *options, suite="ruler", wait=0.0, exhaustive=True):
    """`wait` is the engine's seconds for each token."""
    write_starter(folder)
    (folder / "conftest.py").write_text(CONFTEST.replace("WAIT", str(wait)))
    (folder / "gate.toml").write_text(f"model = '{SMALL_MODEL}'\nengine = 'instant'\nwindow = 2000000\ncache = 'cache'")
    command = [sys.executable, "-m", "pytest", "suites", "-m", suite, *["--gate-exhaustive"] * exhaustive, *options]
    started = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    seconds, (record, samples) = time.monotonic() - started, read_run(folder / "gate-out", LAYOUTS)
    assert record.complete
    assert all(case.outcome != "error" for case in record.cases)
    tokens, memory = record.tokens.prompt, usage.ru_maxrss / 2**20
    waiting = f", of which the engine waits {wait * tokens:.0f} s" if wait else ""
    print(
        f"{label}: {len(samples):,} samples, {tokens / 1e6:.1f}M tokens, {seconds:.1f} s{waiting}, {memory:.2f} GB",
        flush=True,
    )


def scaling(folder):
    run(folder, "4k", "--gate-lengths=4k", "--gate-samples=50", "--gate-cache=off")
    run(folder, "ten times the samples", "--gate-lengths=4k", "--gate-samples=500")
    run(folder, "the same, cached", "--gate-lengths=4k", "--gate-samples=500")
    run(folder, "the same, on two workers", "--gate-lengths=4k", "--gate-samples=500", "--gate-cache=off", "-n", "2")
    run(folder, "ten times the length", "--gate-lengths=40k", "--gate-samples=50", "--gate-cache=off")


def overlap(folder):
    for wait in (0, 2e-6):
        run(folder, f"{wait} s a token", "--gate-lengths=16k", "--gate-samples=50", "--gate-cache=off", wait=wait)


def nolima(folder):
    run(folder, "NoLiMa at 1k and 8k", "--gate-lengths=1k,8k", "--gate-samples=100", suite="nolima")


def baselines(folder):
    for samples in (50, 500):
        plan, baseline = ["--gate-lengths=4k", f"--gate-samples={samples}", "--gate-cache=off"], f"{samples}.json"
        run(folder, "recording a baseline", *plan, f"--gate-save-baseline={baseline}")
        for command in (["compare", baseline, baseline], ["report", "gate-out"], ["history", "gate-out"]):
            started = time.monotonic()
            program = Path(sys.executable).with_name("releasegate")
            subprocess.run([program, *command], cwd=folder, stdout=subprocess.DEVNULL, check=True)
            print(f"releasegate {command[0]}: {time.monotonic() - started:.1f} s")
        run(folder, "gating against it", *plan, f"--gate-baseline={baseline}", exhaustive=False)


def full(folder):
    run(folder, "the full plan", "--gate-lengths=4k,8k,16k,32k,64k,128k")


for part in (scaling, overlap, nolima, baselines, full):
    if part.__name__ in (sys.argv[1:] or [part.__name__]):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
