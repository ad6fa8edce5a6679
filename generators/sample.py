"""What a generator hands on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from releasegate.generators.inputs import digest

NameMetric = Literal["contains", "exact", "last_line_contains", "last_line_exact"]
NumberMetric = Literal["first_number", "number", "own_turn_number"]
Metric = Literal["recall", "any_of", "word_recall", "any_word", "choice", "f1"] | NameMetric | NumberMetric
CUED_METRICS = ("choice", "number", "f1")
"""For these, a model without a chat template continues "Answer:", and its first paragraph is scored."""
Tokens = NDArray[np.int32]
Message = Mapping[str, str]
"""A turn of a conversation, with the keys `role` and `content`."""
SOURCE = "source"
"""The trait that says where a team's own question is, such as its file and line."""
_QUESTION_CHARACTERS = 300


@dataclass(frozen=True)
class Scorer:
    """A team's own metric. Replies to it are never cut short, so the cache can serve them to any version of it."""

    function: Callable[[str, Sequence[str]], float] = field(repr=False, compare=False)
    version: str = field(repr=False)
    """A hash of its code."""


TWINS = "twins"
"""The input of a contamination plan whose controls are its items' twins."""
SCORER_VERSION = "scorer version"
# Raise a version with any change to how a reply is scored, or to when its score is settled.
_METRIC_VERSIONS: dict[Metric | Scorer, int] = {"first_number": 2}
_QUESTION_VERSION = 2


def scorer_versions(metric: Metric | Scorer, is_question: bool = False) -> dict[str, str]:
    """For a plan's inputs and the cache key. A scorer that has never changed adds nothing, so both stay valid."""
    versions = [_METRIC_VERSIONS.get(metric), _QUESTION_VERSION if is_question else None]
    return {SCORER_VERSION: ".".join(map(str, filter(None, versions)))} if any(versions) else {}


def sample_name(task: str, index: int, traits: Mapping[str, str]) -> str:
    return f"{task} #{index}" + (f" ({traits[SOURCE]})" if SOURCE in traits else "")


def shared_prefix(first: Tokens, second: Tokens) -> int:
    length = min(len(first), len(second))
    differences = np.flatnonzero(first[:length] != second[:length])
    return int(differences[0]) if len(differences) else length


@dataclass(frozen=True, eq=False)
class Prompt:
    message: str
    """The user's turn."""
    answer_prefix: str
    """The start of the assistant's turn, which the model continues."""
    text: str
    """All that the model sees, with the chat template and the answer prefix."""
    tokens: Tokens
    history: Sequence[Message] = ()
    """The messages before the user's turn, with the system prompt."""
    shared: int = 0
    """How many of its first tokens are a context on which other questions will be asked too."""
    context: str = ""
    """A hash of those tokens."""
    surplus: int = 0
    """Without a tokenizer, `tokens` are the text's bytes. This is the model's count less theirs."""

    @property
    def size(self) -> int:
        """In the model's tokens."""
        return len(self.tokens) + self.surplus

    @property
    def digest(self) -> str:
        return digest(self.tokens.astype("<i4").tobytes())


@dataclass(frozen=True, eq=False)
class Passage:
    """A text whose likelihood is wanted."""

    tokens: Tokens
    start: int
    """The first token that is scored. It is never the very first."""


@dataclass(frozen=True, eq=False)
class Sample:
    prompt: Prompt
    references: tuple[str, ...]
    metric: Metric | Scorer
    budget: int
    """The most tokens that the model may generate."""
    depth: float | None = None
    """Where the one place that holds the answer lies in the context, from 0 to 1."""
    rivals: tuple[str, ...] = ()
    """Other candidates. Under a `NameMetric`, an answer that names one is wrong."""
    traits: dict[str, str] = field(default_factory=dict)
    """What reports may split the scores by."""
    question: str = ""
    """A team's own question. A reply may restate it, and is scored without it."""

    @property
    def short_question(self) -> str:
        """For reports. A long prompt has its question in its last lines."""
        ending = (self.question or self.prompt.message)[-_QUESTION_CHARACTERS:].strip()
        if self.question:
            return ending if len(self.question) <= _QUESTION_CHARACTERS else f"...{ending}"
        lines = ending.splitlines() or [""]
        asking = (line for line in reversed(lines) if "?" in line or line.startswith("Question: "))
        return next(asking, lines[-1]).strip()


class Samples(Protocol):
    """The fixed plan of one task at one length, in random order.

    A plan may also have:
    - `sharing_order`, its indices in the order that an exhaustive run should ask for them;
    - `is_whole`, true if it holds every sample of a fixed benchmark;
    - `is_column`, true if its length is only an upper bound on its prompts, and so may exceed the model's window;
    - `is_repeatable`, true if `inputs` and the package's own code settle every sample and its score;
    - `per_context`, the number of consecutive samples that share a context;
    - `tokens`, the size of all its prompts, if its length does not tell that.
    """

    @property
    def task(self) -> str: ...

    @property
    def length(self) -> int: ...

    @property
    def inputs(self) -> dict[str, str]:
        """By name, all that the samples depend on beside the tokenizer. Runs compare only where these agree."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Sample: ...

    def check(self) -> None:
        """Raise `InputError` if some sample of the plan cannot be built or run."""
