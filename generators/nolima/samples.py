"""NoLiMa's samples at one length: a needle in a haystack, and one of its questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, count, islice
from random import Random
from typing import Literal

from releasegate.generators.atoms import seeded
from releasegate.generators.corpus import Corpus
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.nolima.haystack import Haystack, Piece
from releasegate.generators.nolima.needles import DIRECT, NAME_SLOT, Needle, builtin_data
from releasegate.generators.nolima.overlap import Conflicts
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import NameMetric, Sample

Variant = Literal["standard", "direct", "multiple_choice", "distractor", "chain_of_thought", "hard"]

GENERATOR_VERSION = 1
"""Raise it with any change that alters a prompt, so that older baselines are refused by name."""
DEPTHS = range(0, 101, 4)
BASE_LENGTHS = (250, 500, 1000)
BASE, ALL_DEPTHS = "nolima_base", "nolima"
DEPTH_TASKS = {f"nolima_depth_{depth}": depth for depth in DEPTHS}
ANSWER_BUDGET = 192
_HAYSTACKS = 5

# What differs between a needle's questions comes last, so that they share all the rest as a prefix.
_OPENING = "Read this excerpt from a book.\n\n{haystack}\n\n"
_TEMPLATE = _OPENING + (
    "Answer from what the excerpt says, or from what clearly follows from it. Reply with the answer alone.\n\n"
    "Question: {question}"
)
_REASONING_TEMPLATE = _OPENING + (
    "The answer may not be stated outright. Think it through in three sentences or fewer, "
    "then write the answer alone on a last line.\n\nQuestion: {question}"
)


@dataclass(frozen=True)
class Benchmark:
    """What the plans of all lengths and depths share."""

    all_needles: Sequence[Needle]
    variant: Variant
    metric: NameMetric
    corpus: Corpus
    format: PromptFormat
    seed: int
    window: int | None

    @cached_property
    def needles(self) -> list[Needle]:
        """The needles, each with only the questions of the variant."""
        chosen = [
            replace(needle, questions=questions)
            for needle in self.all_needles
            if (questions := {kind: text for kind, text in needle.questions.items() if self._asks(needle, kind)})
        ]
        if not chosen:
            raise InputError(f"The needle set has no question for variant = {self.variant!r}. Choose another variant.")
        for needle in chosen:
            if self.variant == "distractor" and needle.questions.keys() - needle.distractors.keys():
                raise InputError(f"Needle {needle.id} lacks a distractor. Add one, or choose another variant.")
            if self.variant == "multiple_choice" and not needle.names:
                raise InputError(f"Needle {needle.id} has no names to choose from. Choose another variant.")
        return chosen

    @cached_property
    def haystacks(self) -> list[Haystack]:
        conflicts = Conflicts(self.all_needles)
        return [Haystack(self.corpus, conflicts, self.format, self.seed, number) for number in range(_HAYSTACKS)]

    @cached_property
    def inputs(self) -> dict[str, str]:
        return {
            "seed": str(self.seed),
            "data": self.corpus.prose.digest[:12],
            "needles": digest(repr(list(self.all_needles)), repr(builtin_data()["bystanders"]))[:12],
            "variant": self.variant,
            "metric": self.metric,
            "thinking budget": str(self.format.thinking.budget),
            "generator version": str(GENERATOR_VERSION),
        }

    def _asks(self, needle: Needle, kind: str) -> bool:
        if self.variant == "hard":
            return needle.inverted and kind.startswith("twohop")
        return (kind == DIRECT) == (self.variant == "direct")


@dataclass(frozen=True)
class Placement:
    """One question of one context."""

    haystack: int
    depth: int
    context: int
    needle: Needle
    kind: str


@dataclass(frozen=True)
class NolimaSamples:
    task: str
    length: int
    depths: Sequence[int]
    planned: int
    benchmark: Benchmark
    is_repeatable = True

    @property
    def inputs(self) -> dict[str, str]:
        # The plan is shuffled as a whole, so a smaller one is not the start of a larger.
        return {**self.benchmark.inputs, "samples": str(self.planned)}

    @cached_property
    def placements(self) -> list[Placement]:
        """Whole contexts, going through the needles evenly; then shuffled. Every length has the same ones."""
        rng, needles = seeded(self.benchmark.seed, "placements", self.task), self.benchmark.needles
        depths = rng.sample(self.depths, len(self.depths))
        passes = (needle for _ in count() for needle in rng.sample(needles, len(needles)))
        questions = (
            Placement(context % _HAYSTACKS, depths[context % len(depths)], context, needle, kind)
            for context, needle in enumerate(passes)
            for kind in needle.questions
        )
        return rng.sample(list(islice(questions, self.planned)), self.planned)

    @property
    def sharing_order(self) -> list[int]:
        """The indices in the order that shares most of each prompt with the one before."""
        keys = [(placed.haystack, placed.depth, placed.context) for placed in self.placements]
        return sorted(range(self.planned), key=keys.__getitem__)

    def __len__(self) -> int:
        return self.planned

    def __getitem__(self, index: int) -> Sample:
        benchmark, placed = self.benchmark, self.placements[index]
        needle, rng = placed.needle, seeded(benchmark.seed, self.task, self.length, placed.context)
        name = rng.choice(needle.names) if needle.names else ""
        before, after = benchmark.haystacks[placed.haystack].window(self.length, placed.depth)
        depth = sum(piece.tokens for piece in before) / sum(piece.tokens for piece in before + after)
        pieces = [*before, Piece(" " + needle.sentence.replace(NAME_SLOT, name), 0), *after]
        bystanders = list(dict.fromkeys(piece.bystander for piece in pieces if piece.bystander))
        rivals = [rival for rival in (*bystanders, *needle.names) if name and rival != name]

        question = needle.questions[placed.kind].replace(NAME_SLOT, name)
        if benchmark.variant == "distractor":
            _add_distractor(rng, pieces, needle.distractors[placed.kind], depth)
        if benchmark.variant == "multiple_choice":
            # Names from the text come first, or the one option that occurs in it would give the answer away.
            options = [name, *rng.sample(bystanders, min(3, len(bystanders))), *rivals[len(bystanders) :]][:4]
            question += f" Choose one of: {', '.join(rng.sample(options, len(options)))}."
        template = _REASONING_TEMPLATE if benchmark.variant == "chain_of_thought" else needle.template or _TEMPLATE
        message = template.format(haystack="".join(piece.text for piece in pieces).strip(), question=question)
        prompt = benchmark.format.render(message, "" if benchmark.format.is_chat else "\nAnswer:")

        budget = ANSWER_BUDGET + benchmark.format.thinking.budget
        if benchmark.window and prompt.size + budget > benchmark.window:
            raise InputError(
                f"A haystack of {self.length} tokens makes {prompt.size + budget} with its question and answer, "
                f"beyond the model's window of {benchmark.window}. Choose shorter lengths with --gate-lengths."
            )
        hops = "twohop" if placed.kind.startswith("twohop") else placed.kind
        traits = {
            "needle": needle.id,
            "question": placed.kind,
            "hops": hops,
            "order": "inverted" if needle.inverted else "default",
        }
        return Sample(
            prompt, (name,) if name else needle.answers, benchmark.metric, budget, depth, tuple(rivals), traits
        )

    def check(self) -> None:
        # One depth stands for the rest, whose prompts are as long.
        if DEPTHS[0] in self.depths:
            sizes = [len(placed.needle.sentence + placed.needle.questions[placed.kind]) for placed in self.placements]
            self[sizes.index(max(sizes))]


def _add_distractor(rng: Random, pieces: list[Piece], distractor: str, needle_depth: float) -> None:
    """At the sentence end nearest a depth from 20% to 80% that is at least 20% from the needle."""
    depth = rng.choice([percent / 100 for percent in range(20, 81) if abs(percent / 100 - needle_depth) >= 0.2])
    ends = list(accumulate(piece.tokens for piece in pieces))
    nearest = min(range(len(ends)), key=lambda place: abs(ends[place] - depth * ends[-1]))
    pieces.insert(nearest + 1, Piece(" " + distractor, 0))
