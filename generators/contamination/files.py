"""A benchmark's problems, from a user's files as they are published."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from string import ascii_uppercase

from releasegate.generators.benchmark_files import BenchmarkFiles, Published, matching_files
from releasegate.generators.contamination.problem import Problem, as_number
from releasegate.generators.inputs import InputError, read_text
from releasegate.generators.tables import Cells, NoHeader, clean_text, read_table

MOST_PROBLEMS, MOST_CHARACTERS = 100_000, 20_000
# Of a question that holds a long document or conversation.
_READ_ENDING = 4000
_QUESTIONS, _ANSWERS = ("question", "problem", "prompt"), ("answer", "expected_answer")
_SOLUTIONS, _NAMES = ("solution", "reference_solution", "canonical_solution"), ("id", "unique_id", "task_id")
_MMLU_COLUMNS = ["question", "a", "b", "c", "d", "answer"]
_Rows = list[tuple[str, Cells]]


@dataclass(frozen=True)
class ProblemFile:
    source: str
    rows: list[Problem]
    """In the file's order. An answer that is not a number stays as it was written."""
    not_numeric: Sequence[str] = ()
    """The ids of the problems that `numeric` has left out."""

    def numeric(self) -> ProblemFile:
        """The calibrated detectors read an answer's digits."""
        others = [row.id for row in self.rows if not as_number(row.answer)]
        return ProblemFile(self.source, [row for row in self.rows if as_number(row.answer)], others)


def read_problems(pattern: Path) -> ProblemFile:
    return ProblemFile(str(pattern), [problem for path in matching_files(pattern) for problem in _problems(path)])


def benchmark_problems(name: str, files: BenchmarkFiles) -> ProblemFile:
    return ProblemFile(name, list(map(_published_problem, files.published())))


def pairs_without_header(path: Path) -> list[list[str]]:
    """The cells of each line, as MGSM has them: apart by tabs, and with quotes that are part of the text."""
    return [line.rstrip("\t").split("\t") for line in read_text(path).split("\n") if line.strip()]


def _problems(path: Path) -> list[Problem]:
    rows, columns = _rows(path)
    if not 0 < len(rows) <= MOST_PROBLEMS:
        raise InputError(f"{path} must hold 1 to {MOST_PROBLEMS:,} problems, but has {'more' if rows else 'none'}.")
    if (files := BenchmarkFiles([path], columns)).has_choices(rows[0][1]):
        return benchmark_problems(path.name, files).rows
    problems = [_problem(f"{path}, {place}", number, cells) for number, (place, cells) in enumerate(rows, 1)]
    for place, cells in rows if path.suffix.lower() in (".csv", ".tsv") else ():
        if re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", answer := cells.get("answer", "").strip()):
            raise InputError(
                f"{path}, {place}: the answer {answer} is ambiguous. Write {answer.replace('.', '')} or {answer}0."
            )
    return problems


def _rows(path: Path) -> tuple[_Rows, Sequence[str] | None]:
    """With the names of the columns, if the file is laid out as MMLU's authors have it."""

    def under(header: Sequence[str] | None = None, **columns: Sequence[str]) -> _Rows:
        return list(islice(read_table(path, {"question": _QUESTIONS, **columns}, header), MOST_PROBLEMS + 1))

    try:
        return under(answer=_ANSWERS), None
    except NoHeader:
        with suppress(NoHeader):
            return under(solution=_SOLUTIONS), None
        with suppress(InputError):
            if (rows := under(_MMLU_COLUMNS)) and all(cells.get("answer") in tuple("ABCD") for _, cells in rows):
                return rows, _MMLU_COLUMNS
        # With a number in each row, the first cannot be a header that has other names.
        pairs = [] if path.suffix.lower() == ".gz" else pairs_without_header(path)
        if pairs and all(len(pair) == 2 and as_number(pair[1]) for pair in pairs):
            return [(f"row {n}", {"question": pair[0], "answer": pair[1]}) for n, pair in enumerate(pairs, 1)], None
        raise


def _published_problem(row: Published) -> Problem:
    question, name = row.question[-_READ_ENDING:], _first(row.cells, _NAMES).strip() or row.source
    if row.choices:
        return Problem.with_options(name, question, row.choices, ascii_uppercase.index(row.answer))
    problem = plain_problem(name, question, row.answer, _first(row.cells, _SOLUTIONS))
    return replace(problem, answer=problem.answer[:_READ_ENDING])


def _first(cells: Cells, headings: Sequence[str]) -> str:
    return next((str(cells[heading]) for heading in headings if cells.get(heading)), "")


def plain_problem(name: str, question: str, answer: str, solution: str = "") -> Problem:
    """GSM8K's answers are worked solutions that end in `#### 18`."""
    worked, mark, final = answer.rpartition("####")
    return Problem(name, clean_text(question), as_number(final) or final.strip(), worked if mark else solution)


def _problem(place: str, number: int, cells: Cells) -> Problem:
    solution = _first(cells, _SOLUTIONS).replace("\r\n", "\n")
    needed = {"question": _QUESTIONS} | ({} if solution.strip() and "answer" not in cells else {"answer": _ANSWERS})
    for column, headings in needed.items():
        if not (isinstance(value := cells.get(column), str) and 0 < len(value.strip()) <= MOST_CHARACTERS):
            raise InputError(
                f"{place}: the {' or '.join(headings)} must be a text of 1 to {MOST_CHARACTERS:,} characters, "
                f"not {value!r:.60}."
            )
    name = _first(cells, _NAMES).strip() or f"#{number}"
    return plain_problem(name, cells["question"], cells.get("answer", ""), solution)
