"""Reuses one epoch's memory for the next.

glibc hands freed memory back to the system, and the next epoch pays a page fault for every 4 KB of it. On graphs of
10,000 nodes that is a tenth to a third of an epoch. Other systems' allocators have no such setting.
"""

from __future__ import annotations

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of malloc.h
# Where glibc's own tuning ends: a larger block is mapped by itself, and twice as much may lie free.
_LARGEST_KEPT = 32 * 2**20


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Hold on to freed memory until the end of the block."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_KEPT)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_KEPT)
        libc.malloc_trim(0)
