"""Official RULER's JSON Lines files: replaying them, and writing our samples as such."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from releasegate.generators.atoms import seeded
from releasegate.generators.inputs import InputError, Line, digest, find_rows, read_row
from releasegate.generators.lengths import length_label, parse_length
from releasegate.generators.niah import Niah
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.ruler import RulerSamples
from releasegate.generators.sample import Sample
from releasegate.generators.task import Task
from releasegate.generators.wording import Wording, Words

FILE_NAME = "validation.jsonl"
# Official QA prompts can be well short of their length; a whole file under this share is in the wrong folder.
_LEAST_FILL = 0.5


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    input: Words
    outputs: list[Words] = Field(min_length=1)
    answer_prefix: str = ""


def official_row(samples: RulerSamples, index: int, with_template: bool = True) -> dict[str, Any]:
    sample = samples[index]
    text = sample.prompt.text.removesuffix(sample.prompt.answer_prefix) if with_template else sample.prompt.message
    length = len(sample.prompt.tokens) + sample.budget
    row = {
        "index": index,
        "input": text,
        "outputs": list(sample.references),
        "length": length,
        "length_w_model_temp": length,
        "answer_prefix": sample.prompt.answer_prefix,
    }
    if isinstance(samples.settings, Niah):
        row["token_position_answer"] = len(samples.format.encode(text[: text.index(sample.references[0])]))
    return row


def find_replay_files(folder: Path) -> dict[tuple[str, int], Path]:
    """The files of `folder` by task and length."""
    found: dict[tuple[str, int], Path] = {}
    for path in sorted(folder.glob("[!.]*/[!.]*/*.jsonl")):
        if not (path.parent / FILE_NAME).exists():
            raise InputError(f"{path} would be left out. Name it {FILE_NAME}.")
        if path.name == FILE_NAME:
            case = path.parent.name, parse_length(path.parent.parent.name)
            if found.setdefault(case, path) != path:
                raise InputError(f"{found[case]} and {path} are the same task and length. Keep one.")
    if not found:
        raise InputError(f"{folder} has no file to replay. Lay it out as {folder}/<length>/<task>/{FILE_NAME}.")
    return found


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
        return {"seed": str(self.seed), "data": f"replay {digest(*rows)[:12]}", "answer budget": str(self._budget)}

    @property
    def _budget(self) -> int:
        return self.settings.budget(self.wording) + self.format.thinking.budget

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> Sample:
        sample = self._sample(read_row(self.path, self._rows[index], _Row))
        needed = len(sample.prompt.tokens) + sample.budget
        if self.window and needed > self.window:
            raise InputError(
                f"{self.path}, line {self._rows[index].number}: prompt and answer need {needed} tokens, but the "
                f"model's window is {self.window}. Build the file with this model's tokenizer and template."
            )
        return sample

    def check(self) -> None:
        characters = [len(read_row(self.path, place, _Row).input) for place in self._rows]
        longest = len(self[characters.index(max(characters))].prompt.tokens)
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
        prompt = self.format.render(row.input, row.answer_prefix)
        return Sample(prompt, tuple(row.outputs), self.settings.metric, self._budget)
