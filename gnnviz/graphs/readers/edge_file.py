"""Which of several files, or sheets, holds the edges."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import arrays, jsons, manifest, neo4j, ogb, pajek, sif, split_files, tu, words
from gnnviz.graphs.readers.delimited import trimmed
from gnnviz.graphs.readers.grid import Grid, split_text, split_workbook
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import Source, binary_format, decode, unpack
from gnnviz.graphs.readers.tables import Tables
from gnnviz.phrases import listed

SURE = 8  # the score of a file that can only be edges
_HEAD = 500_000  # characters that are looked at


class FileSet(Protocol):
    """A module that reads a layout of several files."""

    def edge_file(self, sources: Sequence[Source]) -> Source | None:
        """The file that stands for the edges, if the files are of this layout."""

    def read(self, sources: Sequence[Source], roles: Roles) -> tuple[Tables, list[Source]]:
        """The graph, and the files that are left to be read as tables of nodes."""


def layout_of(sources: Sequence[Source]) -> FileSet | None:
    layouts: tuple[FileSet, ...] = (tu, ogb, neo4j)
    return next((layout for layout in layouts if layout.edge_file(sources)), None)


def sort_files(sources: Sequence[Source], encoding: str | None = None) -> tuple[Source, tuple[Source, ...]]:
    """The file of edges and the files of node data, unpacked and ready for ``parse``."""
    files = [file for source in sources for file in unpack(source)]
    if not files:
        raise GraphError("There is no file to read. Give an edge list or a graph file.")
    layout = layout_of(files)
    edges = layout.edge_file(files) if layout else files[0] if len(files) == 1 else None
    if edges is None:
        scores = [_score(file, encoding) for file in files]
        edges = files[scores.index(max(scores))]
        parts = split_files.parts_with(edges, files)
        sure = [file.name for file, score in zip(files, scores, strict=True) if score >= SURE]
        if len(sure) > 1 and not set(sure) <= {file.name for file in parts.values()}:
            raise GraphError(f"Several files hold edges: {listed(sure)}. Load one of them, with its node files.")
        edges = parts.get("train", edges)
    return edges, tuple(file for file in files if file is not edges)


def _score(source: Source, encoding: str | None) -> float:
    if source.name == manifest.FILE:
        return -SURE
    kind = binary_format(source)
    if kind == "xlsx":
        return max(map(edge_score, split_workbook(source)), default=0)
    if kind:
        return SURE if arrays.holds_graph(arrays.load(source)[0]) else _name_score(source.name)
    text = decode(source, encoding)
    if text.format == "json":
        return SURE if jsons.holds_graph(jsons.load(text)) else _name_score(source.name) - 1
    if text.format == "pajek" and pajek.only_columns(text):
        return -SURE
    if text.format != "table" or sif.is_sif(text):
        return SURE
    if len(text.text) > _HEAD:
        text = replace(text, text=text.text[:_HEAD].replace('"', ""))
    return edge_score(split_text(text))


def _name_score(name: str) -> int:
    name = name.lower().rpartition("sheet '")[2]
    edges = re.search(r"edge|link|cites|adj|relation|边|关系", name)
    nodes = re.search(r"node|vert|label|feat|attr|content|target|节点", name)
    return (
        -3
        if re.search(r"(?<!train)2id|^id2|_ids\.|\.dict$", name)
        else 3 * (bool(edges) - bool(nodes)) - ("2id" in name)
    )


def edge_score(grid: Grid) -> float:
    """Evidence from the name, the header, and ids that repeat and turn up in both of the first two columns."""
    if not len(grid):
        return -SURE
    grid = trimmed(grid)
    first, left, right = grid.row(0), grid.column(0), grid.column(1)
    if words.end_columns(first) and words.plain(first[0]) not in words.ID:
        return SURE
    shared = pc.mean(pc.is_in(pc.unique(right), left).cast("int8")).as_py()
    repeats = len(pc.unique(left)) < len(left)
    return (
        _name_score(grid.name) + 2 * repeats + shared + bool(words.twin_columns(first[:2])) - words.is_id(first[0]) / 2
    )
