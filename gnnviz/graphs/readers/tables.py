"""What every format is parsed into: a table of edges and tables of nodes, with each cell still text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from gnnviz.exceptions import GraphError
from gnnviz.graphs.note import Note
from gnnviz.graphs.readers.manifest import Manifest
from gnnviz.graphs.readers.roles import GUESS, Roles
from gnnviz.phrases import listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class FeatureBlock:
    """Many features that are chosen or left out as one, such as a bag of words."""

    matrix: Any  # (rows, features), ndarray or csr_array
    names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # the file, for messages
    columns: dict[str, pa.Array]  # text, "" where empty
    lines: np.ndarray  # (rows,): where each row is in the file
    unit: str = "line"  # what ``lines`` counts
    blocks: dict[str, FeatureBlock] = field(default_factory=dict)
    id: str | None = None  # the id column, where the format fixes it
    kind: str = ""  # of all its nodes, where the format fixes it
    lists: tuple[str, ...] = ()  # the columns that are known to hold tags, with "|" between them
    header: bool = True
    delimiter: str | None = None  # None unless a person or a spreadsheet wrote the table
    files: np.ndarray | None = None  # (rows,): the file of each row, where they come from several

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.columns, *self.blocks)

    def where(self, row: int | np.integer) -> str:
        return f"{self.name if self.files is None else self.files[row]}, {self.unit} {self.lines[row]}"

    def take(self, rows: np.ndarray) -> Table:
        return replace(
            self,
            columns={name: cells.take(rows) for name, cells in self.columns.items()},
            blocks={name: replace(block, matrix=block.matrix[rows]) for name, block in self.blocks.items()},
            lines=self.lines[rows],
            files=None if self.files is None else self.files[rows],
        )

    def preview(self, rows: int = 20) -> pd.DataFrame:
        """The first rows, indexed by their place in the file."""
        import pandas as pd

        shown = {name: cells[:rows].to_pylist() for name, cells in self.columns.items()}
        index = pd.Index(self.lines[:rows], name=self.unit)
        shown |= {name: [f"{block.matrix.shape[1]:,} numbers"] * len(index) for name, block in self.blocks.items()}
        return pd.DataFrame(shown, index=index)

    def renamed(self, taken: Iterable[str]) -> Table:
        """With no column named as one of ``taken``."""
        new = dict(zip(self.names, distinct_names(self.names, taken), strict=True))
        return replace(
            self,
            columns={new[name]: cells for name, cells in self.columns.items()},
            blocks={new[name]: block for name, block in self.blocks.items()},
            id=self.id and new[self.id],
            lists=tuple(new[name] for name in self.lists),
        )


@dataclass(frozen=True, eq=False)
class Tables:
    edges: Table
    node_tables: tuple[Table, ...] = ()  # joined by id when the graph is built; column names differ across them
    declared: Roles = GUESS  # what the file says of itself, and how it was parsed
    format: str = "table"
    notes: tuple[Note, ...] = ()
    manifest: Manifest | None = None  # what a graph needs beyond its roles
    cache: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)  # work shared by guessing and building

    @property
    def nodes(self) -> Table | None:
        """The main node table, whose order the nodes take."""
        return self.node_tables[0] if self.node_tables else None

    @property
    def edge_columns(self) -> tuple[str, ...]:
        return tuple(self.edges.columns)

    @cached_property
    def owners(self) -> dict[str, Table]:
        return {name: table for table in self.node_tables for name in table.names}

    @property
    def node_columns(self) -> tuple[str, ...]:
        """The choices for the id, the name, the target and the positions."""
        return tuple(name for table in self.node_tables for name in table.columns)

    @property
    def feature_columns(self) -> tuple[str, ...]:
        """The choices for features: the node columns and the blocks."""
        return tuple(self.owners)


def stacked(tables: Sequence[Table]) -> Table:
    """One table below the other, under the first one's name. A column is empty in the rows of a table that lacks it."""
    headings = dict.fromkeys(heading for table in tables for heading in table.columns)
    blanks = [pa.repeat("", len(table)) for table in tables]
    columns = {
        heading: pa.concat_arrays([t.columns.get(heading, blank) for t, blank in zip(tables, blanks, strict=True)])
        for heading in headings
    }
    files = np.repeat(np.array([table.name for table in tables], dtype=object), list(map(len, tables)))
    return replace(tables[0], columns=columns, lines=np.concatenate([table.lines for table in tables]), files=files)


def free_name(name: str, taken: Container[str], count: int = 1) -> str:
    """The name, or 'name (2)' and so on if it is taken. ``count`` is the first number worth trying."""
    candidate = name if count == 1 else f"{name} ({count})"
    while candidate in taken:
        count += 1
        candidate = f"{name} ({count})"
    return candidate


def own_heading(name: str) -> str:
    """The name as it was before ``free_name``."""
    return re.sub(r" \(\d+\)$", "", name)


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    seen, result, counts = set(taken), [], Counter[str]()
    for place, name in enumerate(names, 1):
        name = name or f"column {place}"
        counts[name] += 1
        result.append(free_name(name, seen, counts[name]))
        seen.add(result[-1])
    return result


def find_column(wanted: str, names: Sequence[str], role: str) -> str:
    """The column that the user means, whatever its letter case."""
    if not wanted or wanted in names:
        return wanted
    for name in names:
        if name.casefold() == wanted.strip().casefold():
            return name
    remedy = f"Choose from {listed(names, 20)}" if names else "Add a node table that has it"
    raise GraphError(f"There is no column '{wanted}' for the {role}. {remedy}.")
