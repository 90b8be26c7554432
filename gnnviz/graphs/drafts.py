"""Drawings in progress, in the store's ``drafts`` folder: the graph that each began as, and every step since.

The browser numbers its steps and sends each until it sees the number come back, so a step is applied exactly once
however often it arrives. Undo and redo are steps too, and so the history outlives a reload.
"""

from __future__ import annotations

import re
import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache, reduce
from pathlib import Path
from typing import Any

import numpy as np

from gnnviz import files
from gnnviz.exceptions import GraphError, StoreError
from gnnviz.graphs import edits
from gnnviz.graphs.dataset import Dataset, read_dataset, write_dataset
from gnnviz.graphs.drawing import Drawing, from_graph, to_graph
from gnnviz.graphs.graph import Graph

FORMAT = 1
UNNAMED = "my drawing"
_ID = re.compile(r"[0-9a-f]{16}")
_MOST_SENDERS = 100
_UNTOUCHED_SECONDS = 30 * 24 * 3600

EditStep = Sequence[edits.Edit]  # what one undo takes back

_lock = threading.RLock()
# The newest state of the drafts in use, so that an edit doesn't replay those before it.
_open: dict[Path, tuple[tuple[int, int, int], Draft]] = {}
_MOST_OPEN = 32


@dataclass(frozen=True, eq=False)
class Draft:
    """A drawing with its history of steps."""

    id: str
    name: str
    start: Drawing
    drawing: Drawing  # the start, after the steps that are done
    done: tuple[EditStep, ...] = ()
    undone: tuple[EditStep, ...] = ()  # the next to redo is last
    received: Mapping[str, int] = field(default_factory=dict)  # the number of each sender's last step
    revision: int = 0
    maker: str = ""

    @property
    def layouts(self) -> int:
        """How often the whole drawing has been laid out afresh."""
        return sum(edit["op"] == "arrange" for step in self.done for edit in step)

    @cached_property
    def dataset(self) -> Dataset:
        return Dataset(self.name, to_graph(self.drawing), about="Drawn in the editor.")


def do(draft: Draft, step: EditStep) -> Draft:
    drawing = edits.apply(draft.drawing, step)
    return draft if drawing == draft.drawing else replace(draft, drawing=drawing, done=(*draft.done, step), undone=())


def undo(draft: Draft) -> Draft:
    done = draft.done[:-1]
    drawing = reduce(edits.apply, done, draft.start)
    return replace(draft, drawing=drawing, done=done, undone=draft.undone + draft.done[-1:])


def redo(draft: Draft) -> Draft:
    return replace(do(draft, draft.undone[-1]), undone=draft.undone[:-1]) if draft.undone else draft


def _path(draft_id: str) -> Path:
    if not _ID.fullmatch(draft_id):
        raise StoreError(f"'{draft_id}' is not the id of a drawing.")
    return files.home() / "drafts" / f"{draft_id}.json"


def _keep(draft: Draft) -> Draft:
    path = _path(draft.id)
    _open.pop(path, None)
    _open[path] = files.version(path), draft
    if len(_open) > _MOST_OPEN:
        del _open[next(iter(_open))]
    return draft


def _write(draft: Draft) -> Draft:
    content = {name: getattr(draft, name) for name in ("name", "maker", "revision", "received", "done", "undone")}
    size = {"nodes": len(draft.drawing.nodes), "blank": draft.start.source is None}
    files.write_json(_path(draft.id), {"format": FORMAT, **size, **content})
    return _keep(draft)


def create(graph: Graph | None = None, name: str = UNNAMED, maker: str = "") -> Draft:
    """A blank draft, or one of a graph that has positions."""
    start = Drawing() if graph is None else from_graph(graph)
    draft = Draft(secrets.token_hex(8), name, start, start, maker=maker)
    if graph is not None:
        write_dataset(_path(draft.id).with_suffix(".npz"), Dataset(name, graph))
    with _lock:
        _clear_untouched()
        return _write(draft)


def load(draft_id: str) -> Draft:
    path = _path(draft_id)
    if not path.exists():
        raise StoreError(
            "That drawing is not on this machine. It may have been deleted, or made under another GNNVIZ_HOME."
        )
    with _lock:
        if path in _open and _open[path][0] == files.version(path):
            return _open[path][1]
        content = files.read_json(path)
        with files.reading(path):
            files.check_version(path, content["format"], FORMAT)
            start = Drawing() if content["blank"] else from_graph(read_dataset(path.with_suffix(".npz")).graph)
            done, undone = tuple(content["done"]), tuple(content["undone"])
            drawing = reduce(edits.apply, done, start)
            rest = content["received"], content["revision"], content.get("maker", "")
            return _keep(Draft(draft_id, content["name"], start, drawing, done, undone, *rest))


def copy(draft: Draft, maker: str) -> Draft:
    """The drawing as it stands, for someone else to go on with."""
    return create(draft.dataset.graph if draft.drawing.nodes else None, draft.name, maker)


def delete(draft_id: str) -> None:
    path = _path(draft_id)
    with _lock:
        files.delete(path)
        files.discard(path.with_suffix(".npz"))


def receive(draft_id: str, steps: Sequence[Mapping[str, Any]]) -> list[str]:
    """Apply the steps that are new, and return why any were refused. A refused step counts as received.

    Each has a ``sender``, that sender's ``number`` for it, and under ``edits`` a list of them, "undo" or "redo".
    """
    refusals = []
    with _lock:
        before = draft = load(draft_id)
        for step in steps:
            sender, number, what = step["sender"], step["number"], step["edits"]
            if number <= draft.received.get(sender, 0):
                continue
            try:
                draft = undo(draft) if what == "undo" else redo(draft) if what == "redo" else do(draft, what)
            except GraphError as error:
                refusals.append(str(error))
            others = [entry for entry in draft.received.items() if entry[0] != sender][-_MOST_SENDERS:]
            draft = replace(draft, received=dict([*others, (sender, number)]), revision=draft.revision + 1)
        if draft is not before:
            _write(draft)
    return refusals


def rename(draft_id: str, name: str) -> None:
    with _lock:
        _write(replace(load(draft_id), name=name))


def arrange(draft_id: str, keys: Sequence[str], positions: np.ndarray) -> None:
    """Move these nodes to a layout, as one step."""
    with _lock:
        draft = load(draft_id)
        step = [{"op": "arrange", "positions": dict(zip(keys, positions.round(4).tolist(), strict=True))}]
        _write(replace(do(draft, step), revision=draft.revision + 1))


@dataclass(frozen=True)
class DraftSummary:
    """What a list shows of a draft."""

    id: str
    name: str
    nodes: int
    edited: datetime
    maker: str


@lru_cache(maxsize=4096)
def _listed(path: Path, version: tuple[int, int, int]) -> DraftSummary | None:
    content = files.read_json(path)
    with files.reading(path):
        edited = datetime.fromtimestamp(version[1] / 1e9)
        listed = DraftSummary(path.stem, content["name"], content["nodes"], edited, content.get("maker", ""))
        return listed if content["revision"] else None


def recent() -> list[DraftSummary]:
    """The drafts that have been edited, newest first. A damaged one is passed over."""
    found = []
    for path in (files.home() / "drafts").glob("*.json"):
        with suppress(StoreError):
            found.append(_listed(path, files.version(path)))
    return sorted(filter(None, found), key=lambda listed: listed.edited, reverse=True)


def _clear_untouched() -> None:
    """Every visit to the editor makes a draft. Those that nobody went on to edit are cleared after a while."""
    for path in (files.home() / "drafts").glob("*.json"):
        with suppress(StoreError, OSError):
            if path.stat().st_mtime < time.time() - _UNTOUCHED_SECONDS and not _listed(path, files.version(path)):
                delete(path.stem)


def starter() -> Graph:
    """Two groups that are waiting to be joined and painted."""
    left = np.array([[-3.9, 0.9], [-2.4, 1.7], [-2.7, 0], [-3.6, -1.3], [-1.9, -1.5], [-1.1, 0.2]])
    group = np.array([[0, 0, 0, 1, 1, 2, 2, 2, 3, 4], [1, 2, 3, 2, 5, 3, 4, 5, 4, 5]])
    return Graph(np.arange(1, 13), np.hstack([group, group + 6]), positions=np.vstack([left, -left]))
