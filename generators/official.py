"""RULER's JSON Lines files, as it, NeMo-Skills and lm-eval write them: replaying them, and writing ours as such."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from releasegate.generators.atoms import seeded
from releasegate.generators.inputs import InputError, Line, digest, find_rows, read_row
from releasegate.generators.lengths import K, length_label, parse_length
from releasegate.generators.niah import Niah
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.ruler import RulerSamples
from releasegate.generators.sample import Sample, scorer_versions
from releasegate.generators.task import Task
from releasegate.generators.wording import Wording, Words

FILE_NAME = "validation.jsonl"
_FILE_NAMES = (FILE_NAME, "test.jsonl")
_PREFIX_KEYS = ("answer_prefix", "generation", "gen_prefix")
_RESULT_KEYS = ("predicted_answer", "is_correct", "num_generated_tokens")
# Official QA prompts can be well short of their length; a whole file under this share is in the wrong folder.
_LEAST_FILL = 0.5


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    input: Words = Field(validation_alias=AliasChoices("input", "question"))
    outputs: list[Words] = Field(min_length=1, validation_alias=AliasChoices("outputs", "expected_answer"))
    answer_prefix: str = Field("", validation_alias=AliasChoices(*_PREFIX_KEYS))

    @model_validator(mode="before")
    @classmethod
    def _check_prefix(cls, row: Any) -> Any:
        if not isinstance(row, dict):
            return row
        prefixes = {key: row[key] for key in _PREFIX_KEYS if row.get(key)}
        if len({str(prefix).strip() for prefix in prefixes.values()}) > 1:
            raise ValueError(f"{' and '.join(prefixes)} give different answer prefixes; keep one")
        if "generation" in prefixes and (found := [key for key in _RESULT_KEYS if key in row]):
            raise ValueError(f"it has {found[0]}, so its generation is a model's reply; replay the prepared data")
        return {key: value for key, value in row.items() if key in prefixes or key not in _PREFIX_KEYS}


class _Origin(BaseModel):
    """What a row tells of the tool that made it."""

    input: str | None = None
    length: int | None = None


def official_row(samples: RulerSamples, index: int, with_template: bool = True) -> dict[str, Any]:
    sample = samples[index]
    text = sample.prompt.text.removesuffix(sample.prompt.answer_prefix) if with_template else sample.prompt.message
    length = sample.prompt.size + sample.budget
    row = {
        "index": index,
        "input": text,
        "outputs": list(sample.references),
        "length": length,
        "length_w_model_temp": length,
        "answer_prefix": sample.prompt.answer_prefix,
    }
    if isinstance(samples.settings, Niah):
        row["token_position_answer"] = samples.format.count(text[: text.index(sample.references[0])])
    return row


def find_replay_files(folder: Path) -> dict[tuple[str, int], Path]:
    """The files of `folder` by task and length."""
    found: dict[tuple[str, int], Path] = {}
    for group, paths in _files_by_group(folder).items():
        length = _length_of(group, paths)
        for path in paths:
            if found.setdefault(case := (path.parent.name, length), path) != path:
                raise InputError(f"{found[case]} and {path} are the same task and length. Keep one.")
    return found


def needs_chat_template(folder: Path) -> bool:
    """Official RULER's `input` holds the chat wrapper. NeMo-Skills writes a bare `question`, and wraps it later."""
    paths = (path for group in _files_by_group(folder).values() for path in group)
    kinds = {read_row(path, line, _Origin).input is None: path for path in paths for line in find_rows(path, 1)}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} holds bare questions, and {kinds[False]} whole prompts. Replay them from separate folders."
        )
    return True in kinds


def _files_by_group(folder: Path) -> dict[Path, list[Path]]:
    """By the folder of their length or setup, which may be `folder` itself."""
    groups: dict[Path, list[Path]] = {}
    for path in sorted([*folder.glob("[!.]*/*.jsonl"), *folder.glob("[!.]*/[!.]*/*.jsonl")]):
        if path.name in _FILE_NAMES:
            groups.setdefault(path.parent.parent, []).append(path)
        elif folder != path.parent.parent and not any(path.with_name(name).exists() for name in _FILE_NAMES):
            raise InputError(f"{path} would be left out. Name it {' or '.join(_FILE_NAMES)}.")
    if not groups:
        raise InputError(f"{folder} has no file to replay. Lay it out as {folder}/<length>/<task>/{FILE_NAME}.")
    return groups


def _length_of(group: Path, paths: list[Path]) -> int:
    """From a name such as 4096 or llama_128k, or else from the lengths that the rows state."""
    if named := re.fullmatch(r"([0-9]+)|(?:.*[-_])?([0-9]+ ?k)|(1m)", group.name, re.IGNORECASE):
        return parse_length(next(filter(None, named.groups())))
    if not (
        longest := max(
            (read_row(path, line, _Origin).length or 0 for path in paths for line in find_rows(path)), default=0
        )
    ):
        raise InputError(f"Neither the name of {group} nor its rows give a length. Name it like 4096 or setup_4k.")
    # Generators stay a little under the length that they are given.
    return parse_length(-(-longest // K) * K)


@dataclass(frozen=True)
class ReplaySamples:
    """A file's rows in a seeded random order: the verdict needs one, and official files follow their source's."""

    task: str
    settings: Task
    length: int
    path: Path
    limit: int | None
    seed: int
    wording: Wording
    format: PromptFormat
    window: int | None

    @cached_property
    def inputs(self) -> dict[str, str]:
        rows = (digest(read_row(self.path, line, _Row).model_dump_json()) for line in find_rows(self.path))
        return {
            "seed": str(self.seed),
            "data": f"replay {digest(*rows)[:12]}",
            "answer budget": str(self._budget),
            **scorer_versions(self.settings.metric),
        }

    @property
    def is_whole(self) -> bool:
        return not self.limit or self.limit == len(find_rows(self.path))

    @property
    def _budget(self) -> int:
        return self.settings.budget(self.wording) + self.format.thinking.budget

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> Sample:
        sample = self._sample(read_row(self.path, self._rows[index], _Row))
        needed = sample.prompt.size + sample.budget
        if self.window and needed > self.window:
            raise InputError(
                f"{self.path}, line {self._rows[index].number}: prompt and answer need {needed} tokens, but the "
                f"model's window is {self.window}. Build the file with this model's tokenizer and template."
            )
        return sample

    def check(self) -> None:
        characters = [len(read_row(self.path, place, _Row).input) for place in self._rows]
        longest = self[characters.index(max(characters))].prompt.size
        if longest < _LEAST_FILL * self.length:
            raise InputError(
                f"{self.path}: the longest prompt has {longest} tokens, too few to test {length_label(self.length)}. "
                "Move the file to the folder of its real length."
            )

    @cached_property
    def _rows(self) -> list[Line]:
        rows = find_rows(self.path)
        if len(rows) < (self.limit or 1):
            raise InputError(
                f"{self.path} has {len(rows)} samples, but needs {self.limit or 1}. Plan fewer, or add some."
            )
        seeded(self.seed, self.task, self.length, "replay").shuffle(rows)
        return rows[: self.limit]

    def _sample(self, row: _Row) -> Sample:
        prefix = row.answer_prefix
        # Tools trim the prefix to follow a template. Straight after a question, it needs its space back.
        if prefix[:1].strip() and row.input.endswith(("?", ".")) and not self.format.is_chat:
            prefix = f" {prefix}"
        prompt = self.format.render(row.input, prefix)
        return Sample(prompt, tuple(row.outputs), self.settings.metric, self._budget)
