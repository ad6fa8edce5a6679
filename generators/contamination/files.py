"""A benchmark's problems, from a user's CSV, JSON or JSON Lines file."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from releasegate.generators.contamination.problem import Problem, as_number
from releasegate.generators.inputs import InputError
from releasegate.generators.tables import Cells, clean_text, read_table

MOST_PROBLEMS, MOST_CHARACTERS = 100_000, 20_000
_COLUMNS = {"question": ("question", "problem", "prompt"), "answer": ("answer", "expected_answer")}
_NAMES = ("id", "unique_id")


@dataclass(frozen=True)
class ProblemFile:
    source: str
    rows: list[Problem]
    """In the file's order. An answer that is not a number stays as it was written."""


def read_problems(path: Path) -> ProblemFile:
    rows = list(islice(read_table(path, _COLUMNS), MOST_PROBLEMS + 1))
    if not 0 < len(rows) <= MOST_PROBLEMS:
        raise InputError(f"{path} must hold 1 to {MOST_PROBLEMS:,} problems, but has {'more' if rows else 'none'}.")
    problems = [_problem(f"{path}, {place}", number, cells) for number, (place, cells) in enumerate(rows, 1)]
    for place, cells in () if "json" in path.suffix.lower() else rows:
        if re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", answer := cells["answer"].strip()):
            raise InputError(
                f"{path}, {place}: the answer {answer} is ambiguous. Write {answer.replace('.', '')} or {answer}0."
            )
    return ProblemFile(str(path), problems)


def plain_problem(name: str, question: str, answer: str, solution: str = "") -> Problem:
    """GSM8K's answers are worked solutions that end in `#### 18`."""
    worked, mark, final = answer.rpartition("####")
    return Problem(name, clean_text(question), as_number(final) or final.strip(), worked if mark else solution)


def _problem(place: str, number: int, cells: Cells) -> Problem:
    for column, headings in _COLUMNS.items():
        if not (isinstance(value := cells.get(column), str) and 0 < len(value.strip()) <= MOST_CHARACTERS):
            raise InputError(
                f"{place}: the {' or '.join(headings)} must be a text of 1 to {MOST_CHARACTERS:,} characters, "
                f"not {value!r:.60}."
            )
    name = next((str(cells[heading]).strip() for heading in _NAMES if cells.get(heading)), f"#{number}")
    return plain_problem(name, cells["question"], cells["answer"], str(cells.get("solution") or ""))
