"""Rows of a CSV, JSON or JSON Lines file, as users really save them."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from releasegate.generators.inputs import InputError, read_text, reading

Columns = Mapping[str, Sequence[str]]
"""The columns that a table must have, each with the headings that it may go by."""
Cells = dict[str, Any]
"""By column, or by lower-case heading for the other cells. Numbers stay text, as they were written."""


def read_table(path: Path, columns: Columns) -> Iterator[tuple[str, Cells]]:
    """Each row, after its place in the file."""
    names = {heading: column for column, headings in columns.items() for heading in headings}
    with reading(path):
        for place, pairs in _rows(path, columns):
            cells: Cells = {}
            for heading, value in pairs:
                column = names.get(_heading(heading), _heading(heading))
                if column in columns and column in cells:
                    raise InputError(f"{path}, {place} has the {column} twice, the second as {heading!r}. Keep one.")
                cells[column] = value
            yield place, cells


def _rows(path: Path, columns: Columns) -> Iterator[tuple[str, Iterable[tuple[str, Any]]]]:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix == ".json":
        if not isinstance(rows := _json(text), list):
            raise InputError(f"{path} is not a JSON list. Write a list of objects with {', '.join(columns)}.")
        yield from ((f"item {number}", _pairs(row)) for number, row in enumerate(rows, 1))
    elif suffix in (".jsonl", ".ndjson"):
        for number, line in enumerate(text.split("\n"), 1):
            with reading(f"{path}, line {number}"):
                if line.strip():
                    yield f"line {number}", _pairs(_json(line))
    else:
        yield from _separated_rows(path, text, columns)


def _json(text: str) -> Any:
    return json.loads(text, parse_float=str, parse_int=str)


def _pairs(row: Any) -> Iterable[tuple[str, Any]]:
    return row.items() if isinstance(row, dict) else ()


def _separated_rows(path: Path, text: str, columns: Columns) -> Iterator[tuple[str, Iterable[tuple[str, str]]]]:
    """The header's place and separator are those that give the columns."""

    def is_header(row: list[str]) -> bool:
        return all({*headings} & {*map(_heading, row)} for headings in columns.values())

    for separator in ",;\t|":
        lines = io.StringIO(text)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            header = next(filter(is_header, islice(reader, 50)), None)
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None
        if header:
            yield from _rows_under(header, path, lines.readlines(), reader.line_num, separator)
            return
    wanted = ", ".join(" or ".join(headings) for headings in columns.values())
    raise InputError(f"{path} has no header with the columns {wanted}. Add one, or name it .json or .jsonl.")


def _rows_under(
    header: list[str], path: Path, lines: list[str], header_line: int, separator: str
) -> Iterator[tuple[str, Iterable[tuple[str, str]]]]:
    # Unless it is strict, the reader lets a stray quote swallow the rows after it.
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    try:
        for row in reader:
            place, spanned = f"line {header_line + start + 1}", lines[start : reader.line_num]
            if "".join(row[len(header) :]).strip():
                raise InputError(f"{path}, {place} has too many cells. Quote those with {separator!r}.")
            # A second stray quote closes the first. With two columns, any prose could look like this.
            if len(header) > 2 and spanned[1:] and all(line.count(separator) == len(header) - 1 for line in spanned):
                raise csv.Error(f"a quote joins {len(spanned)} lines that each look like a row")
            if "".join(row).strip() and row != header:
                yield place, zip(header, row, strict=False)
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {header_line + start + 1}: {error}. Remove the stray quote, or quote the whole cell and "
            "double each quote in it."
        ) from None


def _heading(cell: str) -> str:
    return cell.strip().lower()
