"""Lengths, as users write them. `unit` is the number of tokens in "1k", which differs between benchmarks."""

import re

from releasegate.generators.inputs import InputError

K = 1024
SHORTEST, LONGEST = 1000, K * K


def parse_length(written: str | int, unit: int = K) -> int:
    match = re.fullmatch(r"([0-9]{1,9})\s*([km]?)", str(written).strip().lower())
    if not match:
        raise InputError(f"{written!r} is not a length. Write a number of tokens, such as 4096, 4k or 1M.")
    length: int = int(match[1]) * unit ** ["", "k", "m"].index(match[2])
    if not SHORTEST <= length <= LONGEST:
        raise InputError(f"Length {written} is out of range. Choose one from 1k to 1M.")
    return length


def length_label(length: int, unit: int = K) -> str:
    if length % unit**2 == 0:
        return f"{length // unit**2}M"
    return f"{length // unit}k" if length % unit == 0 else str(length)


def default_lengths(window: int, reserved: int = 0) -> list[int]:
    """Doubling to the window, at most 128k, from the first that leaves 4k beside the `reserved` tokens."""
    return [length for doubling in range(6) if 4 * K + reserved <= (length := 4 * K << doubling) <= window]
