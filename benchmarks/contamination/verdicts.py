"""The gate's verdict on clean, leaked and honestly tuned models, through pytest.

python benchmarks/contamination/verdicts.py DATA WORK [MODEL ...]
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

from leaks import LARGER, SHUFFLED, SMALL, adapter, short_benchmark

from releasegate.fixtures.cli.project import LAYOUTS
from releasegate.reports.record import read_run

# The benchmark is cut down around the 50 problems that leaked.
PARTS = {"half-with-train": 100, "all-with-train": 50}
MODELS = ["135M", "fifth", "fifth-with-train", "train-only", "half", "half-10", "half-rephrased", "half-rephrased-10"]
MODELS += ["360M", "135M-whole", "train-only-whole", *PARTS]


def gate(model, data: Path, work: Path, name: str, *options: str) -> None:
    settings = [
        f"--gate-model={model}",
        f"--gate-data={data}",
        f"--gate-cache={work}/cache",
        f"--gate-out={work}/{name}",
    ]
    started = time.monotonic()
    command = [sys.executable, "-m", "pytest", "suites", "-m", "logittrace", *settings, *options]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    print(f"\n{name}: exit {result.returncode} in {time.monotonic() - started:.0f} s", flush=True)
    if result.returncode > 1:
        sys.exit(result.stdout + result.stderr)
    for case in read_run(work / name, LAYOUTS)[0].cases:
        print(f"  {case.outcome:7} {case.id}  {case.message.splitlines()[0]}", flush=True)


def whole_test(data: Path, work: Path) -> Path:
    """All 1,319 test rows, beside the 250 train rows that were tuned on."""
    shutil.copytree(short_benchmark(data, work), work / "whole", dirs_exist_ok=True)
    shutil.copyfile(data / "math/gsm8k_test.jsonl", work / "whole/math/gsm8k_test.jsonl")
    return work / "whole"


def first_shuffled(data: Path, work: Path, count: int) -> Path:
    folder = shutil.copytree(short_benchmark(data, work), work / f"first-{count}", dirs_exist_ok=True)
    rows = (path := folder / "math/gsm8k_test.jsonl").read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(rows[index] for index in SHUFFLED[:count]))
    return folder


def main(data: Path, work: Path, names: list[str]) -> None:
    short, baseline = short_benchmark(data, work), work / "baseline.json"
    for name in names:
        if name == "135M":
            gate(SMALL, short, work, name, f"--gate-save-baseline={baseline}")
        elif name in ("360M", "135M-whole"):
            gate(*((LARGER, short) if name == "360M" else (SMALL, data)), work, name)
        elif name in PARTS:
            gate(
                adapter(data, work, "fifth-with-train"),
                first_shuffled(data, work, PARTS[name]),
                work,
                name,
                "-k",
                "original",
            )
        elif name == "train-only-whole":
            gate(adapter(data, work, "train-only"), whole_test(data, work), work, name)
        else:
            model = adapter(data, work, name.removesuffix("-10"), 10 if name.endswith("-10") else 3)
            gate(model, short, work, name)
            gate(model, short, work, f"{name}-with-baseline", f"--gate-baseline={baseline}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3:] or MODELS)
