"""How much memory there is to work in."""

from __future__ import annotations

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

from gnnviz.exceptions import GnnvizError

GB = 10**9
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage")


def available() -> float:
    """The bytes to work in: ``GNNVIZ_MEMORY_GB``, or else all that the machine has or that its container may use.

    The variable is for whoever knows better, as when runs are made on a laptop and trained on a cluster.
    """
    if chosen := os.environ.get("GNNVIZ_MEMORY_GB"):
        with suppress(ValueError):
            if 0 < float(chosen) < math.inf:
                return float(chosen) * GB
        raise GnnvizError(f"GNNVIZ_MEMORY_GB can't be '{chosen}'. Set it to a number of gigabytes, such as 8.")
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # the file is missing, or says "max", where there is no limit
        return min(total, int(_CONTAINER_LIMIT.read_text()))
    return total


def huge_pages() -> dict[str, str]:
    """The environment in which torch asks Linux for pages of 2 MB, which halve an epoch on a million nodes.

    torch reads it as it makes a process's first tensor, and warns where the kernel has no such pages.
    """
    return {"THP_MEM_ALLOC_ENABLE": "1"} if _HUGE_PAGES.exists() else {}


def in_words(size: float) -> str:
    return f"{size / GB:,.{0 if size >= 10 * GB else 1}f} GB"
