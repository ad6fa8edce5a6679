"""RULER's lengths, as users write them."""

import re

from releasegate.generators.inputs import InputError

K = 1024
SHORTEST, LONGEST = 1000, K * K
_UNITS = {"": 1, "k": K, "m": K * K}


def parse_length(written: str | int) -> int:
    match = re.fullmatch(r"([0-9]{1,9})\s*([km]?)", str(written).strip().lower())
    if not match:
        raise InputError(f"{written!r} is not a length. Write a number of tokens, such as 4096, 4k or 1M.")
    length = int(match[1]) * _UNITS[match[2]]
    if not SHORTEST <= length <= LONGEST:
        raise InputError(f"Length {written} is out of range. Choose one from 1k to 1M.")
    return length


def length_label(length: int) -> str:
    if length % (K * K) == 0:
        return f"{length // (K * K)}M"
    return f"{length // K}k" if length % K == 0 else str(length)


def default_lengths(window: int) -> list[int]:
    """Doubling from 4k to the window, at most 128k."""
    return [length for doubling in range(6) if (length := 4 * K << doubling) <= window]
