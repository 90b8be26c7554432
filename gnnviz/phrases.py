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
