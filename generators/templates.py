"""What a chat template tells of its model: whether it thinks, how a trace is marked, and how to get a direct answer."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import jinja2
import jinja2.meta

from releasegate.generators.inputs import InputError
from releasegate.generators.sample import Message

Markers = tuple[str, str]
DEFAULT_MARKERS = "<think>", "</think>"
# For what a template cannot show: Gemma 4 renders a trace only beside a tool call, and Magistral's knows none.
_KNOWN_MARKERS = (("<|channel>thought", "<channel|>"), ("[THINK]", "[/THINK]"), ("◁think▷", "◁/think▷"))
ALL_MARKERS = (DEFAULT_MARKERS, *_KNOWN_MARKERS)
THINKING_WORDS = re.compile("think|thought|reason", re.IGNORECASE)
_SWITCH = re.compile("(enable_|use_)?(think|thinking|reasoning)")
_TAG = re.compile(r"<[^<>\s]+>|\[[^\[\]\s]+\]")

# Some templates print today's date, which would change every prompt at midnight.
_TEMPLATE_DATE = datetime(2025, 1, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_GENERATION_TAG = re.compile(r"{%-?\s*(end)?generation\s*-?%}")
_QUESTION, _TRACE, _ANSWER = "Zq1question", "Zq2trace", "Zq3answer"


def with_system_prompt(system: str, history: Sequence[Message]) -> list[Message]:
    """Many templates take only one system message, so a conversation's own is appended to the gate's."""
    if system and history and history[0]["role"] == "system":
        system, history = f"{system}\n\n{history[0]['content']}", history[1:]
    return [{"role": "system", "content": system}, *history] if system else list(history)


@dataclass(frozen=True)
class ChatTemplate:
    tokenizer: Any
    arguments: Mapping[str, Any]
    system: str = ""

    @cached_property
    def source(self) -> str:
        return _TODAY.sub(lambda call: repr(_TEMPLATE_DATE.strftime(call[2])), self.tokenizer.get_chat_template())

    def render(self, message: str, reply: Mapping[str, Any] | None = None, history: Sequence[Message] = ()) -> str:
        """Any earlier turns, the user's turn, and then the assistant's `reply` or else the generation prompt."""
        before = with_system_prompt(self.system, history)
        messages = [*before, {"role": "user", "content": message}, *([{"role": "assistant", **reply}] if reply else [])]
        options = {"add_generation_prompt": not reply, "tokenize": False, "chat_template": self.source}
        try:
            return str(self.tokenizer.apply_chat_template(messages, **options, **self.arguments))
        except (jinja2.TemplateError, TypeError, AttributeError) as error:
            more = ", or use only roles that it takes, in `system_prompt` and in conversations" if before else ""
            raise InputError(f"The chat template failed: {error}. Fix it or `chat_template_args`{more}.") from None

    def check_keeps(self, roles: Sequence[str]) -> None:
        """A template may leave out a turn without a word. Placeholders show it, as it may also edit real text."""
        turns = [{"role": role, "content": f"Zq4turn{number}."} for number, role in enumerate(roles)]
        text = replace(self, system="").render(_QUESTION, history=turns)
        if dropped := [turn["role"] for turn in turns if turn["content"] not in text]:
            fix = "Remove `system_prompt`, or put that text in the question" if dropped[0] == "system" else "Fix it"
            raise InputError(f"The chat template drops a {dropped[0]} message, so the model would not see it. {fix}.")

    @cached_property
    def variables(self) -> set[str]:
        """The names that it reads. Comparing renderings would miss an argument that is given its default value."""
        environment = jinja2.Environment(extensions=["jinja2.ext.loopcontrols"])
        try:
            return jinja2.meta.find_undeclared_variables(environment.parse(_GENERATION_TAG.sub("", self.source)))
        except jinja2.TemplateError as error:
            raise InputError(f"The chat template cannot be read: {error}. Fix the tokenizer's template.") from None

    @cached_property
    def switch(self) -> str | None:
        """The argument that turns thinking on and off."""
        for name in sorted(filter(_SWITCH.fullmatch, self.variables)):
            on, off = (self.given({name: value}).render(_QUESTION) for value in (True, False))
            if on != off:
                return name
        return None

    def command_not_to_think(self, markers: Markers) -> str:
        """A word such as /no_think that closes the trace, for a template that reads it from the user's message."""
        for word in re.findall(r"/no_?think\b", self.source)[:1]:
            if self.render(f"{_QUESTION} {word}").rstrip().endswith(markers[1]):
                return f" {word}"
        return ""

    def given(self, arguments: Mapping[str, Any]) -> ChatTemplate:
        return replace(self, arguments={**self.arguments, **arguments})

    @cached_property
    def markers(self) -> Markers | None:
        """What opens a trace, and all that stands between it and the answer."""
        if self._rendered_markers:
            return self._rendered_markers
        tags = (tag for tag in _TAG.findall(self.source) if THINKING_WORDS.search(tag))
        pairs = [*((tag, f"{tag[0]}/{tag[1:]}") for tag in tags), *_KNOWN_MARKERS]
        return next((pair for pair in pairs if all(marker in self.source for marker in pair)), None)

    @cached_property
    def direct_opening(self) -> str:
        """What an answer without a trace begins with, beyond the generation prompt."""
        before = (self._turn({"content": _ANSWER}) or "").partition(_ANSWER)[0]
        return before.removeprefix(self.generation_prompt) if before.startswith(self.generation_prompt) else ""

    @cached_property
    def generation_prompt(self) -> str:
        """With the end of the user's turn."""
        return self.render(_QUESTION).rpartition(_QUESTION)[2]

    def expects_trace(self, markers: Markers) -> bool:
        """Whether the model's reply to the generation prompt is meant to begin with a trace, or inside one."""
        (start, end), ending = markers, self.generation_prompt.rstrip()
        if ending.endswith((start, end)):
            return not ending.endswith(end)
        if self.switch:
            return bool(self.arguments.get(self.switch, True))
        is_instructed = start in self.render(_QUESTION)
        return is_instructed or start in self.direct_opening or bool(self._rendered_markers)

    @cached_property
    def _rendered_markers(self) -> Markers | None:
        parts = [{"type": "thinking", "thinking": _TRACE}, {"type": "text", "text": _ANSWER}]
        names = "reasoning_content", "thinking", "reasoning"
        replies: list[dict[str, Any]] = [{"content": _ANSWER, name: _TRACE} for name in names]
        for reply in [*replies, {"content": parts}]:
            found = re.match(f"(.*){_TRACE}(.+?){_ANSWER}", self._turn(reply) or "", re.DOTALL)
            # A template that knows no parts prints the list.
            if not found or "type" in found[2] or not found[2].strip():
                continue
            beyond = (
                found[1].removeprefix(self.generation_prompt) if found[1].startswith(self.generation_prompt) else ""
            )
            # Where the generation prompt holds the marker already, that is its last tag.
            if start := beyond.strip() or "".join(_TAG.findall(found[1])[-1:]):
                return start, found[2].strip()
        return None

    def _turn(self, reply: Mapping[str, Any]) -> str | None:
        """All after the question, or None if the template cannot render such a reply."""
        with suppress(InputError):
            return self.render(_QUESTION, reply).rpartition(_QUESTION)[2]
        return None


def markers_in_vocabulary(tokenizer: Any) -> Markers:
    added = tokenizer.get_added_vocab()
    return next((pair for pair in _KNOWN_MARKERS if all(marker in added for marker in pair)), DEFAULT_MARKERS)
