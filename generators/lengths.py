"""Lengths, as users write them. NoLiMa's k is 1000; RULER's, and any other suite's, is 1024."""

import re

from releasegate.generators.inputs import InputError

K = 1024
SHORTEST, LONGEST = 1000, K * K


def _k(suite: str) -> int:
    return 1000 if suite == "nolima" else K


def parse_length(written: str | int, suite: str = "ruler") -> int:
    match = re.fullmatch(r"([0-9]{1,9})\s*([km]?)", str(written).strip().lower())
    if not match:
        raise InputError(f"{written!r} is not a length. Write a number of tokens, such as 4096, 4k or 1M.")
    length: int = int(match[1]) * _k(suite) ** ["", "k", "m"].index(match[2])
    if not SHORTEST <= length <= LONGEST:
        raise InputError(f"Length {written} is out of range. Choose one from 1k to 1M.")
    return length


def length_label(length: int, suite: str = "ruler") -> str:
    k = _k(suite)
    if length % k**2 == 0:
        return f"{length // k**2}M"
    return f"{length // k}k" if length % k == 0 else str(length)


def default_lengths(window: int, reserved: int = 0) -> list[int]:
    """Doubling to the window, at most 128k, from the first that leaves 4k beside the `reserved` tokens."""
    return [length for doubling in range(6) if 4 * K + reserved <= (length := 4 * K << doubling) <= window]
