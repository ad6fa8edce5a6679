"""A needle prompt described by four numbers, for a search to vary one at a time."""

from dataclasses import dataclass
from random import Random

from releasegate.generators.atoms import AtomType, seeded
from releasegate.generators.niah import Niah
from releasegate.generators.ruler import RulerSamples


@dataclass(frozen=True, order=True)
class Probe:
    """Ordered from simple to hard."""

    length: int
    needles: int
    depth: int
    value_type: AtomType

    @property
    def task(self) -> str:
        """The RULER task that it replays as."""
        if self.needles > 1:
            return "niah_multikey_1"
        return "niah_single_3" if self.value_type == "uuids" else "niah_single_2"

    @property
    def settings(self) -> Niah:
        return Niah(keys=self.needles, value_type=self.value_type, depth=self.depth)

    def __str__(self) -> str:
        return f"length {self.length}, depth {self.depth}%, {self.needles} needle(s) of {self.value_type}"


class ProbeSamples(RulerSamples):
    def rng(self, index: int) -> Random:
        """The same keys and values at every length, so that a failure survives shrinking."""
        return seeded(self.seed, "probe", index)
