"""What differs between the setups of two runs."""

from typing import Any

from releasegate.generators.inputs import InputError
from releasegate.reports.record import Provenance
from releasegate.reports.redaction import HIDDEN, public_arguments

_FIELDS = {"model": "model", "engine": "engine", "window": "window", "prompt_style": "prompts"}
_HASHED = {"weights": "the weights", "argument_files": "the files that engine arguments name"}
# Each is said twice, or changes no answer.
_UNSAID = {"api", "api_key_env", "backoff", "concurrency", "retries", "timeout", "server's window"}


def shown_provenance(stored: Provenance) -> Provenance:
    """An earlier version may have stored a key that it did not know for one."""
    settings = public_arguments(stored.engine_settings)
    return stored.model_copy(update={"engine_settings": settings, "command": ""})


def differences(old: Provenance, new: Provenance) -> list[str]:
    # A record from before there was a handshake says nothing of its server.
    then, now = (_setup(own, with_server=bool(old.server and new.server)) for own in (old, new))
    changed = [
        f"{name} ({then.get(name, 'none')} then, {now.get(name, 'none')} now)"
        for name in then | now
        if then.get(name) != now.get(name) and name not in _UNSAID
    ]
    hashes = {words: (getattr(old, name), getattr(new, name)) for name, words in _HASHED.items()}
    changed += [words for words, pair in hashes.items() if all(pair) and pair[0] != pair[1]]
    if old.prompt_format != new.prompt_format:
        changed.append("the tokenizer, chat template or system prompt")
    return changed


def check_template_is_kept(old: Provenance, new: Provenance) -> None:
    """Scores need not show this loss, as a model can continue the start of an answer without its template."""
    if new.lacks_template and old.prompt_style.startswith("chat template"):
        raise InputError(
            f"{new.model} has no chat template, and the baseline's model had one. Restore it, usually as "
            "chat_template.jinja, or name a tokenizer that has it with --gate-tokenizer. If this release is meant to "
            "have none, set `chat_template = false` in the gate file."
        )


def _setup(origin: Provenance, with_server: bool) -> dict[str, Any]:
    settings = {name: value for name, value in public_arguments(origin.engine_settings).items() if value != HIDDEN}
    server = {f"server's {name}": fact for name, fact in origin.server.items() if with_server}
    return {words: getattr(origin, name) for name, words in _FIELDS.items()} | settings | server
