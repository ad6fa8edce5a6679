"""From a message to the token ids that the model sees."""

import copy
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

import jinja2
import numpy as np
from pydantic import Field

from releasegate.generators.inputs import InputError, Strict, digest
from releasegate.generators.sample import Prompt

PrefixPlace = Literal["assistant", "user", "none"]

# Some templates print today's date, which would change every prompt at midnight.
_TEMPLATE_DATE = datetime(2025, 1, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


def opening_tokens(tokenizer: Any) -> list[int]:
    """The BOS token, if this tokenizer starts a text with one."""
    bos = [tokenizer.bos_token_id]
    return bos if tokenizer.encode("a")[:1] == bos else []


class Thinking(Strict):
    """How a reasoning model marks its trace, and the tokens reserved for it."""

    budget: int = Field(0, ge=0)
    start: str = Field("<think>", min_length=1)
    end: str = Field("</think>", min_length=1)

    def is_opened_by(self, prompt: Prompt) -> bool:
        return prompt.text.removesuffix(prompt.answer_prefix).rstrip().endswith(self.start)


@dataclass(frozen=True)
class PromptFormat:
    tokenizer: Any
    """A tokenizer of the transformers library."""
    use_template: bool = True
    template_args: Mapping[str, Any] = field(default_factory=dict)
    prefix_place: PrefixPlace = "assistant"
    thinking: Thinking = field(default_factory=Thinking)

    @property
    def is_chat(self) -> bool:
        return self.use_template and bool(self.tokenizer.chat_template)

    def render(self, message: str, answer_prefix: str) -> Prompt:
        if self.prefix_place == "user" and not self.thinking.budget:
            message += answer_prefix
        if self.prefix_place != "assistant" or self.thinking.budget:
            answer_prefix = ""
        text = self._wrap(message) + answer_prefix
        # One pass over the whole text: tokens can merge across the seams between its parts.
        tokens = self.encode(text)
        if self._bos and tokens[:1] != self._bos:
            tokens = self._bos + tokens
        return Prompt(message, answer_prefix, text, np.array(tokens, dtype=np.int32))

    def encode(self, text: str) -> list[int]:
        if self._backend is None:
            return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))
        # Tracking no offsets saves a third of the time.
        return list(self._backend.encode_batch_fast([text], add_special_tokens=False)[0].ids)

    def decode(self, tokens: Sequence[int]) -> str:
        # A trace's markers may be special tokens.
        skip = not self.thinking.budget
        return str(self.tokenizer.decode(tokens, skip_special_tokens=skip, clean_up_tokenization_spaces=False))

    def check(self) -> None:
        """Refuse settings under which a reasoning trace would be scored as an answer."""
        thinking = self.thinking
        if not thinking.budget and thinking.is_opened_by(self.render("Why?", "")):
            raise InputError(
                f"The chat template opens a {thinking.start} trace. Set `budget` under [thinking] in the gate file, "
                "or turn thinking off through [chat_template_args]."
            )
        known = thinking.end in str(self.tokenizer.chat_template) or len(self.encode(thinking.end)) == 1
        if thinking.budget and not known and "end" not in thinking.model_fields_set:
            raise InputError(
                f"Neither the tokenizer nor its chat template knows {thinking.end}. "
                "Set `start` and `end` under [thinking] to the markers that this model writes."
            )

    @cached_property
    def digest(self) -> str:
        """Changes with the vocabulary, the BOS rule or what the template adds."""
        vocabulary = json.dumps(self.tokenizer.get_vocab(), sort_keys=True)
        return digest(vocabulary, self.render("Is 1234567 a well-known\n\nnumber?", " Answer:").digest)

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
    def _template(self) -> str:
        return _TODAY.sub(lambda call: repr(_TEMPLATE_DATE.strftime(call[2])), self.tokenizer.get_chat_template())

    def _wrap(self, message: str) -> str:
        if not self.is_chat:
            return message
        try:
            text = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": message}],
                add_generation_prompt=True,
                tokenize=False,
                chat_template=self._template,
                **self.template_args,
            )
        except (jinja2.TemplateError, TypeError) as error:
            raise InputError(f"The chat template failed: {error}. Fix it or `chat_template_args`.") from None
        if message.strip() not in text:
            raise InputError("The chat template drops or alters the user's message. Fix the tokenizer's template.")
        return str(text)
