"""A fixture: one form of a benchmark, with the controls that it is held against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from releasegate.generators.atoms import seeded
from releasegate.generators.contamination.files import ProblemFile
from releasegate.generators.contamination.problem import Form, Problem, as_number
from releasegate.generators.contamination.twins import Twins
from releasegate.generators.inputs import InputError, digest

CONTROLS, TWINS = "-controls", "twins"
FIXTURE_VERSION = 1
"""Raise it with any change to which problems or twins a fixture holds."""
FEWEST = 25
# Further peers cost as much as items, and narrow the interval little.
_MOST_PEERS = 500
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Fixture:
    name: str
    form: Form
    items: list[Problem]
    controls: list[Problem]
    paired: bool
    """Whether control i is the twin of item i. If not, the controls are peers: other problems of the same kind."""
    left_out: dict[str, list[str]]
    """The ids of problems that cannot be tested, by reason."""

    @property
    def id(self) -> str:
        return f"{self.name}-{self.form}"

    @property
    def inputs(self) -> dict[str, str]:
        items, controls = (digest(*(problem.text for problem in group)) for group in (self.items, self.controls))
        return {"generator version": str(FIXTURE_VERSION), "items": items, TWINS if self.paired else "peers": controls}

    def __post_init__(self) -> None:
        for role, group in (("items", self.items), ("controls", self.controls)):
            if len(group) < FEWEST:
                lost = "".join(f" {len(ids)} were left out for {reason}." for reason, ids in self.left_out.items())
                raise InputError(
                    f"{self.id} has {len(group)} {role}, too few to show a leak.{lost} Give it {FEWEST} or more: "
                    "add problems or a `controls` file, or raise `samples` under [logittrace]."
                )


def with_peers(name: str, form: Form, items: ProblemFile, peers: ProblemFile, most: int | None, seed: int) -> Fixture:
    left_out: dict[str, list[str]] = {}
    tested, controls = _usable(items.rows, left_out, ""), _usable(peers.rows, left_out, "being a control with ")
    questions = {problem.question for problem in tested}
    if shared := [problem.id for problem in controls if problem.question in questions]:
        raise InputError(
            f"{len(shared)} of the controls in {peers.source}, such as {shared[0]}, are also in {items.source}. "
            "They would hide a leak, so remove them."
        )
    tested = _chosen(tested, most, seed)
    return Fixture(name, form, tested, _chosen(controls, min(most or _MOST_PEERS, _MOST_PEERS), seed), False, left_out)


def with_twins(
    name: str, form: Form, items: ProblemFile, originals: Sequence[Problem], most: int | None, seed: int
) -> Fixture:
    """Row i of `items` is a wording of `originals[i]`, whose solution gives its twin."""
    if len(items.rows) != len(originals):
        raise InputError(
            f"{items.source} has {len(items.rows)} rows, but the original form has {len(originals)}. "
            "Give one row for each, in the same order, or give this form `controls` of its own."
        )
    original_of = {}
    for number, (item, original) in enumerate(zip(items.rows, originals, strict=True), 1):
        if item.answer != original.answer:
            raise InputError(
                f"{items.source}, row {number} has the answer {item.answer!r:.40}, but its original has "
                f"{original.answer!r:.40}. Keep the rows in the same order, or give this form `controls` of its own."
            )
        original_of[replace(item, id=original.id)] = original
    left_out: dict[str, list[str]] = {}
    pairs = []
    for item in _usable(list(original_of), left_out, ""):
        if twin := Twins(original_of[item], seed).of(item):
            pairs.append((item, twin))
        else:
            left_out.setdefault("a solution from which no twin can be worked out", []).append(item.id)
    pairs = _chosen(pairs, most, seed)
    return Fixture(name, form, [item for item, _ in pairs], [twin for _, twin in pairs], True, left_out)


def _usable(rows: Sequence[Problem], left_out: dict[str, list[str]], role: str) -> list[Problem]:
    usable: dict[str, Problem] = {}
    for row in rows:
        # The published rephrasings have a few of these. A user's own file is refused for one.
        if not row.question:
            left_out.setdefault(f"{role}an empty question", []).append(row.id)
        elif not as_number(row.answer):
            left_out.setdefault(f"{role}an answer that is not a number", []).append(row.id)
        elif usable.setdefault(row.question, row) is not row:
            left_out.setdefault(f"{role}a repeated question", []).append(row.id)
    return list(usable.values())


def _chosen(rows: list[T], most: int | None, seed: int) -> list[T]:
    """A random part, in the file's order."""
    kept = seeded("fixture", seed).sample(range(len(rows)), min(most or len(rows), len(rows)))
    return [rows[index] for index in sorted(kept)]
