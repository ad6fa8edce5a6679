"""A team's own facts, from a table to a needle set."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from releasegate.generators.atoms import seeded
from releasegate.generators.corpus import Corpus
from releasegate.generators.inputs import InputError, read_text, reading
from releasegate.generators.nolima.needles import NAME_SLOT, NeedleEntry, NeedleTest, builtin_data, composed
from releasegate.generators.nolima.overlap import OVERLAP_LIMIT, Conflicts, overlap, stems

_COLUMNS = ("fact", "question", "answer")
_MOST_FACTS, _MOST_CHARACTERS = 9999, 1000
_EXCERPTS_CHECKED = 500


@dataclass(frozen=True)
class Fact:
    place: str
    fact: str
    question: str
    answer: str

    def problem(self) -> str | None:
        share, shared = overlap(self.question, self.fact)
        if share >= OVERLAP_LIMIT:
            return f"overlap {share:.2f} is not under {OVERLAP_LIMIT}; reword the question without: {', '.join(shared)}"
        if (NAME_SLOT in self.fact) != (self.answer == NAME_SLOT):
            return f"{NAME_SLOT} must be in the fact and be the answer, or be in neither"
        if stems(self.answer) and stems(self.answer).keys() <= stems(self.question).keys():
            return "the question holds the answer; reword it"
        return None


def read_facts(path: Path) -> list[Fact]:
    with reading(path):
        facts = [_fact(path, place, row) for place, row in islice(_rows(path), _MOST_FACTS + 1)]
    if not 0 < len(facts) <= _MOST_FACTS:
        raise InputError(f"{path} must hold from 1 to {_MOST_FACTS:,} facts, but has {'more' if facts else 'none'}.")
    return facts


def _rows(path: Path) -> Iterator[tuple[str, Any]]:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix == ".json":
        if not isinstance(rows := json.loads(text, parse_float=str, parse_int=str), list):
            raise InputError(f"{path} is not a JSON list. Write a list of objects with {', '.join(_COLUMNS)}.")
        yield from ((f"item {number}", row) for number, row in enumerate(rows, 1))
    elif suffix in (".jsonl", ".ndjson"):
        for number, line in enumerate(text.split("\n"), 1):
            with reading(f"{path}, line {number}"):
                if line.strip():
                    yield f"line {number}", json.loads(line, parse_float=str, parse_int=str)
    else:
        yield from _table_rows(path, text)


def _table_rows(path: Path, text: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The header's place and separator are those that give the three columns."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            header = next((row for row in islice(reader, 50) if {*_COLUMNS} <= {*map(_heading, row)}), None)
            if header is None:
                continue
            if sum(_heading(cell) in _COLUMNS for cell in header) > len(_COLUMNS):
                raise InputError(f"{path} has one of the columns {', '.join(_COLUMNS)} twice. Keep one.")
            for row in reader:
                if "".join(row[len(header) :]).strip():
                    raise InputError(
                        f"{path}, line {reader.line_num} has too many cells. Quote those with {separator!r}."
                    )
                if "".join(row).strip() and row != header:
                    yield f"line {reader.line_num}", dict(zip(header, row, strict=False))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None
        return
    raise InputError(
        f"{path} has no header with the columns {', '.join(_COLUMNS)}. Add one, or name it .json or .jsonl."
    )


def _heading(cell: str) -> str:
    return cell.strip().lower()


def _fact(path: Path, place: str, row: Any) -> Fact:
    cells = {_heading(name): value for name, value in row.items()} if isinstance(row, dict) else {}
    for column in _COLUMNS:
        if not (isinstance(value := cells.get(column), str) and 0 < len(value.strip()) <= _MOST_CHARACTERS):
            wanted = f"a text of 1 to {_MOST_CHARACTERS} characters"
            raise InputError(f"{path}, {place}: the {column} must be {wanted}, not {value!r:.60}.")
    return Fact(place, *(composed(" ".join(cells[column].split())) for column in _COLUMNS))


def needle_entries(facts: list[Fact]) -> list[NeedleEntry]:
    """Rows with one fact and one answer become one needle, so that their questions share a context."""
    questions: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for fact in facts:
        questions[fact.fact, fact.answer][fact.question] = None
    return [
        NeedleEntry(
            id=f"{number:04}",
            system_prompt="",
            needle=fact,
            questions={f"question{place}": question for place, question in enumerate(asked, 1)},
            tests={"1": NeedleTest(input_args=[], gold_answers=[] if answer == NAME_SLOT else [answer])},
            character_set=builtin_data()["names"] if answer == NAME_SLOT else [],
        )
        for number, ((fact, answer), asked) in enumerate(questions.items(), 1)
    ]


def haystack_conflicts(entries: list[NeedleEntry], corpus: Corpus) -> dict[str, list[str]]:
    """By question or answer, the sentences that a run would leave out, from a 100k-token sample of the prose."""
    conflicts = Conflicts([needle for entry in entries for needle in entry.needles()])
    excerpts = islice(corpus.excerpts(seeded("conflicts")), _EXCERPTS_CHECKED)
    found = defaultdict(list)
    for sentence in dict.fromkeys(sentence for excerpt in excerpts for sentence in excerpt):
        for cause in conflicts.found_in(sentence):
            found[cause].append(sentence)
    return found
