"""How to prompt a model, from its template and the user's settings: directly, or with a budget for thinking."""

import difflib
from dataclasses import replace
from typing import Any

from releasegate.generators.inputs import InputError, digest
from releasegate.generators.prompting import PromptFormat, Thinking
from releasegate.generators.templates import THINKING_WORDS, ChatTemplate, markers_in_vocabulary

_BUDGET = 4096


def default_budget(window: int | None) -> int:
    return min(_BUDGET, (window or 4 * _BUDGET) // 4)


def fitted(
    asked: PromptFormat,
    window: int | None,
    can_continue: bool = True,
    can_switch: bool = True,
    is_trace_apart: bool = False,
) -> PromptFormat:
    """`asked` with all that it leaves unsaid filled in. A model answers directly if it can, unless asked to think.

    A chat server applies its own template. It may not continue a turn that is begun for it, or take arguments. If
    it keeps the trace apart from the answer, the markers need not be known.
    """
    tokenizer, said = asked.tokenizer, asked.thinking.model_dump(exclude_unset=True)
    template = (
        ChatTemplate(tokenizer, asked.template_args, asked.system if asked.is_chat else "")
        if tokenizer.chat_template
        else None
    )
    start, end = (template and template.markers) or markers_in_vocabulary(tokenizer)
    thinking = Thinking(**({"start": start, "end": end} | said))
    can_find_end = is_trace_apart or "end" in said or (template and template.markers)
    if thinking.budget and not can_find_end and len(asked.encode(end)) > 1:
        raise InputError(
            f"Neither the tokenizer nor its chat template knows {end}. "
            "Set `start` and `end` under [thinking] to the markers that this model writes."
        )
    if not (template and asked.is_chat):
        return replace(asked, thinking=thinking)
    _check_arguments(template)
    is_wanted = bool(thinking.budget) or any(
        value for name, value in asked.template_args.items() if THINKING_WORDS.search(name)
    )
    if can_switch and template.switch and template.switch not in template.arguments:
        switched = template.given({template.switch: is_wanted})
        # An argument that changes nothing is left out, so that a server is not sent it.
        template = switched if switched.render("a") != template.render("a") else template
    chosen = replace(asked, template_args=template.arguments, thinking=thinking)
    if template.expects_trace((thinking.start, thinking.end)):
        direct = None if is_wanted else _without_trace(chosen, template, can_continue)
        budget = said.get("budget", default_budget(window))
        chosen = direct or replace(chosen, thinking=thinking.model_copy(update={"budget": budget}))
    if not chosen.thinking.budget and thinking.is_opened_by(chosen.render("Why?", "")):
        raise InputError(f"The chat template opens a {thinking.start} trace. Remove `budget = 0` under [thinking].")
    return chosen


def _without_trace(chosen: PromptFormat, template: ChatTemplate, can_continue: bool) -> PromptFormat | None:
    """For a template that has no argument for it. A model that always thinks is not given an empty trace."""
    markers, opening = (chosen.thinking.start, chosen.thinking.end), template.direct_opening
    if command := template.command_not_to_think(markers):
        return replace(chosen, command=command)
    if can_continue and opening.strip() and not any(marker in opening for marker in markers):
        return replace(chosen, opening=opening)
    return None


def _check_arguments(template: ChatTemplate) -> None:
    for name in template.arguments.keys() - template.variables:
        nearest = difflib.get_close_matches(name, template.variables, 1)
        fix = f"The nearest that it reads is `{nearest[0]}`." if nearest else "Remove it."
        raise InputError(
            f"The chat template never reads `{name}` of [chat_template_args], so it would do nothing. {fix}"
        )


def describe(chosen: PromptFormat) -> str:
    """For a run's header."""
    style = "chat template" if chosen.is_chat else "no chat template added"
    arguments: dict[str, Any] = dict(chosen.template_args)
    thinking = chosen.thinking
    if arguments:
        style += f" with {arguments}"
    if chosen.system:
        # Records go into git and dashboards, and a team may not want its prompt there.
        style += f"; system prompt {digest(chosen.system)[:8]} of {chosen.count(chosen.system)} tokens"
    if thinking.budget:
        return f"{style}; thinking budget {thinking.budget}, from {thinking.start} to {thinking.end}, no answer prefix"
    if chosen.opening:
        return f"{style}; answers directly, after {chosen.opening}"
    is_off = any(THINKING_WORDS.search(name) for name in arguments) or thinking.is_closed_by(chosen.render("a", ""))
    return style + ("; answers directly, with thinking off" if is_off else "")
