"""A problem with a numeric answer, and the text that a model is probed or trained with."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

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
    solution: str = ""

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
