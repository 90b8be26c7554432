"""Cytoscape's simple interaction format: a node, a type of interaction and its targets on each line, or a lone node."""

from __future__ import annotations

import csv
import re
from pathlib import PurePosixPath

import numpy as np

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import limits
from gnnviz.graphs.readers.cells import texts
from gnnviz.graphs.readers.grid import COMMENT
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import DecodedText
from gnnviz.graphs.readers.tables import Table, Tables

_USUAL = frozenset(["pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"])  # the types that Cytoscape's manual lists
_MUTUAL = frozenset(["pp", "gl"])
_HEADER = r"(?i)(source|node ?[1a]|participant.?a)\W+(\w*interaction\w*|type|relation\w*)\W+(target|node|participant)"


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """With a tab anywhere in the file, only tabs divide, and names may hold spaces."""
    lines = [line for line in enumerate(re.split(r"\r\n|\r|\n", text), 1) if not re.match(COMMENT, line[1])]
    mark = "\t" if any("\t" in line.strip() for _, line in lines) else " "

    def cells(line: str) -> list[str]:
        parts = next(csv.reader([line], delimiter=mark, skipinitialspace=True)) if '"' in line else line.split(mark)
        return [cell for part in parts if (cell := part.strip())]

    return [(number, row) for number, line in lines if (row := cells(line))]


def is_sif(source: DecodedText) -> bool:
    """By its extension, or by the usual types on lines that are not all triples."""
    if PurePosixPath(source.name).suffix.lower() == ".sif":
        return True
    rows = [row for _, row in _rows(source.text[:20_000])[:200]]
    types = {row[1] for row in rows[:-1] if len(row) > 1}
    return bool(types) and types <= _USUAL and any(len(row) != 3 for row in rows)


def read_sif(source: DecodedText) -> Tables:
    limits.check(source.name, source.text.count("\n"), "edges")
    rows = _rows(source.text)
    rows = rows[1:] if rows and re.match(_HEADER, " ".join(rows[0][1])) else rows
    for number, row in rows:
        if len(row) == 2:
            raise GraphError(
                f"{source.name}, line {number}: SIF needs a node, a type of interaction and a target, or a node alone. "
                "Add the missing one, and put tabs between names that hold spaces."
            )
    found = [(row[0], target, row[1], number) for number, row in rows for target in row[2:]]
    if not found:
        raise GraphError(
            f"{source.name} has no interactions. Put tabs or spaces between a node, a type and its targets."
        )
    *cells, lines = zip(*found, strict=True)
    edges = Table(source.name, dict(zip(("source", "target", "type"), map(texts, cells), strict=True)), np.array(lines))
    ids = list(dict.fromkeys(node for _, row in rows for node in (row[0], *row[2:])))
    nodes = Table(source.name, {"id": texts(ids)}, np.arange(1, len(ids) + 1), "node", id="id")
    types = set(cells[2])
    declared = Roles(
        edge_source="source",
        edge_target="target",
        edge_type="type" if len(types) > 1 else "",
        directed=not types <= _MUTUAL,
    )
    return Tables(edges, (nodes,), declared, "SIF")
