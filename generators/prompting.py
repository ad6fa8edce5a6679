"""From a message to the token ids that the model sees."""

import copy
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from releasegate.generators.inputs import InputError, Strict, digest
from releasegate.generators.sample import Message, Prompt
from releasegate.generators.templates import DEFAULT_MARKERS, ChatTemplate, with_system_prompt

PrefixPlace = Literal["assistant", "user", "none"]


def opening_tokens(tokenizer: Any) -> list[int]:
    """The BOS token, if this tokenizer starts a text with one, or leaves that to its template, as Gemma 4's does."""
    bos = [tokenizer.bos_token_id]
    if tokenizer.encode("a")[:1] == bos:
        return bos
    if not (tokenizer.bos_token and "bos_token" in str(tokenizer.chat_template)):
        return []
    return bos if ChatTemplate(tokenizer, {}).render("a").lstrip().startswith(tokenizer.bos_token) else []


class Thinking(Strict):
    """How a reasoning model marks its trace, and the tokens reserved for it."""

    budget: int = Field(0, ge=0)
    start: str = Field(DEFAULT_MARKERS[0], min_length=1)
    end: str = Field(DEFAULT_MARKERS[1], min_length=1)

    def is_opened_by(self, prompt: Prompt) -> bool:
        return _turn_so_far(prompt).endswith(self.start)

    def is_closed_by(self, prompt: Prompt) -> bool:
        return _turn_so_far(prompt).endswith(self.end)


def _turn_so_far(prompt: Prompt) -> str:
    return prompt.text.removesuffix(prompt.answer_prefix).rstrip()


@dataclass(frozen=True)
class PromptFormat:
    tokenizer: Any
    """A tokenizer of the transformers library."""
    use_template: bool = True
    template_args: Mapping[str, Any] = field(default_factory=dict)
    prefix_place: PrefixPlace = "assistant"
    thinking: Thinking = field(default_factory=Thinking)
    system: str = ""
    opening: str = ""
    """Follows the generation prompt, to begin a direct answer."""
    command: str = ""
    """Ends each message, to turn thinking off."""

    @property
    def is_chat(self) -> bool:
        return self.use_template and bool(self.tokenizer.chat_template)

    @property
    def has_turns(self) -> bool:
        """Whether the model is tuned for chat, even if its template is turned off."""
        return self.is_chat or bool(self.tokenizer is not None and self.tokenizer.chat_template)

    def render(self, message: str, answer_prefix: str, history: Sequence[Message] = ()) -> Prompt:
        if self.prefix_place == "user" and not self.thinking.budget:
            message += answer_prefix
        if self.prefix_place != "assistant" or self.thinking.budget:
            answer_prefix = ""
        text = self._wrap(message, history) + answer_prefix
        # One pass over the whole text: tokens can merge across the seams between its parts.
        tokens = self.encode(text)
        if self._bos and tokens[:1] != self._bos:
            tokens = self._bos + tokens
        return Prompt(
            message, answer_prefix, text, np.array(tokens, dtype=np.int32), with_system_prompt(self.system, history)
        )

    def encode(self, text: str) -> list[int]:
        if self._backend is None:
            return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))
        # Tracking no offsets saves a third of the time.
        return list(self._backend.encode_batch_fast([text], add_special_tokens=False)[0].ids)

    def count(self, text: str) -> int:
        return len(self.encode(text))

    def estimate(self, text: str) -> int:
        """A count that never waits for a server."""
        return self.count(text)

    def suited_to(self, example: Callable[[], str]) -> Self:
        """The format for texts like the example. One that only estimates its counts measures the example."""
        return self

    def decode(self, tokens: Sequence[int]) -> str:
        skip = not self.keeps_special_tokens
        return str(self.tokenizer.decode(tokens, skip_special_tokens=skip, clean_up_tokenization_spaces=False))

    @cached_property
    def has_special_markers(self) -> bool:
        return any(self.without_special_tokens(marker) != marker for marker in (self.thinking.start, self.thinking.end))

    @property
    def keeps_special_tokens(self) -> bool:
        """In an engine's text. They are stripped only once the trace has been split off."""
        return bool(self.thinking.budget) or self.has_special_markers

    @cached_property
    def direct_opening(self) -> str:
        """What the model itself may write before an answer that no trace precedes, such as a channel's name."""
        return self._template.direct_opening.strip() if self.is_chat and self.has_special_markers else ""

    def without_special_tokens(self, text: str) -> str:
        return self._special_tokens.sub("", text)

    @cached_property
    def _special_tokens(self) -> re.Pattern[str]:
        added = (token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special)
        tokens = sorted({*added, *self.tokenizer.all_special_tokens}, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, tokens)))

    @cached_property
    def digest(self) -> str:
        """Changes with the vocabulary, the BOS rule, the system prompt or what the template adds."""
        vocabulary = json.dumps(self.tokenizer.get_vocab(), sort_keys=True)
        return digest(vocabulary, self.render("Is 1234567 a well-known\n\nnumber?", " Answer:").digest)

    @property
    def identity(self) -> tuple[str, ...]:
        """All that it adds to the key of a cached answer."""
        backend = getattr(self.tokenizer, "backend_tokenizer", None)
        return self.digest, backend.to_str() if backend else "", str(self.tokenizer.eos_token_id)

    @cached_property
    def _backend(self) -> Any:
        """A copy, since the tokenizer's files or another user of it can turn truncation on."""
        if backend := copy.deepcopy(getattr(self.tokenizer, "backend_tokenizer", None)):
            backend.no_truncation()
            backend.no_padding()
            backend.encode_special_tokens = bool(self.tokenizer.split_special_tokens)
        return backend

    @cached_property
    def _bos(self) -> list[int]:
        return opening_tokens(self.tokenizer)

    @cached_property
    def _template(self) -> ChatTemplate:
        return ChatTemplate(self.tokenizer, self.template_args, self.system)

    @cached_property
    def _check_keeps(self) -> Callable[[tuple[str, ...]], None]:
        return cache(self._template.check_keeps)

    def _wrap(self, message: str, history: Sequence[Message]) -> str:
        if not self.is_chat:
            return self._transcript(message, history)
        if before := with_system_prompt(self.system, history):
            self._check_keeps(tuple(turn["role"] for turn in before))
        text = self._template.render(message + self.command, history=history)
        if message.strip() not in text:
            raise InputError("The chat template drops or alters the user's message. Fix the tokenizer's template.")
        return text + self.opening

    def _transcript(self, message: str, history: Sequence[Message]) -> str:
        """Only a chat server gets earlier turns here. It is sent the messages, and this text sizes and names them."""
        before = with_system_prompt(self.system, history)
        return "".join(f"{turn['role']}: {turn['content']}\n\n" for turn in before) + message
