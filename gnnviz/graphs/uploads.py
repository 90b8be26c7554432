"""Files that a visitor has handed over, kept for a day so that a worker can read them under one set of roles after another."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from gnnviz import files
from gnnviz.caching import cached
from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes, readers
from gnnviz.graphs.dataset import Dataset, write_dataset
from gnnviz.graphs.note import Note
from gnnviz.graphs.periods import periods
from gnnviz.graphs.readers.encoders import block_names
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import Source
from gnnviz.graphs.statistics import degrees

if TYPE_CHECKING:
    from gnnviz.graphs.readers.tables import Table, Tables

KEPT_SECONDS = 24 * 3600
# The roles that decide how bytes become tables.
PARSING = ("encoding", "layout", "header", "node_header", "join_on", "decimal")
PREVIEW_ROWS, PREVIEW_COLUMNS = 20, 30
# A graph with more nodes or edges than this is pictured by a part of it.
PICTURED_NODES, PICTURED_EDGES, PART_NODES = 4000, 100_000, 200
_SMALL_BYTES = 100_000

# The columns that the user has put among the features (True) or taken out (False). The rest follow the guess, so a
# column that stops being the target is a feature again.
Picks = tuple[tuple[str, bool], ...]


@dataclass(frozen=True)
class Upload:
    key: str  # a hash of the files' names and content
    names: tuple[str, ...]
    small: bool  # little plain text, which is read in a moment
    since: float  # tells this upload from an earlier one of the same files, whose folder may be gone

    @property
    def folder(self) -> Path:
        return folder(self.key)


@dataclass(frozen=True)
class Preview:
    """How far reading got under some roles, as plain JSON. What came before an ``error`` or a ``question`` is there."""

    error: str = ""
    format: str = ""
    tables: list[dict[str, Any]] = field(default_factory=list)  # the edges, then each table of nodes
    edge_columns: Sequence[str] = ()
    node_columns: Sequence[str] = ()
    feature_columns: Sequence[str] = ()
    roles: dict[str, Any] = field(default_factory=dict)  # the user's, with guesses for the rest, before any picks
    name: str = ""
    report: Sequence[dict[str, Any]] = ()  # each note as ``Note.to_json`` gives it
    counts: dict[str, Any] = field(default_factory=dict)
    dataset: str = ""  # files in the upload's folder: the whole dataset, and as much of it as is pictured
    pictured: str = ""
    question: str = ""  # what the reader asks in place of giving a graph
    # Its answers: each a ``label``, its ``roles``, and its ``counts`` or its ``error``; ``asks`` if a question follows.
    readings: Sequence[dict[str, Any]] = ()

    @property
    def notes(self) -> list[Note]:
        return [Note(**note) for note in self.report]


def folder(key: str) -> Path:
    return files.home() / "uploads" / key


def renew(key: str) -> bool:
    """Put off the clearing of a folder, and say whether it is still there."""
    with suppress(OSError):
        os.utime(folder(key))
    return folder(key).is_dir()


def stage(sources: Sequence[Source]) -> Upload:
    """Put the files on disk. Their names are only ever shown, and never part of a path."""
    hashes = [(source.name, hashlib.sha256(source.content).hexdigest()) for source in sources]
    packed = any(source.content.startswith((b"PK", b"\x1f\x8b")) for source in sources)
    upload = Upload(
        key=_key(hashes),
        names=tuple(source.name for source in sources),
        small=not packed and sum(len(source.content) for source in sources) <= _SMALL_BYTES,
        since=time.time(),
    )
    with files.writing(upload.folder):
        upload.folder.mkdir(parents=True, exist_ok=True)
    renew(upload.key)
    for place, source in enumerate(sources):
        with files.replacing(upload.folder / str(place), "skip") as file:  # one that is open has this content already
            file.write(source.content)
    for old in upload.folder.parent.iterdir():
        with suppress(OSError):  # another visitor's upload is clearing it too
            if old.stat().st_mtime < upload.since - KEPT_SECONDS:
                shutil.rmtree(old)
    return upload


def sources(upload: Upload, most_bytes: int = -1) -> list[Source]:
    """The files as they were staged, or the start of each."""
    found = []
    for place, name in enumerate(upload.names):
        with files.opening(upload.folder / str(place)) as file:
            found.append(Source(name, file.read(most_bytes)))
    return found


def picked(features: Sequence[str], picks: Picks) -> list[str]:
    chosen = dict(picks)
    return [*(name for name in features if name not in chosen), *(name for name in chosen if chosen[name])]


def _key(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:24]


@cached(2)
def _parsed(upload: Upload, roles: Roles) -> Tables:
    return readers.parse(*readers.sort_files(sources(upload), roles.encoding), roles)


def _tables(upload: Upload, chosen: Roles) -> Tables:
    return _parsed(upload, Roles(**{role: getattr(chosen, role) for role in PARSING}))


def examine(upload: Upload, chosen: Roles, picks: Picks = ()) -> Preview:
    """Read the files under the user's own choices. They are parsed again only when a choice calls for it."""
    preview = Preview()
    try:
        tables = _tables(upload, chosen)
        preview = Preview(
            format=tables.format,
            tables=[_head(table) for table in (tables.edges, *tables.node_tables)],
            edge_columns=tables.edge_columns,
            node_columns=tables.node_columns,
            feature_columns=tables.feature_columns,
            roles=asdict(chosen.over(tables.declared)),
        )
        guessed = readers.guess_roles(tables, chosen)
        preview = replace(preview, roles=asdict(guessed))
        if picks:
            features = [name for name in picked(guessed.features or (), picks) if name in tables.feature_columns]
            chosen = replace(chosen, features=tuple(name for name in features if name not in guessed.targets))
            added = _choices(tables, chosen).intersection(name for name, wanted in picks if wanted)
            chosen = replace(chosen, keep=(*(guessed.keep or ()), *sorted(added)))
        dataset = readers.build(tables, chosen, _name(upload, tables))
        # What was left out is off the list, and on offer: also one entry of a block.
        left_out = [*notes.leaks_left_out(dataset.notes), *(name for name, _ in picks if name in (chosen.keep or ()))]
        preview = replace(
            preview,
            feature_columns=tuple(dict.fromkeys([*tables.feature_columns, *left_out])),
            roles=preview.roles | {"features": tuple(name for name in guessed.features or () if name not in left_out)},
        )
    except readers.Question as asked:
        return _asking(preview, upload, chosen, asked)
    except GraphError as error:
        return replace(preview, error=str(error))
    whole, part = f"{_key(asdict(chosen))}.npz", pictured(dataset)
    shown = whole if part is dataset else f"part-{whole}"
    for name, content in {whole: dataset, shown: part}.items():
        write_dataset(upload.folder / name, content)
    report = [note.to_json() for note in dataset.notes]
    return replace(preview, name=dataset.name, report=report, counts=_counts(dataset), dataset=whole, pictured=shown)


def _choices(tables: Tables, roles: Roles) -> set[str]:
    """The columns that may be features, and the entries of the blocks that are."""
    blocks = (heading for heading in roles.features or () if heading in tables.owners[heading].blocks)
    return {*tables.feature_columns, *(name for heading in blocks for name in block_names(tables, heading))}


def _asking(preview: Preview, upload: Upload, chosen: Roles, asked: readers.Question) -> Preview:
    """The question with what each reading comes to, and the roles on which they all agree."""
    readings, guesses = [], []
    for reading in asked.readings:
        found: dict[str, Any] = {"label": reading.label, "roles": reading.roles.chosen()}
        try:
            dataset, guessed, asks = _likeliest(upload, reading.roles.over(chosen))
            found |= {"counts": _counts(dataset), "asks": asks}
            guesses.append(asdict(guessed))
        except GraphError as error:
            found["error"] = str(error)
        readings.append(found)
    roles = preview.roles
    if len(guesses) == len(readings):
        roles = {role: value for role, value in guesses[0].items() if all(one[role] == value for one in guesses)}
    return replace(preview, roles=roles, question=asked.question, readings=readings)


def _likeliest(upload: Upload, chosen: Roles) -> tuple[Dataset, Roles, bool]:
    """The dataset and all its roles, with the first answer to any further question, and whether there was one."""
    try:
        tables = _tables(upload, chosen)
        return readers.build(tables, chosen, ""), readers.guess_roles(tables, chosen), False
    except readers.Question as asked:
        return *_likeliest(upload, asked.readings[0].roles.over(chosen))[:2], True


def _counts(dataset: Dataset) -> dict[str, Any]:
    graph, table, target = dataset.graph, dataset.graph.edge_table, dataset.target
    times = periods(table) if table else None
    return {
        "graphs": dataset.num_graphs,
        "nodes": graph.num_nodes,
        "edges": graph.num_records,
        "features": graph.num_features,
        "kinds": graph.kinds.counts() if graph.kinds else {},
        "types": len(table.types.names) if table and table.types else 0,
        "times": times.written() if times else "",
        "targets": target.group.names if target and target.group else (),
        "shown_target": target.name if target and target.group else None,
    }


def _name(upload: Upload, tables: Tables) -> str:
    file = tables.edges.name if tables.edges.name in upload.names else upload.names[0]
    return Path(file.removesuffix(".gz")).stem


def _head(table: Table) -> dict[str, Any]:
    narrow = replace(table, columns=dict(list(table.columns.items())[:PREVIEW_COLUMNS]))
    head = narrow.preview(PREVIEW_ROWS).to_dict("split")
    return {"name": table.name, "unit": table.unit, "rows": len(table), "width": len(table.names), "head": head}


def pictured(dataset: Dataset) -> Dataset:
    """The dataset itself if it can be drawn soon; else the nodes nearest to a well-connected one, or a set's first graphs."""
    graph = dataset.graph
    if graph.num_nodes <= PICTURED_NODES and graph.num_edges <= PICTURED_EDGES:
        return dataset
    if dataset.membership is not None:
        member = dataset.membership[:PICTURED_NODES]
        member = member[member < member[-1]] if member[-1] else member
        target = dataset.graph_target and dataset.graph_target.take(np.arange(member[-1] + 1))
        return replace(dataset, graph=graph.subgraph(np.arange(len(member))), membership=member, graph_target=target)
    # Around the largest hub there would be nothing to see but a star.
    start = np.argmin(np.abs(degrees(graph) - 8))
    near = breadth_first_order(graph.adjacency(weighted=False), start, directed=False, return_predecessors=False)
    rows = np.r_[near, np.setdiff1d(np.arange(min(PART_NODES, graph.num_nodes)), near)][:PART_NODES]
    return replace(dataset, graph=graph.subgraph(rows))
