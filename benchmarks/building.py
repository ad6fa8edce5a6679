"""The time to build a prompt, against one tokenizer pass over it, and the memory that it takes.

python benchmarks/building.py [4k 128k 1M]
"""

import resource
import sys
import time

from common import ruler_samples
from tabulate import tabulate

from releasegate.generators.lengths import parse_length
from releasegate.generators.ruler import RULER_TASKS

labels = sys.argv[1:] or ["4k", "128k", "1M"]


def ratio(task, length):
    """The first sample also sizes the task, once in a run, and is left out."""
    samples, building, tokenizing = ruler_samples(task, length), 0, 0
    samples[0]
    for index in range(1, 1 + max(1, min(60, 400_000 // length))):
        started = time.perf_counter()
        text = samples[index].prompt.text
        built = time.perf_counter()
        samples.format.tokenizer.encode(text, verbose=False)
        building, tokenizing = building + built - started, tokenizing + time.perf_counter() - built
    return building / tokenizing


rows = [[task, *(ratio(task, parse_length(label)) for label in labels)] for task in RULER_TASKS]
print(tabulate(rows, ["task", *labels], floatfmt=".2f"))
print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
