"""A team's own facts, from a table to a needle set."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from releasegate.generators.atoms import seeded
from releasegate.generators.corpus import Corpus
from releasegate.generators.inputs import InputError
from releasegate.generators.nolima.needles import NAME_SLOT, NeedleEntry, NeedleTest, builtin_data, composed
from releasegate.generators.nolima.overlap import OVERLAP_LIMIT, Conflicts, overlap, stems
from releasegate.generators.tables import Cells, read_table

_COLUMNS = ("fact", "question", "answer")
_MOST_FACTS, _MOST_CHARACTERS = 9999, 1000
_EXCERPTS_CHECKED = 500


@dataclass(frozen=True)
class Fact:
    place: str
    fact: str
    question: str
    answer: str

    def problem(self) -> str | None:
        share, shared = overlap(self.question, self.fact)
        if share >= OVERLAP_LIMIT:
            return f"overlap {share:.2f} is not under {OVERLAP_LIMIT}; reword the question without: {', '.join(shared)}"
        if (NAME_SLOT in self.fact) != (self.answer == NAME_SLOT):
            return f"{NAME_SLOT} must be in the fact and be the answer, or be in neither"
        if stems(self.answer) and stems(self.answer).keys() <= stems(self.question).keys():
            return "the question holds the answer; reword it"
        return None


def read_facts(path: Path) -> list[Fact]:
    rows = read_table(path, {column: (column,) for column in _COLUMNS})
    facts = [_fact(path, place, row) for place, row in islice(rows, _MOST_FACTS + 1)]
    if not 0 < len(facts) <= _MOST_FACTS:
        raise InputError(f"{path} must hold from 1 to {_MOST_FACTS:,} facts, but has {'more' if facts else 'none'}.")
    return facts


def _fact(path: Path, place: str, cells: Cells) -> Fact:
    for column in _COLUMNS:
        if not (isinstance(value := cells.get(column), str) and 0 < len(value.strip()) <= _MOST_CHARACTERS):
            wanted = f"a text of 1 to {_MOST_CHARACTERS} characters"
            raise InputError(f"{path}, {place}: the {column} must be {wanted}, not {value!r:.60}.")
    return Fact(place, *(composed(" ".join(cells[column].split())) for column in _COLUMNS))


def needle_entries(facts: list[Fact]) -> list[NeedleEntry]:
    """Rows with one fact and one answer become one needle, so that their questions share a context."""
    questions: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for fact in facts:
        questions[fact.fact, fact.answer][fact.question] = None
    return [
        NeedleEntry(
            id=f"{number:04}",
            system_prompt="",
            needle=fact,
            questions={f"question{place}": question for place, question in enumerate(asked, 1)},
            tests={"1": NeedleTest(input_args=[], gold_answers=[] if answer == NAME_SLOT else [answer])},
            character_set=builtin_data()["names"] if answer == NAME_SLOT else [],
        )
        for number, ((fact, answer), asked) in enumerate(questions.items(), 1)
    ]


def haystack_conflicts(entries: list[NeedleEntry], corpus: Corpus) -> dict[str, list[str]]:
    """By question or answer, the sentences that a run would leave out, from a 100k-token sample of the prose."""
    conflicts = Conflicts([needle for entry in entries for needle in entry.needles()])
    excerpts = islice(corpus.excerpts(seeded("conflicts")), _EXCERPTS_CHECKED)
    found = defaultdict(list)
    for sentence in dict.fromkeys(sentence for excerpt in excerpts for sentence in excerpt):
        for cause in conflicts.found_in(sentence):
            found[cause].append(sentence)
    return found
