"""Numbers as replies and answer keys write them."""

import re
from fractions import Fraction

# All that belongs to one number, so that no part of 3.75, -5, 1/2 or 2e9 passes for another.
NUMBER = re.compile(
    r"(?:(?<![\w-])(?P<minus>[-\N{MINUS SIGN}\N{EN DASH}])[$€£]?)?"
    r"(?P<digits>(?:(?<![\w.])\.)?(?<![A-Za-z0-9])[0-9]+(?:[.,/][0-9]+)*(?:[eE][-+]?[0-9]+)?)"
)
_WELL_FORMED = re.compile(
    r"([0-9]{0,100}|[0-9]{1,3}(,[0-9]{3}){1,30})((\.[0-9]{1,100})?([eE][-+]?[0-9]{1,3})?|/[1-9][0-9]{0,99})"
)
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{([0-9]+)\}\{([0-9]+)\}")
_LATEX_SPACING = re.compile(r"\\[!,]|\\(?=[$%])")
_STATES = re.compile(r"(?i)(\\boxed|answer(\**:| is))([\s:*$€£({\[]|\\[(\[]|\\text(bf)?)*\Z")
# GSM8K's mark is also a Markdown heading, so the number must be all that follows it.
_MARKED = re.compile(r"####(?= *\$?-?[0-9.,]+ *$)", re.MULTILINE)
# The number begins a calculation, or numbers a step.
_GOES_ON = re.compile(r" *(?:[-+x\N{MULTIPLICATION SIGN}/=]|\*(?!\*)|\\times|\\cdot) *[$(]?[0-9]|[.)] +\*\*")


def first_number(text: str) -> Fraction | None:
    """None if the text has no number, or its first is a list, a date or the like."""
    return _value(NUMBER.search(text))


def answer_key(answer: str) -> str:
    """GSM8K's answers are worked solutions that end in `#### 18`."""
    return answer.rpartition("####")[2].strip()


def final_number(reply: str, is_cut_off: bool = False) -> Fraction | None:
    """The last number that a reply states as its answer, or else its last number, unless it never got to its end."""
    text = _LATEX_SPACING.sub("", _LATEX_FRACTION.sub(r"\1/\2", _MARKED.sub("Answer:", reply).replace("{,}", ",")))
    numbers = list(NUMBER.finditer(text))
    if is_cut_off and numbers and not text[numbers[-1].end() :].strip(".,/"):
        numbers.pop()
    stated = [
        number
        for number in numbers
        if _STATES.search(text[max(0, number.start() - 60) : number.start()]) and not _GOES_ON.match(text, number.end())
    ]
    candidates = stated or ([] if is_cut_off else numbers)
    return _value(candidates[-1]) if candidates else None


def _value(match: re.Match[str] | None) -> Fraction | None:
    if not (match and _WELL_FORMED.fullmatch(match["digits"])):
        return None
    return Fraction(match["digits"].replace(",", "")) * (-1 if match["minus"] else 1)
