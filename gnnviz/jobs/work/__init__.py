"""What workers can do. A job ``module.function`` calls ``function(progress, **arguments)`` and returns arrays.

Arguments are JSON and are the cache's key, so they name content that never changes: a dataset's digest, or a run's id
with an epoch.
"""

from __future__ import annotations

import importlib
from contextlib import suppress
from typing import Any, Protocol

from gnnviz.errors import StoreError
from gnnviz.files import Arrays, read_arrays
from gnnviz.jobs import cache


class Progress(Protocol):
    def __call__(self, fraction: float, message: str, partial: Arrays | None = None) -> None:
        """Report progress, with any result so far. Raises if the job has been stopped."""


def obtain(work: str, progress: Progress, **arguments: Any) -> Arrays:
    """A job's result from the cache, or else worked out in this process and left there."""
    key = cache.key_of(work, arguments)
    with suppress(StoreError):
        return read_arrays(cache.result_path(key))
    module, function = work.split(".")
    result: Arrays = getattr(importlib.import_module(f"{__name__}.{module}"), function)(progress, **arguments)
    with suppress(StoreError):  # a full disk needn't cost the result
        cache.store(key, result)
    return result
