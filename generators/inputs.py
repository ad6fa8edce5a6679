"""Reading what users supply, with errors that name the value and the fix."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

MAX_FILE_BYTES = 8 * 1024**3
_MAY_HOLD_A_KEY = re.compile(r"(\b|_)(url|engine_args|body)\b")


class InputError(Exception):
    """Something the user supplied cannot be used. The message is shown without a traceback."""


class Strict(BaseModel):
    """A table of settings in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn a failure to open, decode or validate `source` into an `InputError`."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{source}: {_describe(error)}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{source} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{source}: {error}") from None


def read_text(path: Path) -> str:
    with reading(path):
        check_size(path)
        return path.read_text(encoding="utf-8-sig")


class Line(NamedTuple):
    number: int
    offset: int


def find_rows(path: Path, most: int | None = None) -> list[Line]:
    """Where each row of a JSON Lines file starts, so that long prompts need not stay in memory."""
    rows, offset = [], 0
    with reading(path), path.open("rb") as lines:
        check_size(path)
        for number, line in enumerate(lines, 1):
            if line.decode("utf-8-sig").strip():
                rows.append(Line(number, offset))
            if len(rows) == most:
                break
            offset += len(line)
    return rows


def read_row[Row: BaseModel](path: Path, line: Line, row_type: type[Row]) -> Row:
    with reading(f"{path}, line {line.number}"), path.open("rb") as lines:
        lines.seek(line.offset)
        return row_type.model_validate_json(lines.readline().decode("utf-8-sig"))


def read_rows[Row: BaseModel](path: Path, row_type: type[Row]) -> list[Row]:
    rows = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        with reading(f"{path}, line {number}"):
            rows += [row_type.model_validate_json(line)] if line.strip() else []
    return rows


def digest(*parts: str | bytes) -> str:
    """A fingerprint of the parts, in which their boundaries count."""
    outer = hashlib.sha256()
    for part in parts:
        outer.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return outer.hexdigest()[:32]


def check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(f"{path} holds {size:,} bytes; the limit is {MAX_FILE_BYTES:,}. Use a smaller file.")


def _describe(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:5]:
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "unknown key; check its spelling and its table, or remove it"
        elif problem["type"] not in ("missing", "value_error") and not _MAY_HOLD_A_KEY.search(place):
            message += f", got {problem['input']!r:.80}"
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
