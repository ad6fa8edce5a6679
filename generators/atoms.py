"""Seeded draws of keys, values and words."""

import re
import string
import uuid
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from random import Random
from typing import Literal

AtomType = Literal["words", "numbers", "uuids"]

_ONSETS = "b br c cl d dr f fr g gl h j k l m n p pr r s st t tr v w z".split()
_VOWELS = "aeiou"
_MIDDLES = "b ck d g l ld lm lv m mb n nd nt p r rd rl rn rv s sk t th v".split()
_ENDINGS = (
    "a ack ane ant ard ath avia ax eau ec eld em enne ero esk eth etta ey ia ick ide ier iff ino ion ira isk ith ius "
    "ix o ock ode off oli ond ora orn osa oth ov ow oy uck ula umb und ura us uth"
).split()
INVENTED_WORDS = len(_ONSETS) * len(_VOWELS) * len(_MIDDLES) * len(_ENDINGS)


def seeded(*parts: object) -> Random:
    """A generator that depends on its parts alone, in any process."""
    return Random(repr(parts))


def distinct[T](draw: Callable[[], T]) -> Iterator[T]:
    """Draws without repeats. The task settings' limits keep demand far below what `draw` can give."""
    seen: set[T] = set()
    while True:
        if (value := draw()) not in seen:
            seen.add(value)
            yield value


def atoms(kind: AtomType, rng: Random) -> Iterator[str]:
    if kind == "numbers":
        return distinct(lambda: str(rng.randint(1_000_000, 9_999_999)))
    if kind == "uuids":
        return distinct(lambda: str(uuid.UUID(int=rng.getrandbits(128), version=4)))
    adjectives, nouns = english("adjective"), english("noun")
    return distinct(lambda: f"{rng.choice(adjectives)}-{rng.choice(nouns)}")


def letter_codes(rng: Random, letters: int, alphabet: str = string.ascii_uppercase) -> Iterator[str]:
    return distinct(lambda: "".join(rng.choices(alphabet, k=letters)))


@cache
def english(*parts_of_speech: str) -> list[str]:
    """Plain lower-case words: an entry with a space or a hyphen would blur where a key or a list item ends."""
    # Read as data: importing the package decodes its lists in the locale's encoding, which can fail.
    lists = (distribution("wonderwords").locate_file(f"wonderwords/assets/{part}list.txt") for part in parts_of_speech)
    lines = (line.strip() for path in lists for line in Path(str(path)).read_text(encoding="utf-8").splitlines())
    return sorted({word for word in lines if re.fullmatch("[a-z]+", word)})


def invented_word(number: int) -> str:
    """A pronounceable word, different for each number under `INVENTED_WORDS`."""
    # A multiplier coprime to the count scatters neighbouring numbers without collisions.
    rest = number * 96_433 % INVENTED_WORDS
    word = ""
    for choices in (_ONSETS, _VOWELS, _MIDDLES, _ENDINGS):
        rest, position = divmod(rest, len(choices))
        word += choices[position]
    return word
