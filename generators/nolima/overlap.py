"""Words that texts share: between a question and its needle, and between needles and a haystack."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import snowballstemmer

from releasegate.generators.nolima.needles import NAME_SLOT, Needle

OVERLAP_LIMIT = 0.2
_STOP_WORDS = frozenset(
    """a about after all am an and any are as at be been before being but by can cannot could did do does for from had
    has have he her hers him his how i if in into is it its may me might must my no not of on or our out s shall she
    should so some t than that the their them then there these they this those to too up us was we were what when where
    which who whom whose why will with would you your""".split()
)
_stem = cache(snowballstemmer.stemmer("english").stemWord)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.replace(NAME_SLOT, "").lower())


def stems(text: str) -> dict[str, str]:
    """The words of the text that are not stop words, by stem."""
    return {_stem(word): word for word in _words(text) if word not in _STOP_WORDS}


def overlap(question: str, needle: str) -> tuple[float, list[str]]:
    """The share of the question's words that the needle has, and those words."""
    asked, held = stems(question), stems(needle)
    shared = [word for stem, word in asked.items() if stem in held]
    return len(shared) / max(1, len(asked)), shared


class Conflicts:
    """Finds sentences that hold a needle's name, answer or keyword, or most of the words of one of its questions."""

    def __init__(self, needles: Sequence[Needle]) -> None:
        # Each clue is a set of stems, how many of them make a match, and the text to blame.
        clues: dict[frozenset[str], tuple[int, str]] = {}
        for needle in needles:
            for question in needle.questions.values():
                clues[frozenset(stems(question))] = max(2, len(stems(question)) // 2 + 1), question
        for needle in needles:
            for phrase in (*needle.names, *needle.answers, *needle.keywords):
                clues[frozenset(stems(phrase))] = len(stems(phrase)), phrase
        self._clues = list(clues.values())
        self._clues_by_stem = defaultdict(list)
        for number, clue in enumerate(clues):
            for stem in clue:
                self._clues_by_stem[stem].append(number)

    def found_in(self, sentence: str) -> list[str]:
        hits = Counter(number for stem in stems(sentence) for number in self._clues_by_stem.get(stem, ()))
        return [self._clues[number][1] for number, count in hits.items() if count >= self._clues[number][0]]
