"""A model that restates or finishes a question, and an engine that echoes its prompt. Each could score by accident."""

import re

from releasegate.generators.prompting import PromptFormat
from releasegate.generators.sample import Prompt


def without_question(question: str, reply: str) -> str:
    """The reply less each restatement of the question, in any letter case and spacing."""
    if not (words := question.split()) or len(reply) < len("".join(words)):
        return reply
    return re.sub(r"\s*".join(map(re.escape, words)), " ", reply, flags=re.IGNORECASE)


def before_restatement(question: str, reply: str, least_words: int = 0) -> str:
    """An unfinished reply, less an ending that may be the start of a restatement."""
    wanted = _squeezed(question)
    for start in re.finditer(re.escape(wanted[0]), reply, re.IGNORECASE) if wanted else ():
        ending = reply[start.start() :].rstrip("\ufffd")
        if wanted.startswith(_squeezed(ending)) and len(ending.split()) >= least_words:
            return reply[: start.start()]
    return reply


def finishes_question(reply: str) -> bool:
    """Whether the reply ends a question that lacks its mark. An answer, or a restatement, would begin a sentence."""
    return bool(re.match(r"[^A-Z0-9]*\?", reply))


def echoes_question(prompt: Prompt, text: str, prompt_format: PromptFormat) -> bool:
    """Whether `text` opens with the prompt itself. A model restates only the question, never the template around it."""
    if not prompt_format.is_chat:
        # A continuation would begin with a space or a new line.
        return text.startswith(prompt.text)
    forms = {_squeezed(prompt.text), _squeezed(prompt_format.decode(prompt.tokens.tolist()))}
    return _squeezed(text).startswith(tuple(forms - {_squeezed(prompt.message)}))


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
