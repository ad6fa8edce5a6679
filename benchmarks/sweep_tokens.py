"""The tokens that an unchanged model's regression gate prefills over a 128k window, at default settings.

python -m benchmarks.sweep_tokens [sweep] [ruler]

The engine is scripted. It answers at once, and counts as an engine with a prefix cache would. RULER takes hours, nearly
all of it to tokenize its prompts.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import run_gate
from releasegate.generators.ruler import RULER_TASKS
from support.scripted import chance, right, scripted_model


def pytest_gate_engine(target):
    """A strong model, which is wrong on a fixed tenth of the prompts."""
    return scripted_model(target, lambda request: right(request) if chance(request) > 0.1 else "0")


if __name__ == "__main__":
    engine = "-p", "benchmarks.sweep_tokens", "--gate-engine=scripted", "--gate-engine-arg=prefix_cache=true"
    tables = "model = 'HuggingFaceTB/SmolLM2-135M-Instruct'\nwindow = 131072\n[regression]\nabsolute_thresholds = false"
    for suite in sys.argv[1:] or ["sweep", "ruler"]:
        with tempfile.TemporaryDirectory() as folder:
            for option in ("save-baseline", "baseline"):
                path = f"--gate-{option}={Path(folder, 'baseline.json')}"
                run, samples, seconds = run_gate(
                    RULER_TASKS, *engine, path, suite=suite, tables=tables, exhaustive=False
                )
                print(f"{suite}, {option}: {run.tokens.prefilled:,} tokens, {len(samples):,} samples, {seconds:.0f} s")
