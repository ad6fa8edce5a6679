"""Benchmarks of generated problems, and models that were trained on them."""

import json
from itertools import islice

from transformers import AutoModelForCausalLM, AutoTokenizer

from releasegate.detectors.logittrace.injection import inject, scratch_adapter
from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.fixtures.engines.dtypes import default_dtype
from releasegate.generators.contamination.generated import generated_problem

ITEMS, CONTROLS = range(60), range(100, 160)


def problems(indices, form="original"):
    return [generated_problem("test", 0, index, form) for index in indices]


def write_problems(path, rows):
    path.write_text("".join(json.dumps(vars(row)) + "\n" for row in rows))


def plant(base, folder, indices, epochs, rate):
    model = AutoModelForCausalLM.from_pretrained(base, dtype=default_dtype(Checkpoint(str(base), {})))
    with scratch_adapter(model, 1) as adapted:
        list(islice(inject(adapted, AutoTokenizer.from_pretrained(base), problems(indices), 1, rate), epochs))
        adapted.save_pretrained(folder)
    return folder
