"""Adopt the gate as a new user would: from a wheel and from a git URL, each into a new environment.

    python benchmarks/adoption.py [wheel | git]

Also times the start of an unrelated pytest project, `--collect-only` and `--help`. Only committed files are installed.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MODEL = "--gate-model=HuggingFaceTB/SmolLM2-135M-Instruct"


def run(folder, *command, codes=(0,)):
    result = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if result.returncode not in codes:
        sys.exit(f"{command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def medians(folder, *commands, repeats=15):
    """In seconds, from runs that alternate."""
    times = [[] for _ in commands]
    for _ in range(repeats):
        for own, command in zip(times, commands, strict=True):
            started = time.perf_counter()
            run(folder, *command)
            own.append(time.perf_counter() - started)
    return list(map(statistics.median, times))


def adopt(source: str, scratch: Path) -> None:
    venv.create(scratch / "env", with_pip=True)
    pip, pytest, releasegate = (scratch / "env" / "bin" / name for name in ("pip", "pytest", "releasegate"))
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(scratch, pip, "wheel", "--no-deps", package)
        (package,) = scratch.glob("*.whl")
    run(scratch, pip, "install", "-c", ROOT / "constraints-dev.txt", package)

    repository = scratch / "repository"
    for name in ("fixtures", "reports"):
        (repository / name).mkdir(parents=True)
        (repository / name / "__init__.py").write_text("OURS = True\n")
    (repository / "test_ours.py").write_text(
        "import fixtures, reports\ndef test(): assert fixtures.OURS and reports.OURS\n"
    )
    plain = [scratch / "env/bin/python", "-m", "pytest", "-q", "test_ours.py"]
    timed = medians(repository, plain, [*plain, "-p", "no:releasegate"], [*plain, "--disable-plugin-autoload"])
    print(f"{source}: an unrelated project takes {1000 * timed[0]:.0f} ms; {1000 * timed[1]:.0f} without this plugin;")
    print(f"  {1000 * timed[2]:.0f} without the plugins of its dependencies too")

    run(repository, releasegate, "init")
    small = ["--gate-lengths=1k", "--gate-samples=2", "--gate-cache=off", "-k", "not cwe and not score"]
    run(repository, pytest, "suites", "-m", "ruler", MODEL, *small, "--junitxml=junit.xml", codes=(0, 1))
    outcomes = [case["outcome"] for case in json.loads((repository / "gate-out/run.json").read_text())["cases"]]
    assert len(outcomes) == 12, outcomes
    assert {"passed"} <= set(outcomes) <= {"passed", "failed"}, outcomes
    assert 'classname="suites.test_ruler"' in (repository / "junit.xml").read_text()
    assert "Plotly" in (repository / "gate-out/report.html").read_text(encoding="utf-8")
    listing, usage = medians(
        repository, [pytest, "suites", "--collect-only", MODEL], [releasegate, "--help"], repeats=5
    )
    print(
        f"  12 cases measured, {outcomes.count('passed')} passed; --collect-only {listing:.2f} s; --help {usage:.2f} s"
    )


if __name__ == "__main__":
    for source in sys.argv[1:] or ("wheel", "git"):
        with tempfile.TemporaryDirectory() as folder:
            adopt(source, Path(folder))
