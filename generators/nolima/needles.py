"""Needle sets: the built-in one, and files in official NoLiMa's format."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from releasegate.generators.inputs import InputError, read_text, reading
from releasegate.generators.wording import Words, builtin_text, slots

NAME_SLOT = "{CHAR}"
DIRECT = "direct"


def composed(text: str) -> str:
    """Accents as models write them. A file from macOS may hold them decomposed, and its answers would never match."""
    return unicodedata.normalize("NFC", text).strip()


_Text = Annotated[str, AfterValidator(composed)]
_Phrase = Annotated[Words, AfterValidator(composed)]


@dataclass(frozen=True)
class Needle:
    """One fact and its questions. `{CHAR}` is left to be filled for each placement."""

    id: str
    sentence: str
    questions: dict[str, str]
    """By type: `direct`, `onehop`, `twohop` or another."""
    distractors: dict[str, str]
    names: tuple[str, ...]
    answers: tuple[str, ...]
    """The gold answers, if the sentence has no name to fill."""
    keywords: tuple[str, ...]
    inverted: bool
    template: str | None


class NeedleTest(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    input_args: list[_Text] = []
    gold_answers: Annotated[
        list[_Phrase], BeforeValidator(lambda v: v if isinstance(v, list) else [v] if v else [])
    ] = []


class NeedleEntry(BaseModel):
    """An entry of an official file. `conflicts` is this project's addition."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: str
    system_prompt: str | None = ""
    needle: _Phrase
    questions: dict[str, _Phrase] = Field(min_length=1)
    tests: dict[str, NeedleTest] = Field(min_length=1)
    character_set: list[_Phrase] = []
    distractors: dict[str, _Text] = {}
    task_template: Annotated[str, slots("haystack", "question")] | None = None
    conflicts: list[_Phrase] = []

    def needles(self) -> Iterator[Needle]:
        for test_id, test in self.tests.items():
            name, has_name = f"{self.id}_{test_id}", NAME_SLOT in self.needle
            if not (self.character_set if has_name else test.gold_answers):
                raise InputError(
                    f"Needle {name} has no answer. Give it {'character_set' if has_name else 'gold_answers'}."
                )
            yield Needle(
                id=name,
                sentence=_fill(self.needle, test.input_args, name),
                questions={kind: _fill(text, test.input_args, name) for kind, text in self.questions.items()},
                distractors={kind: _fill(text, test.input_args, name) for kind, text in self.distractors.items()},
                names=tuple(self.character_set) if has_name else (),
                answers=() if has_name else tuple(test.gold_answers),
                keywords=(*test.input_args, *self.conflicts),
                inverted=self.id.endswith("Inv"),
                template=self.task_template,
            )


ENTRIES = TypeAdapter(Annotated[list[NeedleEntry], Field(min_length=1)])


def _fill(template: str, arguments: Sequence[str], needle: str) -> str:
    def argument(slot: re.Match[str]) -> str:
        if not 1 <= int(slot[1]) <= len(arguments):
            raise InputError(
                f"Needle {needle} uses {slot[0]}, but has {len(arguments)} input_args. Add the missing one."
            )
        value = arguments[int(slot[1]) - 1]
        return value if slot.start() else value[:1].upper() + value[1:]

    return re.sub(r"\{([0-9]+)\}", argument, template)


@cache
def builtin_data() -> dict[str, Any]:
    return tomllib.loads(builtin_text("needles.toml"))


def _builtin_entries() -> Iterator[NeedleEntry]:
    for theme in builtin_data()["themes"]:
        for suffix, form in (("", "needle"), (" Inv", "inverted")):
            yield NeedleEntry(
                id=theme["name"] + suffix,
                needle=theme[form],
                questions={kind: theme[kind] for kind in (DIRECT, "onehop", "twohop")},
                tests={str(number): NeedleTest(input_args=row) for number, row in enumerate(theme["facts"], 1)},
                character_set=builtin_data()["names"],
                distractors=dict(zip(("onehop", "twohop"), theme["distractors"], strict=True)),
                conflicts=theme.get("conflicts", []),
            )


def load_needles(path: Path | None = None) -> list[Needle]:
    with reading(path):
        entries = ENTRIES.validate_json(read_text(path)) if path else _builtin_entries()
        return [needle for entry in entries for needle in entry.needles()]
