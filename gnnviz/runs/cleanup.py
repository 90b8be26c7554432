"""Clearing from the store what nothing needs: copies of graphs that were only looked at, and what a crash left."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gnnviz import files
from gnnviz.runs.run import DELETED, Run
from gnnviz.runs.store import DIGEST, Store

# A graph that nothing stored refers to is kept for a week after its last use, while such graphs fit in this.
SPARE_BYTES = 2**30
SPARE_SECONDS = 7 * 24 * 3600
# Whatever was touched more recently may be in use, by this process or another.
IN_USE_SECONDS = 3600

_REFERRERS = ("runs/*/run.json", "studies/**/*.json", "decks/**/*.json")


def tidy(store: Store) -> None:
    """Clear away what nothing needs. It never fails: what can't be cleared now is left for the next time."""
    with suppress(OSError):
        _clear_datasets(store.root)
    for path, _, age in _aged(store.root.glob("**/.*.part")):
        if age > IN_USE_SECONDS:
            files.discard(path)
    for folder, _, age in _aged(store.root.glob("runs/*/")):
        # A worker may write a last snapshot into a run that was just deleted. Any other folder may be worth mending.
        with suppress(OSError):
            if (folder / DELETED).exists() or (age > IN_USE_SECONDS and not any(folder.glob("*.json"))):
                Run(folder).clear()


def _clear_datasets(root: Path) -> None:
    # Digests are looked for as text, so that a damaged file, or one of a newer release, keeps its graphs too.
    texts = (path.read_text(encoding="latin-1") for pattern in _REFERRERS for path in root.glob(pattern))
    needed = {digest for text in texts for digest in DIGEST.findall(text)}
    spare = 0
    for path, size, age in sorted(_aged(root.glob("datasets/*.npz")), key=lambda entry: entry[2]):
        if path.stem not in needed:
            spare += size
            if age > SPARE_SECONDS or (spare > SPARE_BYTES and age > IN_USE_SECONDS):
                files.discard(path)


def _aged(paths: Iterable[Path]) -> Iterator[tuple[Path, int, float]]:
    """Each path that is still there, with its bytes and the seconds since it changed."""
    with suppress(OSError):
        for path in paths:
            with suppress(FileNotFoundError):
                stat = path.stat()
                yield path, stat.st_size, time.time() - stat.st_mtime
