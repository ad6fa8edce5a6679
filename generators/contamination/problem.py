"""A benchmark's problem, and its plain text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal, Self, get_args

from releasegate.generators.benchmark_files import lettered
from releasegate.generators.inputs import digest

Form = Literal["original", "rephrased", "translated", "perturbed"]
FORMS: tuple[Form, ...] = get_args(Form)
QUESTION_CUE, ANSWER_CUE = "Question: ", "\nAnswer: "
_FULL_WIDTH = {0xFF10 + digit: str(digit) for digit in range(10)}


@dataclass(frozen=True)
class Problem:
    id: str
    """Shared by all forms of a problem, and by its twin."""
    question: str
    answer: str
    """Empty for code, whose solution continues the question."""
    solution: str = ""
    options: tuple[str, ...] = ()
    """Of a multiple-choice question, which ends with them."""

    @classmethod
    def with_options(cls, name: str, stem: str, options: Sequence[str], right: int) -> Self:
        answer = f"{ascii_uppercase[right]}. {options[right]}"
        return cls(name, f"{stem}\n{lettered(options)}", answer, options=tuple(options))

    @property
    def text(self) -> str:
        """No chat template: after a plain cue the number comes next, where a chat turn would open with prose."""
        return f"{QUESTION_CUE}{self.question}{ANSWER_CUE}{self.answer}\n"

    @property
    def digest(self) -> str:
        return digest(self.text)


def as_number(answer: str) -> str | None:
    """The answer as a model would write it, or None if it is not a plain number."""
    answer = re.sub(r"(?<=[0-9])\s(?=[0-9]{3})", ",", answer).translate(_FULL_WIDTH)
    bare = re.sub(r"^\\boxed\{(.*)\}$", r"\1", answer.strip().strip("$")).replace("\N{MINUS SIGN}", "-")
    bare = bare.replace(",\\!", ",").replace("{,}", ",").removeprefix("\\$")
    match = re.fullmatch(r"(-?)([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,30})(\.[0-9]{1,30})?", bare)
    if not match:
        return None
    sign, whole, decimals = match.groups("")
    return f"{sign}{int(whole.replace(',', ''))}{decimals.rstrip('0').rstrip('.')}"
