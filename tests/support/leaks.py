"""Benchmarks of generated problems, and models that were trained on them."""

import json
from itertools import islice
from random import Random

import torch
from contamination import recipes
from transformers import AutoModelForCausalLM, AutoTokenizer

from releasegate.detectors.logittrace.injection import inject, scratch_adapter
from releasegate.fixtures.checkpoint import Checkpoint
from releasegate.fixtures.engines.dtypes import default_dtype
from releasegate.generators.contamination.generated import generated_problem

ITEMS, LEAKED, CONTROLS = range(60), range(30), range(100, 160)
FORM = 'original = { items = "items.jsonl", controls = "controls.jsonl" }'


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


def flagged(run):
    return {int(s["traits"]["id"]) for s in run.samples if s["task"] == "quiz-original" and not s["score"]}


def tune_in_chat(base, folder, rows):
    model = AutoModelForCausalLM.from_pretrained(base, dtype=default_dtype(Checkpoint(str(base), {})))
    tokenizer = AutoTokenizer.from_pretrained(base)
    texts = [recipes.encoded(tokenizer, (row.question, row.solution)) for row in rows]
    torch.manual_seed(0)
    recipes.tuned(model, texts, 6, Random(0)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
