"""What a node column holds: numbers, categories, names or a split."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import MISSING, decimal_mark, empty, mask, matches, numbers, texts
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables

MOST_CATEGORIES = 100  # beyond this, a column of text is not made into features unless the user asks


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    table: Table
    decimal: str
    exact: bool  # written by gnnviz, so that only an empty cell is missing
    text_only: bool

    @property
    def cells(self) -> pa.Array:
        return self.table.columns[self.name]

    @cached_property
    def _numbers(self) -> tuple[np.ndarray, np.ndarray]:
        return numbers(self.cells, self.decimal)

    @property
    def values(self) -> np.ndarray:
        return self._numbers[0]

    @property
    def bad(self) -> np.ndarray:
        return self._numbers[1]

    @cached_property
    def numeric(self) -> bool:
        """A few stray words don't make a column text, but leading zeros do: 01001 is a code."""
        if self.text_only or self.exact:
            return not self.text_only and not self.bad.any()
        good = np.isfinite(self.values).sum()
        return bool(good and good >= 3 * self.bad.sum() and not matches(self.cells, r"^0[0-9]+$").any())

    @cached_property
    def whole(self) -> bool:
        known = self.values[np.isfinite(self.values)]
        return self.numeric and bool((known == np.round(known)).all())

    @cached_property
    def labels(self) -> pa.Array:
        """The cells as categories, empty where missing. NA among other short codes is Namibia or North America."""
        missing = mask(pc.is_in(pc.utf8_lower(self.cells), texts(list(MISSING))))
        if self.exact or not missing.any():
            return self.cells
        if matches(self.cells.filter(~missing), r"^[A-Z]{2,4}$").all() and not missing.all():
            missing = missing & ~mask(pc.equal(self.cells, "NA"))
        return pc.if_else(missing, "", self.cells)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have each value."""
        return pc.value_counts(self.labels.filter(~empty(self.labels))).field("counts").to_numpy()

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @property
    def filled(self) -> int:
        return int(self.counts.sum())

    @property
    def individual(self) -> bool:
        """Whether most nodes have a value of their own, as with names and free text."""
        rows = len(self.table)
        return self.distinct >= max(3, 0.9 * rows) or self.distinct > max(10, self.filled / 2)

    @property
    def id_like(self) -> bool:
        counts_rows = self.whole and len(self.table) > 20 and self.table.header and (np.diff(self.values) == 1).all()
        return bool(counts_rows and self.values[0] in (0, 1)) or (words.is_id(self.name) and self.individual)

    @property
    def coded(self) -> bool:
        """Whole numbers that stand for categories, by the column's name."""
        return self.whole and (words.tokens(self.name) or [""])[-1] in words.CODE | {"id"}

    @cached_property
    def is_split(self) -> bool:
        if not 0 < self.distinct <= 12:
            return False
        found = {label.lower() for label in pc.unique(self.labels).to_pylist()} - {"", "none", "unused", "unlabeled"}
        return bool(found) and found <= frozenset().union(*words.SPLIT.values())


def table_decimal(tables: Tables, table: Table, roles: Roles) -> str:
    if table.delimiter is None:
        return "."
    return roles.decimal or decimal_guess(tables, table)[0]


def decimal_guess(tables: Tables, table: Table) -> tuple[str, Note | None]:
    if ("decimal", table) not in tables.cache:
        tables.cache["decimal", table] = decimal_mark(table)
    return tables.cache["decimal", table]


def column_of(tables: Tables, name: str, roles: Roles) -> Column:
    table, manifest = tables.owners[name], tables.manifest
    key = ("column", name, decimal := table_decimal(tables, table, roles))
    if key not in tables.cache:
        exact = manifest is not None and manifest.own and table is tables.nodes
        tables.cache[key] = Column(name, table, decimal, exact, manifest is not None and name in manifest.text)
    return tables.cache[key]
