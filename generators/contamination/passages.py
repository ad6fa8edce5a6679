"""A problem as training would have seen it: as plain text and in the chat template, with each of its endings."""

import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from releasegate.generators.contamination.problem import ANSWER_CUE, QUESTION_CUE, Problem
from releasegate.generators.prompting import PromptFormat, opening_tokens
from releasegate.generators.sample import Passage, Tokens, shared_prefix
from releasegate.generators.templates import ChatTemplate

PASSAGE_VERSION = 1
"""Raise it with any change to what is read, or to how a reading's tokens become one figure."""
# A solution that was learnt shows it long before this.
SOLUTION_CHARACTERS = 1000
_REPLY, _IN_CHAT = "Zq5reply", " in chat"


class Speller(ABC):
    """Gives a question and a reply as the model's tokens."""

    is_chat: bool

    @abstractmethod
    def plain(self, text: str) -> list[int]: ...

    @abstractmethod
    def chat(self, question: str, reply: str) -> list[int]: ...

    @cached_property
    def chat_margins(self) -> tuple[int, int]:
        """The template's tokens before and after a question."""
        one, other = (np.array(self.chat(question, ""), np.int32) for question in ("a", "7"))
        return shared_prefix(one, other), shared_prefix(one[::-1], other[::-1])


class TokenizerSpeller(Speller):
    def __init__(self, prompt_format: PromptFormat) -> None:
        # The gate's system prompt is left out, since training did not have it.
        self._template = ChatTemplate(prompt_format.tokenizer, prompt_format.template_args)
        self._encode, self._bos = prompt_format.encode, opening_tokens(prompt_format.tokenizer)
        self.is_chat = prompt_format.is_chat

    def plain(self, text: str) -> list[int]:
        tokens = self._encode(text)
        return tokens if tokens[:1] == self._bos else self._bos + tokens

    def chat(self, question: str, reply: str) -> list[int]:
        # A finished turn, since a generation prompt may open a trace or a header that the reply does not follow.
        before, found, _ = self._template.render(question, {"content": _REPLY}).rpartition(_REPLY)
        return self.plain((before if found else self._template.render(question)) + reply)


class ServerSpeller(Speller):
    def __init__(self, token_ids: Callable[..., list[int]], is_chat: bool) -> None:
        """`token_ids` takes the fields of a request to the tokenize endpoint."""
        self._token_ids, self.is_chat = token_ids, is_chat

    def plain(self, text: str) -> list[int]:
        return self._token_ids(prompt=text)

    def chat(self, question: str, reply: str) -> list[int]:
        asked = self._token_ids(messages=[{"role": "user", "content": question}])
        return asked + (self._token_ids(prompt=reply, add_special_tokens=False) if reply else [])


@dataclass(frozen=True)
class Read:
    passage: Passage
    parts: dict[str, slice]
    """By reading, such as "solution in chat", its share of the scored tokens."""


def without_notes(solution: str) -> str:
    return re.sub("<<[^<>]*>>", "", solution)


def compressed_size(problem: Problem, reading: str) -> int | None:
    """What the reading's text adds to a compressed problem, in bytes. An answer is too short to compress."""
    if reading.startswith("answer"):
        return None
    question = len(zlib.compress(problem.question.encode()))
    if reading.startswith("question"):
        return question
    solution = without_notes(problem.solution) if reading.endswith(_IN_CHAT) else problem.solution
    return max(0, len(zlib.compress(f"{problem.question}\n{solution[:SOLUTION_CHARACTERS]}".encode())) - question)


def plain_reads(problem: Problem, speller: Speller) -> list[Read]:
    cue, joint = (QUESTION_CUE, ANSWER_CUE) if problem.answer else ("", "\n")
    opening, asked = np.array(speller.plain(cue + "?"), np.int32), cue + problem.question
    context = np.array(speller.plain(asked + joint), np.int32)
    question = range(max(1, shared_prefix(opening, context)), len(speller.plain(asked)))
    # The line break counts, so that a model that predicts 180 gets no credit for 18.
    endings = _endings(problem.solution, problem.answer and f"{problem.answer}\n")
    return _reads({name: speller.plain(asked + joint + text) for name, text in endings.items()}, context, question, "")


def chat_reads(problem: Problem, speller: Speller) -> list[Read]:
    """Instruction data leaves out the notes that a published solution has."""
    context, (before, after) = np.array(speller.chat(problem.question, ""), np.int32), speller.chat_margins
    endings = _endings(without_notes(problem.solution), problem.answer)
    texts = {name: speller.chat(problem.question, text) for name, text in endings.items()}
    return _reads(texts, context, range(max(1, before), len(context) - after), _IN_CHAT)


def _endings(solution: str, answer: str) -> dict[str, str]:
    endings = {"solution": solution[:SOLUTION_CHARACTERS].rstrip().lstrip("\n"), "answer": answer}
    return {name: text for name, text in endings.items() if text}


def _reads(texts: dict[str, list[int]], context: Tokens, question: range, suffix: str) -> list[Read]:
    """The question is scored once, with the first ending."""
    reads: list[Read] = []
    for name, text in texts.items():
        tokens = np.array(text, np.int32)
        ending = min(shared_prefix(context, tokens), len(tokens) - 1)
        start = ending if reads else min(question.start, ending)
        parts = {} if reads else {f"question{suffix}": slice(max(1, question.stop - start))}
        reads.append(Read(Passage(tokens, start), parts | {name + suffix: slice(ending - start, None)}))
    return reads
