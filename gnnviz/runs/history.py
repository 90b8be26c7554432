"""Reading a run's history. A long one is parsed once, and after that only the lines that were added."""

from __future__ import annotations

import json
import os
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from gnnviz import files

History = list[dict[str, float]]

_LONG_BYTES = 64_000
_CHECKED_BYTES = 400


@dataclass
class _Read:
    rows: History = field(default_factory=list)
    end: int = 0
    tail: bytes = b""  # what came just before ``end``, to tell a longer history from another one
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=12)
def _so_far(path: Path) -> _Read:
    return _Read()


def read_history(path: Path) -> History:
    """The rows of a history file, without a last line that is still being written."""
    with files.opening(path) as file:
        known = _so_far(path) if os.fstat(file.fileno()).st_size > _LONG_BYTES else _Read()
        with known.lock:
            file.seek(known.end - len(known.tail))
            if file.read(len(known.tail)) != known.tail:
                known.rows, known.end, known.tail = [], 0, b""
                file.seek(0)
            added = file.read()
            added = added[: added.rfind(b"\n") + 1]  # the last line may still be being written
            known.rows += json.loads(b"[" + added[:-1].replace(b"\n", b",") + b"]")
            known.end, known.tail = known.end + len(added), (known.tail + added)[-_CHECKED_BYTES:]
            return list(known.rows)
