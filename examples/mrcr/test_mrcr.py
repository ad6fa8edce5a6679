"""OpenAI's MRCR. Copy this file into suites/, and put Parquet files of the data set openai/mrcr in suites/mrcr/."""

import json
from difflib import SequenceMatcher
from pathlib import Path

import pytest
from pyarrow import parquet

from releasegate import InputError, Question, benchmark_case

LENGTHS = ["8k", "16k", "32k"]  # each column must fit the model's window, with 2,048 tokens for the reply
THRESHOLDS = {2: 70, 4: 50, 8: 30}  # by the number of needles; a guess scores 51, 27 and 15


def mrcr_score(reply, answers):
    answer, prefix = answers
    if not reply.startswith(prefix):
        return 0
    return SequenceMatcher(None, reply.removeprefix(prefix), answer.removeprefix(prefix)).ratio()


def cases(gate):
    if not (files := sorted(Path(__file__).with_name("mrcr").rglob("*.parquet"))):
        raise InputError("MRCR has no data. Put its Parquet files in the folder mrcr, beside test_mrcr.py.")
    questions = {}
    for row in parquet.read_table(files).to_pylist():
        question = Question(json.loads(row["prompt"]), [row["answer"], row["random_string_to_prepend"]])
        questions.setdefault(row["n_needles"], []).append(question)
    options = {"suite": "mrcr", "metric": mrcr_score, "budget": 2048, "lengths": LENGTHS}
    return [
        benchmark_case(gate, f"{n}_needles", own, threshold=THRESHOLDS[n], **options) for n, own in questions.items()
    ]


@pytest.mark.gate_cases(build=cases)
def test_mrcr(verdict):
    assert verdict.passed, verdict.explanation
