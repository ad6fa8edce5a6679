"""A team's own benchmark. Copy this file and its data into suites/."""

import csv
from pathlib import Path

import pytest

from releasegate import Question, benchmark_case


def cases(gate):
    with Path(__file__).with_name("capitals.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, strict=True))
    questions = [Question(f"What is the capital of {row['country']}?", row["city"]) for row in rows]
    return [benchmark_case(gate, "capitals", questions, suite="knowledge", threshold=70, budget=24)]


@pytest.mark.gate_cases(build=cases)
def test_knowledge(verdict):
    assert verdict.passed, verdict.explanation
