"""The sweep's samples at one length. The questions of a context are consecutive, and differ only at the end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, cycle, takewhile

import numpy as np

from releasegate.generators.atoms import seeded
from releasegate.generators.corpus import Corpus
from releasegate.generators.counting import LONGEST_EXAMPLE
from releasegate.generators.fitting import Draft, Fit, Room, fit
from releasegate.generators.inputs import InputError, digest
from releasegate.generators.lengths import K, length_label
from releasegate.generators.nolima.haystack import Haystack, Piece
from releasegate.generators.nolima.overlap import Conflicts
from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import Metric, Prompt, Sample, scorer_versions, shared_prefix
from releasegate.generators.sweep.facts import BANDS, MIX_SIZE, OWN_TURN, Fact, draw_facts, indirect_needles

GENERATOR_VERSION = 2
"""Raise it with any change that alters a prompt, so that older baselines are refused by name."""
TASK = "sweep"
BAND_TASKS = [f"depth_{100 * band // BANDS}_to_{100 * (band + 1) // BANDS}" for band in range(BANDS)]
_ANSWER_BUDGET, _LONGEST_QUESTION = 48, 100
_OPENING = "Read this text. A question about a code or a guest in it will follow.\n\n"
_CLOSING = "\n\nAnswer from the text, with the number alone.\n\nQuestion: "
# One for each replica of a server, which each work on a context of their own.
_CONTEXTS_HELD = 16


@dataclass(frozen=True)
class _Context:
    facts: list[Fact]
    text: str
    """The user's message, up to the question."""
    shared: Prompt
    """The start that all its prompts have in common."""
    endings: list[Prompt]
    """What follows that in each."""


@dataclass(frozen=True, eq=False)
class SweepSamples:
    length: int
    contexts: int
    seed: int
    corpus: Corpus
    format: PromptFormat
    task = TASK
    is_repeatable = True

    @property
    def per_context(self) -> int:
        """The facts take under half of a context."""
        room = self.length - self.format.thinking.budget
        return MIX_SIZE * (4 if room >= 3.5 * K else 2 if room >= 1.75 * K else 1)

    @cached_property
    def inputs(self) -> dict[str, str]:
        return {
            "seed": str(self.seed),
            "data": self.corpus.prose.digest[:12],
            "needles": digest(repr(indirect_needles()))[:12],
            "thinking budget": str(self.format.thinking.budget),
            "generator version": str(GENERATOR_VERSION),
            **scorer_versions("first_number"),
        }

    def __len__(self) -> int:
        return self.contexts * self.per_context

    def __getitem__(self, index: int) -> Sample:
        number, position = divmod(range(len(self))[index], self.per_context)
        context = self._context(number)
        fact, shared, ending = context.facts[position], context.shared, context.endings[position]
        prompt = replace(
            shared,
            message=context.text + ending.message,
            answer_prefix=ending.answer_prefix,
            text=shared.text + ending.text,
            tokens=np.concatenate([shared.tokens, ending.tokens]),
            surplus=shared.surplus + ending.surplus,
        )
        depth = context.text.index(fact.sentence[1]) / len(context.text)
        traits = {"kind": fact.kind, "band": BAND_TASKS[position % BANDS], "question": fact.question}
        metric: Metric = "own_turn_number" if fact.kind == OWN_TURN else "first_number"
        return Sample(prompt, (fact.answer,), metric, self._budget, depth, traits=traits)

    def check(self) -> None:
        # Only a short length, or one that a long system prompt or thinking budget fills, can be too short.
        if self.length - self._budget - self.format.render("?", "").size < 8 * K:
            for number in range(self.contexts):
                room = Room(self.length, self._budget)
                # That is with its first question. Near the limit, only building it shows whether the longest fits.
                if self._fitted(number, self._facts(number), room, is_bare=True).tokens > room.most - _LONGEST_QUESTION:
                    self._context(number)

    @property
    def _budget(self) -> int:
        return _ANSWER_BUDGET + self.format.thinking.budget

    @cached_property
    def _context(self) -> Callable[[int], _Context]:
        return lru_cache(_CONTEXTS_HELD)(replace(self, format=self.format.suited_to(self._example))._build)

    def _example(self) -> str:
        """Half a context, which cannot overflow the window."""
        facts = self._facts(0)
        bare = self._fitted(0, facts, Room(self.length, self._budget), is_bare=True)
        text = self._text(0, facts, max(0, min(self.length, 2 * LONGEST_EXAMPLE) - self._budget - bare.tokens))
        return text[: len(text) // 2]

    def _facts(self, number: int) -> list[Fact]:
        return draw_facts(seeded(self.seed, TASK, self.length, number), self.per_context, self.format.has_turns)

    def _build(self, number: int) -> _Context:
        """Tokenizing every prompt whole would take 64 passes over the context, so each ending is tokenized alone."""
        facts = self._facts(number)
        short = [self._render("The end." + _CLOSING, fact) for fact in facts]
        tokens = min(shared_prefix(short[0].tokens, other.tokens) for other in short[1:])
        text, message = (getattr(short[0], part).index(_CLOSING) + len(_CLOSING) for part in ("text", "message"))
        endings = [
            replace(own, message=own.message[message:], text=own.text[text:], tokens=own.tokens[tokens:])
            for own in short
        ]
        first = endings[0]
        room = Room(self.length, self._budget + max(ending.size for ending in endings) - first.size)
        found = self._fitted(number, facts, room)
        whole, count = found.prompt, len(found.prompt.tokens) - len(first.tokens)
        if not (np.array_equal(whole.tokens[count:], first.tokens) and whole.text.endswith(first.text)):
            raise InputError(
                "The chat template or tokenizer writes a question differently after a long text, so the sweep cannot "
                "share a context between questions. Leave it out of `suites`."
            )
        start = replace(whole, text=whole.text.removesuffix(first.text), tokens=whole.tokens[:count])
        start = replace(start, shared=count, context=start.digest, surplus=whole.surplus - first.surplus)
        return _Context(facts, found.draft.message, start, endings)

    def _fitted(self, number: int, facts: Sequence[Fact], room: Room, is_bare: bool = False) -> Fit:
        """The first question's prompt, with as much prose around the facts as fills the room, unless it is bare."""

        def attempt(tokens: int) -> Fit:
            draft = Draft(_OPENING, self._text(number, facts, tokens), _CLOSING, "", ())
            return Fit(tokens, draft, self._render(draft.message, facts[0]))

        bare = attempt(0)
        if bare.tokens > room.most:
            raise InputError(
                f"{length_label(self.length)} is too short for the sweep, whose facts and answer need "
                f"{bare.tokens + room.budget} tokens with this model. Choose longer lengths."
            )
        return bare if is_bare else fit(attempt, room, 0, max(0, round(room.aim - bare.tokens)), 1) or bare

    def _render(self, text: str, fact: Fact) -> Prompt:
        is_in_reply = self.format.is_chat and self.format.prefix_place == "assistant"
        cue = "\nAnswer: " if fact.answer_prefix and not is_in_reply else ""
        return self.format.render(text + fact.question, cue + fact.answer_prefix)

    def _text(self, number: int, facts: Sequence[Fact], tokens: int) -> str:
        placed = [(depth, f" {sentence}") for fact in facts for depth, sentence in (fact.sentence, *fact.others)]
        if tokens:
            start = seeded(self.seed, TASK, self.length, number, "prose").randrange(len(self._prose))
            pieces = [*self._prose[start:], *self._prose[:start]]
            ends = takewhile(lambda end: end <= tokens, accumulate(piece.tokens for piece in cycle(pieces)))
            placed += [((end - piece.tokens / 2) / tokens, piece.text) for end, piece in zip(ends, cycle(pieces))]
        return "".join(text for _, text in sorted(placed, key=lambda pair: pair[0])).strip()

    @cached_property
    def _prose(self) -> list[Piece]:
        """Each context begins at a random place in this, so a long length need not generate prose for all of them."""
        conflicts = Conflicts([needle for theme in indirect_needles() for needle in theme])
        haystack = Haystack(self.corpus, conflicts, self.format, self.seed, self.length)
        return [piece for piece in haystack.window(max(2 * self.length, 32 * K), 100)[0] if not piece.bystander]
