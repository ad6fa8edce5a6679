"""The gate's own time and memory, through pytest, with an engine that answers at once or after a set wait.

python benchmarks/overhead.py [scaling | overlap | nolima | baselines | sweep | files | handshake | full]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import SMALL_MODEL
from transformers import AutoTokenizer

from releasegate.fixtures.cli.init import write_starter
from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.record import read_run
from support.server import Server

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


def run(folder, label, *options, suite="ruler", wait=0.0, exhaustive=True, tables=""):
    """`wait` is the engine's seconds for each token."""
    write_starter(folder)
    (folder / "conftest.py").write_text(CONFTEST.replace("WAIT", str(wait)))
    settings = f"model = '{SMALL_MODEL}'\nengine = 'instant'\nwindow = 2000000\ncache = 'cache'\n{tables}"
    (folder / "gate.toml").write_text(settings)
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


def timed(folder, program, *words):
    started = time.monotonic()
    result = subprocess.run([Path(sys.executable).with_name(program), *words], cwd=folder, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    print(f"{program} {' '.join(words)}: {time.monotonic() - started:.1f} s", flush=True)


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
        for command in (["compare", baseline, "gate-out"], ["report", "gate-out"], ["history", "gate-out"]):
            timed(folder, "releasegate", *command)
        timed(folder, "releasegate", "show", "gate-out", "vt-4k", "40")
        run(folder, "gating against it", *plan, f"--gate-baseline={baseline}", exhaustive=False)


def sweep(folder):
    for label in ("the sweep, 4k to 128k", "the same, cached"):
        run(folder, label, "--gate-save-baseline=old.json", "--gate-replace-baseline", suite="sweep")
    shutil.copytree(folder / "gate-out", folder / "other")
    timed(folder, "releasegate", "compare", "old.json", "gate-out", "other")
    timed(folder, "releasegate", "show", "gate-out", "sweep-128k", "1000")
    for suite in ("sweep", "ruler", "nolima"):
        timed(folder, "pytest", "suites", "-m", suite, "--gate-plan")


def files(folder):
    for count in (100, 14_000):
        rows = (f"Which number follows {n}?,{n + 1},{n + 2},{n + 3},{n + 4},A\n" for n in range(count))
        (folder / "quiz.csv").write_text("question,A,B,C,D,answer\n" + "".join(rows))
        table = "[benchmarks.quiz]\nfile = 'quiz.csv'\nthreshold = 50"
        run(folder, "a file of questions", suite="benchmarks", tables=table)


def handshake(folder):
    """With a server that answers at once."""
    write_starter(folder)
    server = Server(AutoTokenizer.from_pretrained(SMALL_MODEL), lambda exchange: exchange.answer("Nobody."), 8192)
    for options in ([], [f"--gate-tokenizer={SMALL_MODEL}"]):
        timed(folder, "pytest", "suites", "-m", "sweep", "--gate-plan", f"--gate-url={server.url}", *options)
    server.stop()


def full(folder):
    run(folder, "the full plan", "--gate-lengths=4k,8k,16k,32k,64k,128k")


for part in (scaling, overlap, nolima, baselines, sweep, files, handshake, full):
    if part.__name__ in (sys.argv[1:] or [part.__name__]):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))
