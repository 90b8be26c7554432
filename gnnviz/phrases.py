"""Counts and lists as they stand in a message."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np


def counted(count: int | np.integer, noun: str) -> str:
    """The count with its noun: '1 node', '1,200 nodes'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(values: Sequence[object], most: int = 3, total: int = 0) -> str:
    """The first values in quotes, and how many more there are: of ``total``, if these are only the first of them."""
    shown, more = ", ".join(f"'{str(value)[:60]}'" for value in values[:most]), max(total, len(values)) - most
    return shown + (f" and {more:,} more" if more > 0 else "")


def listing(words: list[str]) -> str:
    """Words as a sentence lists them: "a, b and c"."""
    if len(words) > 8:
        words = [*words[:7], f"{len(words) - 7} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
