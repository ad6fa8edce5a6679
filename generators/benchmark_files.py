"""A benchmark's questions, from the rows of a user's files."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from string import Formatter, ascii_uppercase
from typing import Any, Literal, NamedTuple

from releasegate.generators.inputs import InputError, reading
from releasegate.generators.numbers import answer_key
from releasegate.generators.questions import Question, checked_questions
from releasegate.generators.tables import Cells, clean_text, read_table

MOST_QUESTIONS = 500_000
AnswersAre = Literal["letters", "from_0", "from_1", "texts"]
_QUESTION_HEADINGS, _ANSWER_HEADINGS = (
    ("question", "problem", "prompt", "input"),
    ("answer", "expected_answer", "target"),
)
_CHOICES = "choices"
_LOOKS_NUMERIC = re.compile(r"\W*\d[\d\W]*([eE][-+]?\d+)?")
_PROMPTS = {
    "choice": "{question}\n\n{choices}\n\nAnswer with the letter of the right choice.",
    "number": '{question}\n\nWork it out, and end with a line of the form "Answer: <number>".',
}
# Each gives the position of the right choice, or -1 if the answer cannot be read in that way.
_READINGS: dict[AnswersAre, Callable[[str, list[str]], int]] = {
    "letters": lambda answer, _: ascii_uppercase.find(key) if len(key := answer.strip("(). ").upper()) == 1 else -1,
    "from_0": lambda answer, _: _whole_number(answer),
    "from_1": lambda answer, _: _whole_number(answer) - 1,
    "texts": lambda answer, choices: choices.index(answer) if choices.count(answer) == 1 else -1,
}


@dataclass(frozen=True)
class _Row:
    source: str
    cells: Cells

    def text(self, column: str) -> str:
        return self.as_text(self.cells.get(column), column)

    def as_text(self, value: object, column: str) -> str:
        text = str(value).lower() if isinstance(value, bool) else str(value).strip()
        if value is None or isinstance(value, list | dict) or not text:
            raise InputError(
                f"{self.source}: `{column}` must be text or a number, not {value!r:.60}. "
                f"The row has {', '.join(map(repr, self.cells)) or 'no columns'}."
            )
        return clean_text(text)

    def items(self, column: str) -> list[Any]:
        """A list, which a CSV cell holds as JSON."""
        with reading(f"{self.source}: `{column}` must be a list in JSON"):
            value = json.loads(self.text(column)) if not isinstance(value := self.cells.get(column), list) else value
        if not isinstance(value, list):
            raise InputError(f"{self.source}: `{column}` must be a list, not {value!r:.60}.")
        return value


class Published(NamedTuple):
    """A row without the instructions that the gate adds."""

    source: str
    cells: Cells
    question: str
    answer: str
    """Its letter, if there are choices."""
    choices: list[str]


@dataclass(frozen=True)
class BenchmarkFiles:
    """What is None is worked out from the files. Column names are in lower case."""

    paths: Sequence[Path]
    columns: Sequence[str] | None = None
    """The names of the columns of a file without a header."""
    prompt: str | None = None
    messages: str | None = None
    answer: str | None = None
    choices: Sequence[str] | None = None
    answers_are: AnswersAre | None = None
    metric: str | None = None

    def read(self) -> tuple[list[Question], str]:
        """The questions, and the metric that suits them."""
        files = [self._rows(path) for path in self.paths]
        metric = self.metric or self._likely_metric(files)
        questions = [question for rows in files for question in self._questions(rows, metric)]
        return questions, metric

    def published(self) -> list[Published]:
        found = []
        for rows in map(self._rows, self.paths):
            columns = self._choice_columns(rows[0])
            bare = replace(self, prompt=self.prompt or ("{question}\n{choices}" if columns else None))
            asked = bare._questions(rows, "choice" if columns else "any_of")
            for row, question in zip(rows, checked_questions(rows[0].source, asked, "any_of"), strict=True):
                text, choices = "\n\n".join(question.contents), _choices(row, columns) if columns else []
                stem = text.partition(lettered(choices))[0].rstrip() if choices else text
                found.append(Published(row.source, row.cells, stem, question.references[0], choices))
        return found

    def has_choices(self, cells: Cells) -> bool:
        return any(cells.get(column) for column in self._choice_columns(_Row("", cells)))

    def _rows(self, path: Path) -> list[_Row]:
        named = [self.messages] if self.messages else [name for name in _fields(self.prompt or "") if name != _CHOICES]
        if self.prompt and not _fields(self.prompt):
            raise InputError(
                f"The prompt {self.prompt!r:.80} names no column, so all questions would be alike. Add {{question}}."
            )
        if self._answer_column in named:
            raise InputError(f"The prompt holds {{{self._answer_column}}}, which gives the answer away. Remove it.")
        columns = (
            {name: (name,) for name in named} if self.prompt or self.messages else {"question": _QUESTION_HEADINGS}
        )
        table = read_table(
            path, {**columns, self._answer_column: (self.answer,) if self.answer else _ANSWER_HEADINGS}, self.columns
        )
        name = self._name(path)
        rows = [_Row(f"{name}, {place}", cells) for place, cells in islice(table, MOST_QUESTIONS + 1)]
        if not 0 < len(rows) <= MOST_QUESTIONS:
            raise InputError(
                f"{path} must hold 1 to {MOST_QUESTIONS:,} questions, but has {'more' if rows else 'none'}."
            )
        return rows

    def _name(self, path: Path) -> str:
        """With its folder if another of the files has the same name."""
        return (
            f"{path.parent.name}/{path.name}" if sum(other.name == path.name for other in self.paths) > 1 else path.name
        )

    @property
    def _answer_column(self) -> str:
        return self.answer or "answer"

    def _answers(self, row: _Row) -> list[str]:
        value = row.cells.get(self._answer_column)
        return [row.as_text(item, self._answer_column) for item in (value if isinstance(value, list) else [value])]

    def _likely_metric(self, files: list[list[_Row]]) -> str:
        if any(self._choice_columns(rows[0]) for rows in files):
            return "choice"
        keys = [(row, answer_key(answer)) for rows in files for row in rows for answer in self._answers(row)]
        others = [(row, key) for row, key in keys if not _LOOKS_NUMERIC.fullmatch(key)]
        # One mistyped number must not change how all the others are scored.
        if 0 < len(others) < len(keys) / 2:
            raise InputError(
                f"{others[0][0].source}: most answers are numbers, but {others[0][1]!r:.60} is not one. Correct it, or "
                'set `metric`, such as to "any_of".'
            )
        return "any_of" if others else "number"

    def _questions(self, rows: list[_Row], metric: str) -> list[Question]:
        columns = self._choice_columns(rows[0])
        template = self.prompt or _PROMPTS.get("choice" if columns else metric, "{question}")
        fields, choices = _fields(template), [_choices(row, columns) if columns else [] for row in rows]
        if not self.messages and bool(columns) != bool({_CHOICES, *columns} & {*fields}):
            fix = "Add {choices} to it" if columns else "Name their columns with `choices`"
            raise InputError(f"{rows[0].source}: the prompt would not show the choices. {fix}.")
        answers = [self._answers(row) for row in rows]
        if columns and metric == "choice":
            answers = self._letters(rows, answers, choices)
        return [
            Question(row.items(self.messages) if self.messages else _filled(template, row, own), key, source=row.source)
            for row, own, key in zip(rows, choices, answers, strict=True)
        ]

    def _choice_columns(self, row: _Row) -> Sequence[str]:
        if self.choices is not None:
            return self.choices
        listed = [name for name in (_CHOICES, "options") if name in row.cells]
        numbered = [name for name in row.cells if re.fullmatch(r"(choice|option)[ _]?([0-9]+|[a-z])", name)]
        letters = list(takewhile(row.cells.__contains__, ascii_uppercase.lower()))
        # By their names, since a file may have its columns in any order.
        return listed[:1] or sorted(numbered, key=lambda name: (len(name), name)) or (letters if letters[2:] else [])

    def _letters(self, rows: list[_Row], answers: list[list[str]], choices: list[list[str]]) -> list[list[str]]:
        """A file writes its answers in one way. If two ways fit every row and disagree, the user must say which."""
        readings = {
            name: [
                [ascii_uppercase[n] if 0 <= (n := _READINGS[name](answer, own)) < len(own) else "" for answer in key]
                for key, own in zip(answers, choices, strict=True)
            ]
            for name in ([self.answers_are] if self.answers_are else _READINGS)
        }
        fitting = [name for name, letters in readings.items() if all(map(all, letters))]
        if not fitting:
            name = max(readings, key=lambda name: sum(map(all, readings[name])))
            bad = next(number for number, letters in enumerate(readings[name]) if not all(letters))
            raise InputError(
                f"{rows[bad].source}: the answer {', '.join(answers[bad])!r:.60} names none of its {len(choices[bad])} "
                f"choices, with answers read as {name}. Correct it, or set `answers_are`."
            )
        if any(readings[name] != readings[fitting[0]] for name in fitting):
            options = " or ".join(f'"{name}"' for name in fitting)
            raise InputError(
                f"{rows[0].source}: the file's answers can be read in two ways. Set `answers_are` to {options}."
            )
        return readings[fitting[0]]


def _choices(row: _Row, columns: Sequence[str]) -> list[str]:
    values = row.items(columns[0]) if len(columns) == 1 else [row.cells.get(column) for column in columns]
    # A question may have fewer choices than the file has columns. A CSV row that ends early has lost its last cells.
    while values and values[-1] in ("", None) and all(column in row.cells for column in columns):
        values = values[:-1]
    if not 2 <= len(values) <= len(ascii_uppercase):
        raise InputError(f"{row.source} has {len(values)} choice(s) in {', '.join(columns)}. Give 2 to 26.")
    return [row.as_text(value, columns[min(number, len(columns) - 1)]) for number, value in enumerate(values)]


def _whole_number(answer: str) -> int:
    """A spreadsheet or a data frame may write 2 as 2.0."""
    return int(found[1]) if (found := re.fullmatch(r"([0-9]{1,2})(\.0+)?", answer)) else -1


@cache
def _parts(template: str) -> list[tuple[str, str]]:
    """Each stretch of text, with the column that follows it. A name is never evaluated, as `str.format` would do."""
    fix = "Write a column as {name}, and double any other brace."
    with reading(f"The prompt {template!r:.80} is not a template. {fix} Python says"):
        parts = list(Formatter().parse(template))
    if any(name == "" or spec or conversion for _, name, spec, conversion in parts):
        raise InputError(f"The prompt {template!r:.80} has braces that name no column. {fix}")
    return [(text, (name or "").strip().lower()) for text, name, _, _ in parts]


def _fields(template: str) -> list[str]:
    return [name for _, name in _parts(template) if name]


def _filled(template: str, row: _Row, choices: list[str]) -> str:
    listed = lettered(choices)
    return "".join(text + (listed if name == _CHOICES else name and row.text(name)) for text, name in _parts(template))


def lettered(choices: Sequence[str]) -> str:
    return "\n".join(f"{letter}. {choice}" for letter, choice in zip(ascii_uppercase, choices, strict=False))


def matching_files(pattern: Path) -> list[Path]:
    """`*` stands for any part of a name. The folders before it may have other characters that a glob would read."""
    folder = Path(*takewhile(lambda part: "*" not in part, pattern.parts))
    if folder == pattern:
        return [pattern]
    if not (found := sorted(path for path in folder.glob(str(pattern.relative_to(folder))) if path.is_file())):
        raise InputError(f"no file matches {pattern}. A path counts from the gate file's folder.")
    return found
