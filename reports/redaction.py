"""Which settings may be shown. A key can sit under any name, so only what is known to be harmless is."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

HIDDEN = "***"
_HARMLESS_NAME = re.compile(
    r"""(.*_)?(dtype|backend|parser|implementation|quantization|format|mode|type|method|effort|revision|version
    |device|device_map|dir|folder|path|template|model|architectures)""",
    re.VERBOSE,
)
_HARMLESS_TEXT = re.compile(r".{0,7}|[a-z]{0,12}|\d{4}-\d\d-\d\d(-preview)?|compatible-mode|serving-endpoints")
_CREDENTIAL_NAME = re.compile(
    r"(?!(bos|eos|pad|unk|sep|mask|stop)_token$)(.*_)?"
    r"(token|(api)?key|secret|password|passwd|auth|authorization|credentials?|cookie|code|sig|signature)"
)
_CREDENTIAL_TEXT = re.compile(r"(Bearer |Basic |sk[-_]|hf_|gsk_|nvapi-|xai-|AIza|eyJ)\S{8,}\s*")
_HOST = r"(?P<host>([\w.-]+|\[[\w:.]+\])(:\d+)?)"
_AFTER_HOST = r"(?P<path>/[^?#]*)?(\?(?P<query>[^#]*))?(#.*)?"
# `urlsplit` takes a password for the path if the scheme is missing, or if the password holds a slash.
_URLS = [
    re.compile(rf"(?P<scheme>\w+://)?((?P<login>{login})@)?{_HOST}{_AFTER_HOST}", re.DOTALL)
    for login in ("[^?]*", ".*")
]

Rule = Callable[[str, str], bool]
"""Whether to hide a text, given its setting's name and the text."""


def is_credential(name: str, text: str) -> bool:
    """Whether it surely is one. Only such a value may be left out of a cache key."""
    return bool(_CREDENTIAL_NAME.fullmatch(_plain(name)) or _CREDENTIAL_TEXT.fullmatch(text))


def may_be_secret(name: str, text: str) -> bool:
    if name == "api_key_env" and text in os.environ:
        return False
    return is_credential(name, text) or not (_HARMLESS_NAME.fullmatch(_plain(name)) or _HARMLESS_TEXT.fullmatch(text))


def public_arguments(arguments: Mapping[str, Any], rule: Rule = may_be_secret) -> dict[str, Any]:
    return {name: _redacted(str(name), value, rule) for name, value in arguments.items()}


def without_credentials(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return public_arguments(arguments, is_credential)


def public_url(url: str, rule: Rule = may_be_secret) -> str:
    if not (parts := _Url.parse(url)):
        return HIDDEN
    path = "/".join(HIDDEN if rule("", unquote(segment)) else segment for segment in parts.path.split("/"))
    # A credential goes with its name, so that adding one does not make another address of it.
    kept = (pair for pair in parts.query if not is_credential(pair[0], unquote(pair[1])))
    query = "&".join(f"{name}={HIDDEN if rule(name, unquote(text)) else text}".lstrip("=") for name, text in kept)
    return parts.start + path + (f"?{query}" if query else "")


def hidden_texts(name: str, value: object) -> Iterator[str]:
    """All that `public_arguments` hides of one setting."""
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from hidden_texts(_inherited(name, str(inner)), item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from hidden_texts(name, item)
    elif isinstance(value, str) and _is_url(name, value) and (parts := _Url.parse(value)):
        yield from (parts.login, parts.login.partition(":")[2])
        pairs = [*(("", segment) for segment in parts.path.split("/")), *parts.query]
        yield from (text for own, text in pairs if may_be_secret(own, unquote(text)))
    elif _is_text(name, value) and may_be_secret(name, str(value)):
        yield str(value)


def _redacted(name: str, value: Any, rule: Rule) -> Any:
    if isinstance(value, Mapping):
        return {inner: _redacted(_inherited(name, str(inner)), item, rule) for inner, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redacted(name, item, rule) for item in value]
    if isinstance(value, str) and _is_url(name, value):
        return public_url(value, rule)
    return HIDDEN if _is_text(name, value) and rule(name, str(value)) else value


def _inherited(outer: str, inner: str) -> str:
    """All that a table of credentials holds is one."""
    return outer if is_credential(outer, "") else inner


def _is_text(name: str, value: object) -> bool:
    # An option's value is read as JSON, which makes a number of a key that has only digits.
    return isinstance(value, str) or (type(value) is int and value > 10**6 and is_credential(name, ""))


def _is_url(name: str, text: str) -> bool:
    return name == "url" or (text.startswith(("http://", "https://")) and not is_credential(name, ""))


def _plain(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()


@dataclass(frozen=True)
class _Url:
    start: str
    """The scheme, host and port."""
    login: str
    path: str
    query: list[tuple[str, str]]
    """A value that stands alone has an empty name."""

    @classmethod
    def parse(cls, url: str) -> _Url | None:
        found = next(filter(None, (pattern.fullmatch(url.strip()) for pattern in _URLS)), None)
        if not (found and (found["scheme"] or re.search(r"[.:]|^localhost$", found["host"]))):
            return None
        parts = found.groupdict("")
        pairs = (pair.partition("=") for pair in parts["query"].split("&") if pair)
        query = [(name, text) if text.strip("=") else ("", name + equals + text) for name, equals, text in pairs]
        return cls(parts["scheme"] + parts["host"], parts["login"], parts["path"], query)
