"""Rows of a CSV, JSON, JSON Lines or Parquet file, as users really save them."""

import csv
import gzip
import io
import json
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from releasegate.generators.inputs import InputError, check_size, read_text, reading

Columns = Mapping[str, Sequence[str]]
"""The columns that a table must have, each with the headings that it may go by."""
Cells = dict[str, Any]
"""By column, or by lower-case heading for the other cells. Numbers stay text, as they were written."""
_SEPARATORS = ",;\t|"
_MOST_UNZIPPED = 2**29


class NoHeader(InputError):
    pass


def read_table(path: Path, columns: Columns, header: Sequence[str] | None = None) -> Iterator[tuple[str, Cells]]:
    """Each row, after its place in the file. `header` names the columns of a CSV file that has no header."""
    names = {heading: column for column, headings in columns.items() for heading in headings}
    with reading(path):
        for place, pairs in _rows(path, columns, header):
            cells: Cells = {}
            for heading, value in pairs:
                column = names.get(_heading(heading), _heading(heading))
                if column in columns and column in cells:
                    raise InputError(f"{path}, {place} has the {column} twice, the second as {heading!r}. Keep one.")
                cells[column] = value
            yield place, cells


def _rows(
    path: Path, columns: Columns, header: Sequence[str] | None
) -> Iterator[tuple[str, Iterable[tuple[str, Any]]]]:
    if (suffix := path.suffix.lower()) == ".parquet":
        yield from ((f"row {number}", row.items()) for number, row in enumerate(parquet_rows(path), 1))
        return
    text = _unzipped(path) if suffix == ".gz" else read_text(path)
    if suffix == ".gz":
        suffix = path.with_suffix("").suffix.lower()
    if suffix == ".json":
        if not isinstance(rows := _json(text), list):
            raise InputError(f"{path} is not a JSON list. Write a list of objects with {', '.join(columns)}.")
        yield from ((f"item {number}", _pairs(row)) for number, row in enumerate(rows, 1))
    elif suffix in (".jsonl", ".ndjson") or (suffix == ".txt" and text.lstrip().startswith("{")):
        for number, line in enumerate(text.split("\n"), 1):
            with reading(f"{path}, line {number}"):
                if line.strip():
                    yield f"line {number}", _pairs(_json(line))
    elif header:
        yield from _rows_without_header(path, text, list(header))
    else:
        yield from _separated_rows(path, text, columns)


def _unzipped(path: Path) -> str:
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(_MOST_UNZIPPED + 1)
    except EOFError, zlib.error:
        raise InputError(f"{path} is cut short or damaged. Copy it again.") from None
    if len(text) > _MOST_UNZIPPED:
        raise InputError(f"{path} unzips to more than {_MOST_UNZIPPED:,} characters. Unzip it, or use a smaller file.")
    return text


def parquet_rows(path: Path, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    from pyarrow import parquet

    with reading(path):
        check_size(path)
        for batch in parquet.ParquetFile(path).iter_batches(256, columns=columns):
            yield from batch.to_pylist()


def _json(text: str) -> Any:
    return json.loads(text, parse_float=str, parse_int=str)


def _pairs(row: Any) -> Iterable[tuple[str, Any]]:
    return row.items() if isinstance(row, dict) else ()


def _separated_rows(path: Path, text: str, columns: Columns) -> Iterator[tuple[str, Iterable[tuple[str, str]]]]:
    """The header's place and separator are those that give the columns."""

    def is_header(row: list[str]) -> bool:
        return all({*headings} & {*map(_heading, row)} for headings in columns.values())

    for separator in _SEPARATORS:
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
    raise NoHeader(f"{path} has no header with the columns {wanted}. Add one, or name it .json, .jsonl or .parquet.")


def _rows_without_header(path: Path, text: str, header: list[str]) -> Iterator[tuple[str, Iterable[tuple[str, str]]]]:
    """The separator is the one that gives the most of the first rows as many cells as `header` has."""

    def fitting_rows(separator: str) -> int:
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            return sum(len(row) >= len(header) and not "".join(row[len(header) :]) for row in islice(rows, 50))
        return 0

    return _rows_under(header, path, io.StringIO(text).readlines(), 0, max(_SEPARATORS, key=fitting_rows))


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
            if "".join(row).strip() and [*map(_heading, row)] != [*map(_heading, header)]:
                yield place, zip(header, row, strict=False)
            start = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {header_line + start + 1}: {error}. Remove the stray quote, or quote the whole cell and "
            "double each quote in it."
        ) from None


def _heading(cell: str) -> str:
    return cell.strip().lower()


def clean_text(cell: str) -> str:
    """Undo what editors and systems do to a text. Other spacing is kept, since a model may be sensitive to it."""
    text = unicodedata.normalize("NFC", cell.replace("\r\n", "\n").strip())
    return text if " " in text else text.replace("\N{NO-BREAK SPACE}", " ")
