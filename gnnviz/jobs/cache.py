"""Jobs' results on disk, under a hash of what was asked. Past a size limit, the oldest go."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gnnviz import files, scratch
from gnnviz.exceptions import StoreError

CACHE_BYTES = 2**30
# Raise this when any job's result changes its meaning or its arrays.
VERSION = 3


def key_of(function: str, arguments: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps([VERSION, function, arguments], sort_keys=True).encode()).hexdigest()[:24]


def result_path(key: str) -> Path:
    return scratch.usable(files.home() / "cache" / f"{key}.npz")


def partial_path(key: str) -> Path:
    return scratch.usable(files.home() / "cache" / f"{key}.partial.npz")


def read_partial(key: str) -> files.Arrays | None:
    """A running job's result so far, if it has published one."""
    try:
        return files.read_arrays(partial_path(key))
    except StoreError:
        return None


def forget(key: str) -> None:
    """Drop a result that is damaged or out of date, so that it is made again."""
    files.delete(result_path(key))


def store(key: str, arrays: files.Arrays) -> None:
    files.write_arrays(result_path(key), arrays, "skip")
    with suppress(FileNotFoundError):  # another worker is trimming too
        entries = sorted((p.stat().st_mtime, p.stat().st_size, p) for p in result_path(key).parent.glob("*.npz"))
        excess = sum(size for _, size, _ in entries) - CACHE_BYTES
        for _, size, path in entries[:-1]:
            if excess <= 0:
                break
            excess -= size if files.discard(path) else 0
