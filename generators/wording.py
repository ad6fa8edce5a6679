"""The sentences of RULER's prompts, from a data file that a team can replace."""

import json
from importlib.resources import files
from pathlib import Path
from string import Formatter
from typing import Annotated

from pydantic import AfterValidator, Field

from releasegate.generators.atoms import AtomType
from releasegate.generators.inputs import Strict, read_text, reading

_CREDITS = {"source", "license", "copyright", "citation", "notes"}


def slots(*required: str, optional: tuple[str, ...] = ()) -> AfterValidator:
    def check(text: str) -> str:
        found = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
        if unknown := set(found) - {*required, *optional}:
            raise ValueError(f"unknown slot {{{min(unknown)}}}; the slots here are {[*required, *optional]}")
        if missing := set(required) - set(found):
            raise ValueError(f"add the slot {{{min(missing)}}}")
        if "context" in required and text.count("{context}") != 1:
            raise ValueError("write {context} exactly once")
        return text

    return AfterValidator(check)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("this is empty; give it a text")
    return text


Words = Annotated[str, AfterValidator(_not_blank)]
_QueryTemplate = Annotated[str, slots("context", "query")]
_QueryPrefix = Annotated[str, slots(optional=("query",))]
_NiahTemplate = Annotated[str, slots("context", "query", optional=("type_needle_v",))]
_NiahPrefix = Annotated[str, slots(optional=("query", "type_needle_v"))]
_Assignment = Annotated[str, slots("name", "value")]


class _Section(Strict):
    tokens_to_generate: int = Field(ge=1)


class _Noun(Strict):
    plural: Words
    singular: Words


class NiahWording(_Section):
    template: _NiahTemplate
    answer_prefix: _NiahPrefix
    template_singular: _NiahTemplate
    answer_prefix_singular: _NiahPrefix
    needle: Annotated[str, slots("key", "value", optional=("type_needle_v",))]
    value_noun: dict[AtomType, _Noun]
    query_separator: str
    query_last_separator: str


class VtWording(_Section):
    template: Annotated[str, slots("context", "query", optional=("num_v",))]
    answer_prefix: Annotated[str, slots(optional=("query", "num_v"))]
    first_statement: _Assignment
    hop_statement: Annotated[str, slots("name", "previous")]


class CweWording(_Section):
    template: Annotated[str, slots("context", optional=("count",))]
    answer_prefix: Annotated[str, slots(optional=("count",))]
    item: Annotated[str, slots("word", optional=("i",))]


class FweWording(_Section):
    template: Annotated[str, slots("context")]
    answer_prefix: Annotated[str, slots()]
    noise_word: Words


class QueryWording(_Section):
    template: _QueryTemplate
    answer_prefix: _QueryPrefix


class QaWording(QueryWording):
    document_header: Annotated[str, slots(optional=("i",))]
    document_separator: str


class FinalValueWording(QueryWording):
    statement: _Assignment


class Wording(Strict):
    noise_sentence: Words
    niah: NiahWording
    vt: VtWording
    cwe: CweWording
    fwe: FweWording
    qa: QaWording
    final_value: FinalValueWording
    word_count: QueryWording


def builtin_text(name: str) -> str:
    return files("releasegate.generators.data").joinpath(name).read_text(encoding="utf-8")


def load_wording(path: Path | None = None) -> Wording:
    """The built-in wording, with each section that the file at `path` holds in place of its own."""
    sections = json.loads(builtin_text("wording.json"))
    with reading(path):
        if path:
            replacement = json.loads(read_text(path))
            if not isinstance(replacement, dict):
                raise ValueError("a wording file is one JSON object of sections")
            sections |= {name: section for name, section in replacement.items() if name not in _CREDITS}
        return Wording.model_validate(sections)
