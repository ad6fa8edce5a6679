"""The facts of one context. Every answer is a random number that only its own fact gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from random import Random

from releasegate.generators.atoms import distinct, english, letter_codes
from releasegate.generators.nolima.needles import NAME_SLOT, Needle, builtin_data, load_needles

BANDS = 4
"""Question number i of a context asks about the band i % BANDS, counted from the start of the context."""
OWN_TURN = "own turn"
"""A lookup with no question mark and no answer prefix. Without its chat template, a model adds the mark."""
# A small model gets mostly the first four kinds right, and a strong one starts to lose the others first.
_MIX = {
    "lookup": 2,
    OWN_TURN: 2,
    "similar keys": 3,
    "long value": 3,
    "overwritten": 2,
    "two hops": 2,
    "no shared words": 2,
}
MIX_SIZE = sum(_MIX.values())
_LONG_DIGITS, _SIMILAR_KEYS, _OTHER_GUESTS = 12, 2, 3

Placed = tuple[float, str]
"""A sentence, after its depth in the context from 0 to 1."""


@dataclass(frozen=True)
class Fact:
    kind: str
    question: str
    answer_prefix: str
    answer: str
    sentence: Placed
    """The one that holds the answer."""
    others: tuple[Placed, ...] = ()
    """Those that lead to it, or that are there to mislead."""


def draw_facts(rng: Random, count: int, has_turns: bool) -> list[Fact]:
    """`count` is a multiple of `MIX_SIZE`, and at most four times that. A base model has no turns."""
    kinds = [kind for kind, share in _MIX.items() for _ in range(share * count // MIX_SIZE)]
    kinds = ["lookup" if kind == OWN_TURN and not has_turns else kind for kind in kinds]
    rng.shuffle(kinds)
    writer = _Writer(rng)
    return [writer.fact(kind, number % BANDS) for number, kind in enumerate(kinds)]


@cache
def indirect_needles() -> list[list[Needle]]:
    """NoLiMa's built-in needles by theme. A context takes one of a theme, so that no question fits two."""
    needles = (needle for needle in load_needles() if not needle.inverted)
    return [list(own) for _, own in groupby(needles, lambda needle: needle.id.rpartition("_")[0])]


class _Writer:
    def __init__(self, rng: Random) -> None:
        self._rng, nouns = rng, [noun for noun in english("noun") if 4 <= len(noun) <= 8 and not noun.endswith("s")]
        self._keys = distinct(lambda: rng.choice(nouns))
        self._numbers = distinct(lambda: str(rng.randint(1000, 9999)))
        self._themes: Iterator[list[Needle]] = iter(rng.sample(indirect_needles(), len(indirect_needles())))

    def fact(self, kind: str, band: int) -> Fact:
        rng, key, value = self._rng, next(self._keys), next(self._numbers)
        depth, others = (band + rng.random()) / BANDS, list[Placed]()
        if kind == "no shared words":
            return self._indirect(kind, depth, value)
        asked, sentence = f"code of the {key}", _code(key, value)
        if kind == OWN_TURN:
            return Fact(kind, f"What is the {asked}", "", value, (depth, sentence))
        if kind == "long value":
            value = str(rng.randrange(10 ** (_LONG_DIGITS - 1), 10**_LONG_DIGITS))
            sentence = _code(key, value)
        elif kind == "similar keys":
            stem, endings = next(letter_codes(rng, 2)), letter_codes(rng, 1)
            own, *similar = (f"{key} {stem}{next(endings)}" for _ in range(1 + _SIMILAR_KEYS))
            asked, sentence = f"code of the {own}", _code(own, value)
            others = [(rng.random(), _code(other, next(self._numbers))) for other in similar]
        elif kind == "overwritten":
            asked, sentence = f"latest code of the {key}", f"The code of the {key} has now been changed to {value}."
            others = [(rng.random() * depth, _code(key, next(self._numbers)))]
        elif kind == "two hops":
            # Both sentences are in one band, so that a loss can be put down to that band.
            asked = f"code of the {(alias := next(self._keys))}"
            others = [((band + rng.random()) / BANDS, f"The {alias} has the same code as the {key}.")]
        return Fact(kind, f"What is the {asked}?", f"The {asked} is", value, (depth, sentence), tuple(others))

    def _indirect(self, kind: str, depth: float, value: str) -> Fact:
        rng, needle, bystanders = self._rng, self._rng.choice(next(self._themes)), builtin_data()["bystanders"]
        others = []
        # Without other guests, the answer could be guessed.
        for _ in range(_OTHER_GUESTS):
            look, thing, sentence = (rng.choice(bystanders[part]) for part in ("look", "thing", "sentences"))
            others.append((rng.random(), _about(sentence, next(self._numbers)).format(look=look, thing=thing)))
        question = needle.questions["onehop"].replace("character", "guest")
        return Fact(kind, question, "It is guest", value, (depth, _about(needle.sentence, value)), tuple(others))


def _code(key: str, value: str) -> str:
    return f"The code of the {key} is {value}."


def _about(sentence: str, guest: str) -> str:
    sentence = sentence.replace(NAME_SLOT, f"guest {guest}")
    return sentence[0].upper() + sentence[1:]
