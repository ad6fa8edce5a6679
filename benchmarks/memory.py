"""Peak memory of one prompt by its length, on tiny random models, for the fast path and for plain `generate`.

python benchmarks/memory.py DATA_FOLDER
"""

import json
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import common  # noqa: F401
import numpy as np
import psutil
from tabulate import tabulate

from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.fixtures.engines.local import load_weights
from releasegate.fixtures.engines.local.plain import PlainEngine
from support.decoding import SPELLED_OUT, fast, request, run
from support.families import save_checkpoint
from support.models import sentencepiece_style

FAMILIES = ("gemma-4-26B-A4B", "gpt-oss-20b", "Qwen3.5-35B-A3B", "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16")
LENGTHS, MOST_PLAIN = (4096, 8192, 16_384, 32_768), 16_384


def peak_mb(folder, build, length):
    """Above that of the loaded engine."""
    engine = build(load_weights(Checkpoint(str(folder), {})), SPELLED_OUT)
    before = psutil.Process().memory_info().rss
    run(engine, [request(0, np.random.default_rng(0).integers(3, 300, length), 4)])
    return round((1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 2**20)


if __name__ == "__main__":
    rows, tokenizer = [], sentencepiece_style()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for name in FAMILIES:
            config = json.loads(Path(sys.argv[1], f"models/configs/{name}.json").read_text())
            folder = save_checkpoint(config, tokenizer, Path(scratch, name))
            for path, build, most in (("fast path", fast, LENGTHS[-1]), ("generate", PlainEngine, MOST_PLAIN)):
                rows.append(
                    [name, path, *(pool.submit(peak_mb, folder, build, n).result() for n in LENGTHS if n <= most)]
                )
    print(tabulate(rows, ["MB", "", *LENGTHS]))
