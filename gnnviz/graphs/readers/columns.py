"""What a node column holds: numbers, categories, lists of tags, free text, names or a split."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gnnviz.graphs.note import Note
from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import MISSING, decimal_mark, empty, mask, matches, numbers, texts
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table, Tables, own_heading
from gnnviz.graphs.text_features import SEPARATORS, UNSPACED, mark_tags, split_tags

MOST_CATEGORIES = 100  # beyond this, a column is not guessed to hold classes or types
_SAMPLE = 2000  # cells that are looked at to tell what kind of text a column holds
_DATE = r"^[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}\b"
_YES, _NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f")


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
        if not good or good < 3 * self.bad.sum() or matches(self.cells, r"^0[0-9]+$").any():
            return False
        lists = matches(self.cells.filter(self.bad), r"^[0-9]+([|;][0-9]+)+$").sum()  # numbered tags, such as 2|4
        return bool(lists < 2 and self.name not in self.table.lists)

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

    @cached_property
    def _sample(self) -> pa.Array:
        filled = self.labels.filter(~empty(self.labels))
        return filled[:: 1 + len(filled) // _SAMPLE]

    @cached_property
    def separator(self) -> str:
        """What is between the tags of a column of lists, such as 'music|comedy'. Empty for any other column."""
        if self.name in self.table.lists:
            return "|"
        if self.numeric:
            return ""
        cells = self._sample
        bracketed = len(cells) and matches(cells, r"^[\[{].*[\]}]$").all()
        for mark in SEPARATORS:
            rows, tags = split_tags(cells, mark)
            later = np.r_[False, rows[1:] == rows[:-1]][: len(rows)]
            if not later.any() or matches(tags, r"(\S+\s+){4}").mean() > 0.1:
                continue
            # In 'Austin, TX' and 'Smith, Ann' each part keeps its place. A tag may come first or later.
            moving = mask(pc.is_in(tags.filter(later), tags.filter(~later))).mean()
            if bracketed or (moving > 0 if mark == "|" else moving > 0.3 and len(pc.unique(tags)) <= len(tags) / 2):
                return mark
        return "," if bracketed and matches(cells, r"^.['\"]").any() else ""

    @cached_property
    def marks(self) -> tuple[sp.csr_array, list[str]]:
        """The categories or tags of each row, and their names."""
        return mark_tags(self.labels, self.separator)

    @cached_property
    def prose(self) -> bool:
        """Whether it is free text: several words a cell, which are not capitalised as names are, and seldom repeat."""
        if self.numeric or self.separator or not self.individual or "name" in words.tokens(self.name):
            return False
        cells = self._sample.to_pylist()
        found = re.findall(rf"[{UNSPACED}]{{1,2}}|(?<!\S)[^\W\d_]\S*", " ".join(cells))
        plain = sum(not word[0].isupper() for word in found)
        return len(found) >= 5 * len(cells) or (len(found) >= 2.5 * len(cells) and plain >= 0.4 * len(found))

    @cached_property
    def flags(self) -> np.ndarray | None:
        """1, 0 or NaN for each row, if the column says nothing but yes or no."""
        lower = pc.utf8_lower(self.cells)
        yes, no = (mask(pc.is_in(lower, texts(spellings))) for spellings in (_YES, _NO))
        values = np.where(yes | no, yes, self.values)
        sound = np.isin(values, (0, 1)) | (np.isnan(values) & ~self.bad)
        return values if sound.all() else None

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


def why_no_feature(column: Column, targets: tuple[str, ...] = ()) -> str | None:
    """Why a column is not a feature by default, as the end of "Left out of the features as ..."."""
    if column.is_split:
        return "a split"
    if own_heading(column.name) in map(own_heading, targets):
        return "another table's target"
    if not column.filled:
        return "empty"
    if column.id_like or (words.tokens(column.name)[-1:] == ["name"] and column.individual and column.numeric):
        return "ids"
    if _is_style(column):
        return "drawing style"
    if column.numeric and not column.coded:
        return None
    if column.separator or column.prose:
        return None
    if column.individual or words.plain(column.name) == "name":
        return "names or codes"
    if column.distinct > MOST_CATEGORIES and matches(column.cells, _DATE).mean() > 0.5:
        return "dates"
    return "the same for every node" if column.distinct == 1 and column.filled == len(column.table) else None


def _is_style(column: Column) -> bool:
    if column.table.delimiter is not None:
        return False
    if column.name in words.GEPHI_STYLE:
        return words.GEPHI_STYLE.issubset(column.table.columns)
    return words.plain(column.name) in words.STYLE or bool(matches(column.cells, r"^#[0-9a-fA-F]{6}$").all())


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
