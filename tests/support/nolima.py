"""Answers NoLiMa's built-in prompts from their text."""

import re
from functools import cache

from releasegate.generators.nolima.needles import load_needles


@cache
def _patterns():
    return [
        (question, re.compile(re.escape(needle.sentence).replace(r"\{CHAR\}", r"(\w+)")))
        for needle in load_needles()
        for question in needle.questions.values()
    ]


def find_needle(request):
    """The name that answers the question, and how deep in the haystack it stands, in percent."""
    _, haystack, *_, asked = request.prompt.message.split("\n\n")
    (match,) = {m.span(): m for q, pattern in _patterns() if q in asked and (m := pattern.search(haystack))}.values()
    return match[1], 100 * match.start() / (len(haystack) - len(match[0]))
