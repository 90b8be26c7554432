"""What workers can do. A job ``module.function`` calls ``function(progress, **arguments)`` and returns arrays.

Arguments are JSON and are the cache's key, so they name content that never changes: a dataset's digest, or a run's id
with an epoch.
"""

from __future__ import annotations

from typing import Protocol

from gnnviz.files import Arrays


class Progress(Protocol):
    def __call__(self, fraction: float, message: str, partial: Arrays | None = None) -> None:
        """Report progress, with any result so far. Raises if the job has been stopped."""
