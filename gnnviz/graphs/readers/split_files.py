"""Edges in a file for each part of a split, as knowledge graphs come: train.txt, valid.txt and test.txt."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import mask, matches
from gnnviz.graphs.readers.source import Source
from gnnviz.graphs.readers.tables import Table, Tables, free_name, stacked

_PARTS = {spelling: part for part, spellings in words.SPLIT.items() for spelling in spellings}
_INDEXES = r"(?i)2id|^id2|_ids\.|\.dict$|^relation|^(entities|stat|type_constrain|[1n]-[1n]|test2id_all)\."


def _part(source: Source) -> tuple[str, list[str]]:
    """The part that its name tells, or "", and the rest of the name."""
    tokens = words.tokens(source.name)
    return next((_PARTS[t] for t in tokens if t in _PARTS), ""), [t for t in tokens if t not in _PARTS]


def parts_with(edges: Source, sources: Sequence[Source]) -> dict[str, Source]:
    """The files whose names differ from that of the edges only in the part, training first. Empty if there are none."""
    part, rest = _part(edges)
    found = {own: source for source in sources for own, others in [_part(source)] if part and others == rest}
    parts = {part: found[part] for part in words.SPLIT if part in found}
    return parts if len(parts) > 1 and "train" in parts else {}


def without_count(source: Source) -> Source:
    """OpenKE begins each file with the number of its lines. The other lines keep their numbers."""
    return replace(source, content=re.sub(rb"\A[0-9]+[ \t]*(?=\r?\n)", b"", source.content))


def is_companion(source: Source) -> bool:
    """Whether it is one of the lists of ids or further splits that come with such files, and is no table of nodes."""
    return bool(_part(source)[0] or re.search(_INDEXES, source.name))


def joined(parts: Mapping[str, Tables], unused: Sequence[Source]) -> Tables:
    """One table of edges, with a column that gives each its part."""
    first = parts["train"]
    heading = free_name("split", first.edge_columns)
    for tables in parts.values():
        if tables.edge_columns[:2] != first.edge_columns[:2]:
            raise GraphError(f"{tables.edges.name} has other columns than {first.edges.name}. Give both the same.")
    edges = stacked([t.edges for t in parts.values()])
    marks = pa.concat_arrays([pa.repeat(part, len(tables.edges)) for part, tables in parts.items()])
    declared = replace(first.declared, edge_split=heading)
    if relation := _relation(edges):
        declared = replace(declared, edge_type=relation, two_kinds=False, directed=True)
    report = [note for tables in parts.values() for note in tables.notes]
    report += [notes.split_files({tables.edges.name: len(tables.edges) for tables in parts.values()})]
    report += [notes.unused_files([source.name for source in unused])] if unused else []
    return replace(
        first, edges=replace(edges, columns=edges.columns | {heading: marks}), declared=declared, notes=tuple(report)
    )


def _relation(edges: Table) -> str:
    """Of three columns without a header, the one of words that shares no value with the other two, which share some."""
    if edges.header or len(edges.columns) != 3:
        return ""
    if "2id" in edges.name:  # OpenKE's files have numbers, with the relation last
        return list(edges.columns)[2]
    pools = {name: pc.unique(cells) for name, cells in edges.columns.items()}
    apart = [
        name
        for name, pool in pools.items()
        if not any(mask(pc.is_in(pool, other)).any() for own, other in pools.items() if own != name)
    ]
    return apart[0] if len(apart) == 1 and matches(pools[apart[0]], r"\pL\pL").all() else ""
