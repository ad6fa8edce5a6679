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


def first_number(text: str) -> Fraction | None:
    """None if the text has no number, or its first is a list, a date or the like."""
    match = NUMBER.search(text)
    if not (match and _WELL_FORMED.fullmatch(match["digits"])):
        return None
    return Fraction(match["digits"].replace(",", "")) * (-1 if match["minus"] else 1)
