"""The built-in corpus: essays and an encyclopedia, generated from the grammars in `data/`."""

import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from random import Random
from typing import Any

from releasegate.generators.atoms import INVENTED_WORDS, invented_word, seeded
from releasegate.generators.corpus import Prose, Question, QuestionSet
from releasegate.generators.inputs import digest
from releasegate.generators.wording import builtin_text

ENTRIES = 12_000
"""Enough for 1M tokens without a repeat."""
_ARTICLE = 40
_SLOT = re.compile(r"\{(\w+)\}")


def _expand(text: str, lookup: Callable[[str], str]) -> str:
    return _SLOT.sub(lambda slot: lookup(slot[1]), text)


def _capitalized(text: str) -> str:
    return text[0].upper() + text[1:]


@cache
def _essay_grammar() -> dict[str, list[str]]:
    return tomllib.loads(builtin_text("prose.toml"))


def essay_sentences(rng: Random) -> Iterator[str]:
    def lookup(symbol: str) -> str:
        return _expand(rng.choice(_essay_grammar()[symbol]), lookup)

    return (_capitalized(lookup("sentence")) for _ in count())


def essays() -> Prose:
    return Prose(essay_sentences(seeded("essays")), digest(repr(_essay_grammar())))


@cache
def _grammar() -> dict[str, Any]:
    return tomllib.loads(builtin_text("documents.toml"))


def _kind(number: int) -> dict[str, Any]:
    kinds: list[dict[str, Any]] = list(_grammar()["kinds"].values())
    return kinds[number % len(kinds)]


def _name(number: int) -> str:
    words = count(2 * number)
    return _expand(_kind(number)["name"], lambda _: invented_word(next(words)).capitalize())


def _neighbours(number: int) -> range:
    start = number - number % _ARTICLE
    return range(start, start + _ARTICLE)


class _Slots(dict[str, str]):
    """An entry's values, each drawn when first used. A slot ending in 2 is a rival of the one without."""

    def __init__(self, rng: Random, **given: str) -> None:
        super().__init__(given)
        self._rng = rng

    def __missing__(self, slot: str) -> str:
        if slot == "word":
            # The words below this range are the entries' own names.
            return invented_word(self._rng.randrange(2 * ENTRIES, INVENTED_WORDS)).capitalize()
        if slot == "year2":
            value = str(int(self["year"]) + self._rng.randint(3, 60))
        elif slot == "count2":
            value = f"{int(self['count'].replace(',', '')) + self._rng.randint(100, 9000):,}"
        elif slot == "year":
            value = str(self._rng.randint(1400, 1900))
        elif slot == "count":
            value = f"{self._rng.randint(1000, 40_000):,}"
        else:
            taken = self[slot[:-1]] if slot.endswith("2") else None
            choices = [choice for choice in _grammar()["values"][slot.removesuffix("2")] if choice != taken]
            value = _expand(self._rng.choice(choices), self.__getitem__)
        self[slot] = value
        return value


@dataclass(frozen=True)
class _Entry:
    text: str
    slots: dict[str, str]
    links: dict[str, int]

    def answers(self, slot: str) -> tuple[str, ...]:
        value = self.slots[slot].removeprefix("the ")
        return tuple(dict.fromkeys([value, value.replace(",", "")]))


@cache
def _entry(number: int) -> _Entry:
    kind, rng, grammar = _kind(number), seeded("entry", number), _grammar()
    links = {
        slot: rng.choice([other for other in _neighbours(number) if _kind(other) is grammar["kinds"][link["kind"]]])
        for slot, link in kind["links"].items()
    }
    slots = _Slots(rng, name=_name(number), **{slot: _name(other) for slot, other in links.items()})
    sentences = [rng.choice(kind["opening"]), *(fact["says"] for fact in kind["facts"])]
    sentences.insert(rng.randint(2, len(sentences)), "{remark}")
    return _Entry(" ".join(_capitalized(_expand(text, slots.__getitem__)) for text in sentences), slots, links)


def _one_hop(number: int) -> Question:
    rng, entry = seeded("one hop", number), _entry(number)
    fact = rng.choice(_kind(number)["facts"])
    related = tuple(other for other in _neighbours(number) if other != number)
    return Question(
        rng.choice(fact["asks"]).format(name=_name(number)), entry.answers(fact["answer"]), (number,), related
    )


def _two_hop(number: int) -> Question:
    """As in HotpotQA, one question in five compares two entries, and the rest go from one entry to another."""
    rng, entry, kind = seeded("two hops", number), _entry(number), _kind(number)
    if rng.random() < 0.2:
        peers = [other for other in _neighbours(number) if _kind(other) is kind]
        other = rng.choice([peer for peer in peers if _entry(peer).slots["year"] != entry.slots["year"]])
        text = "Which came first, {} or {}?".format(*rng.sample([_name(number), _name(other)], 2))
        answers = min(entry, _entry(other), key=lambda candidate: candidate.slots["year"]).answers("name")
    else:
        slot, other = rng.choice(list(entry.links.items()))
        # A fact that leads back to the first entry would put its answer in the question.
        fact = rng.choice([fact for fact in _kind(other)["facts"] if _entry(other).links.get(fact["answer"]) != number])
        text = rng.choice(fact["asks"]).format(name=kind["links"][slot]["describe"].format(name=_name(number)))
        answers = _entry(other).answers(fact["answer"])
    related = rng.sample([near for near in _neighbours(number) if near not in (number, other)], 8)
    return Question(text, answers, (number, other), tuple(related))


def one_hop_questions() -> QuestionSet:
    return QuestionSet(ENTRIES, _one_hop, ENTRIES, lambda number: _entry(number).text, digest(repr(_grammar())))


def two_hop_questions() -> QuestionSet:
    return replace(one_hop_questions(), question=_two_hop, document=lambda n: f"{_name(n)}\n{_entry(n).text}")
