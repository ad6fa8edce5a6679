"""A fixture: one form of a benchmark, with the controls that it is held against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from releasegate.generators.atoms import seeded
from releasegate.generators.contamination.files import ProblemFile
from releasegate.generators.contamination.options import reordered
from releasegate.generators.contamination.passages import PASSAGE_VERSION
from releasegate.generators.contamination.problem import Form, Problem
from releasegate.generators.contamination.twins import Twins
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.sample import SCORER_VERSION, TWINS

CONTROLS = "-controls"
FIXTURE_VERSION = 1
"""Raise it with any change to which problems or twins a fixture holds."""
FEWEST = 25
# Further peers cost as much as items, and narrow the interval little.
_MOST_PEERS = 500


@dataclass(frozen=True, eq=False)
class Fixture:
    name: str
    form: Form
    items: list[Problem]
    controls: list[Problem]
    paired: bool
    """Whether control i is the twin of item i. If not, any controls are peers: other problems of the same kind."""
    left_out: dict[str, list[str]]
    """The ids of problems that cannot be tested, by reason."""
    is_whole: bool = True
    """Whether it has every item that can be tested."""

    @property
    def id(self) -> str:
        return f"{self.name}-{self.form}"

    @property
    def inputs(self) -> dict[str, str]:
        items, controls = (digest(*(problem.text for problem in group)) for group in (self.items, self.controls))
        others = {TWINS if self.paired else "peers": controls} if self.controls else {}
        solutions = digest(*(problem.solution for problem in self.problems))[:12]
        reading = {SCORER_VERSION: f"{PASSAGE_VERSION} {solutions}"}
        return {"generator version": str(FIXTURE_VERSION), "items": items, **others, **reading}

    @property
    def problems(self) -> list[Problem]:
        return [*self.items, *self.controls]

    @property
    def is_read_in_chat(self) -> bool:
        """A rewording that was tuned on in chat shows in the original's solution, so its own form need not be."""
        return self.form == "original" or not self.paired or any(item.solution for item in self.items)

    def __post_init__(self) -> None:
        for role, group in (("items", self.items), ("controls", self.controls)):
            if len(group) < FEWEST and (group or role == "items"):
                lost = "".join(f" {len(ids)} were left out for {reason}." for reason, ids in self.left_out.items())
                raise InputError(
                    f"{self.id} has {len(group)} {role}, too few to show a leak.{lost} Give it {FEWEST} or more: "
                    "add problems or a `controls` file, or raise `samples` under [logittrace]."
                )


def with_peers(name: str, form: Form, items: ProblemFile, peers: ProblemFile, most: int | None, seed: int) -> Fixture:
    left_out: dict[str, list[str]] = {}
    tested, controls = _usable(items, left_out, ""), _usable(peers, left_out, "being a control with ")
    questions = {problem.question for problem in tested}
    if shared := [problem.id for problem in controls if problem.question in questions]:
        raise InputError(
            f"{len(shared)} of the controls in {peers.source}, such as {shared[0]}, are also in {items.source}. "
            "They would hide a leak, so remove them."
        )
    chosen, controls = _chosen(tested, most, seed), _chosen(controls, min(most or _MOST_PEERS, _MOST_PEERS), seed)
    return Fixture(name, form, chosen, controls, False, left_out, chosen == tested)


def without_peers(
    name: str, form: Form, items: ProblemFile, originals: Sequence[Problem], most: int | None, seed: int
) -> Fixture:
    """With twins if enough of the problems have one, and otherwise alone."""
    if len(list(islice(filter(None, (Twins(own, seed).of(own) for own in originals)), FEWEST))) == FEWEST:
        return with_twins(name, form, items, originals, most, seed)
    left_out: dict[str, list[str]] = {}
    tested = _usable(items, left_out, "")
    twins = reordered(tested, seed)
    if sum(map(bool, twins)) >= max(FEWEST, len(tested) / 2):
        pairs = list(zip(tested, twins, strict=True))
        return _paired(name, form, pairs, left_out, "options that have a natural order", most, seed)
    chosen = _chosen(tested, most, seed)
    return Fixture(name, form, chosen, [], False, left_out, chosen == tested)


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
    pairs = [
        (item, Twins(original_of[item], seed).of(item))
        for item in _usable(replace(items, rows=list(original_of)), left_out, "")
    ]
    return _paired(name, form, pairs, left_out, "a solution from which no twin can be worked out", most, seed)


def _paired(
    name: str,
    form: Form,
    pairs: Sequence[tuple[Problem, Problem | None]],
    left_out: dict[str, list[str]],
    why_no_twin: str,
    most: int | None,
    seed: int,
) -> Fixture:
    if single := [item.id for item, twin in pairs if not twin]:
        left_out[why_no_twin] = single
    chosen = _chosen(whole := [(item, twin) for item, twin in pairs if twin], most, seed)
    items, twins = [item for item, _ in chosen], [twin for _, twin in chosen]
    return Fixture(name, form, items, twins, True, left_out, chosen == whole)


def _usable(file: ProblemFile, left_out: dict[str, list[str]], role: str) -> list[Problem]:
    usable: dict[str, Problem] = {}
    if file.not_numeric:
        left_out[f"{role}an answer that is not a number"] = list(file.not_numeric)
    for row in file.rows:
        # The published rephrasings have a few of these. A user's own file is refused for one.
        if not row.question:
            left_out.setdefault(f"{role}an empty question", []).append(row.id)
        elif usable.setdefault(row.question, row) is not row:
            left_out.setdefault(f"{role}a repeated question", []).append(row.id)
    return list(usable.values())


def _chosen[T](rows: list[T], most: int | None, seed: int) -> list[T]:
    """A random part, in the file's order."""
    kept = seeded("fixture", seed).sample(range(len(rows)), min(most or len(rows), len(rows)))
    return [rows[index] for index in sorted(kept)]
