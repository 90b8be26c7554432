"""Which two columns of a table are the ends of its edges. Names and content are weighed together, and a near tie is asked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import times, words
from gnnviz.graphs.readers.cells import empty, mask, matches, numbers
from gnnviz.graphs.readers.questions import Question, Reading
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Table

_SAMPLE, _MOST_COLUMNS, _MOST_READINGS = 20_000, 40, 4
_MARGIN = 1.0  # by how much the best pair must beat the next


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A column, by its first rows."""

    name: str  # "" in a table without a header
    heading: str
    cells: pa.Array
    leading: bool

    @cached_property
    def pool(self) -> pa.Array:
        return pc.unique(pc.replace_substring_regex(self.cells.filter(~empty(self.cells)), r"\.0$", ""))

    @cached_property
    def codes(self) -> np.ndarray:
        return self.cells.dictionary_encode().indices.to_numpy().astype(np.int64)

    @cached_property
    def values(self) -> np.ndarray | None:
        """Its numbers, if it holds nothing else."""
        values, bad = numbers(self.cells, "," if matches(self.cells, r"^-?[0-9]+,[0-9]{1,2}$").any() else ".")
        return None if bad.any() or np.isnan(values).all() else values[~np.isnan(values)]

    @cached_property
    def small_numbers(self) -> bool:
        """Any two columns of these have values in common, whatever they stand for."""
        return self.values is not None and bool(np.abs(self.values).max() < max(1_000, 20 * len(self.pool)))

    @cached_property
    def against(self) -> float:
        """The evidence, in the column alone, that it is no end."""
        rows, identifier = len(self.cells), words.is_identifier(self.name)
        measured = self.values is not None and bool((self.values % 1 != 0).any() or (self.values < 0).any())
        dated = times.look_like_times(self.cells) and not identifier
        described = words.named([self.name], words.WEIGHT | words.MEASURE | words.TIME | words.EDGE_TYPE)
        counts_rows = (
            self.values is not None and rows > (1 if self.name else 3) and bool((np.diff(self.values) == 1).all())
        )
        few = len(self.pool) <= min(12, rows / 5) or (len(self.pool) == 1 < rows and not self.leading)
        arrows = bool(matches(self.cells, r"^<?[-=]+>?$").all())
        prose = (pc.mean(pc.utf8_length(self.cells)).as_py() or 0) > 60
        return (
            4 * (measured or dated or arrows or empty(self.cells).sum() > rows / 2)
            + 2.5 * bool(described and not identifier and words.plain(self.name) not in words.SOURCE | words.END)
            + 2 * (counts_rows and (not self.name or words.is_id(self.name) or words.plain(self.name) in words.ROW))
            + 1.5 * (few or prose)
        )

    def determines(self, other: _Candidate) -> bool:
        """Whether each of its values, which repeat, always comes with the same value of the other."""
        distinct = self.codes.max(initial=0) + 1
        return bool(
            len(self.codes) - distinct >= 10 and len(np.unique(self.codes * len(self.codes) + other.codes)) == distinct
        )


def guess_ends(table: Table, roles: Roles) -> tuple[str, str]:
    """The source and the target. An end that ``roles`` gives is kept."""
    if roles.edge_source and roles.edge_target:
        return roles.edge_source, roles.edge_target
    given = roles.edge_source or roles.edge_target
    taken = {roles.weight, roles.edge_type, roles.time, roles.edge_split, *(roles.edge_labels or ())}
    taken.update(name for name in table.columns if name.lower() == "weight")
    names = [n for n in table.columns if n == given or (n not in taken and (n != "unnamed" or len(table.columns) == 2))]
    if len(names) < 2:
        raise GraphError(f"{table.name} needs two columns for the ends of its edges. Choose a source and a target.")
    named = {name for name in names if words.named([name], words.SOURCE | words.END)} | {given}
    named_columns = table.header or not names[0].startswith("column ")
    columns = [
        _Candidate(name * named_columns, name, table.columns[name][:_SAMPLE], place == 0)
        for place, name in enumerate(names)
        if place < _MOST_COLUMNS or name in named
    ]
    ranked = _ranked(columns, given)
    pairs = [_oriented(a, b, roles) for score, a, b in ranked if score > ranked[0][0] - _MARGIN][:_MOST_READINGS]
    if len(pairs) > 1:
        readings = [Reading(f"edges from '{a}' to '{b}'", Roles(edge_source=a, edge_target=b)) for a, b in pairs]
        raise Question(f"{table.name} has several pairs of columns that could be the ends of its edges.", readings)
    return pairs[0]


def _ranked(columns: list[_Candidate], given: str | None) -> list[tuple[float, _Candidate, _Candidate]]:
    """Each pair with its evidence, best first. Of two columns that say the same, as ids and names do, one is tried."""
    likely = [column for column in columns if column.against < 2]
    by_preference = sorted(likely, key=lambda c: (c.heading != given, not words.is_identifier(c.name)))
    restated = {b for a, b in combinations(by_preference, 2) if a.determines(b) and b.determines(a)}
    # A film's genre describes the film, and is not a third party to its rating.
    attributes = {b for a in likely for b in likely if a is not b and len(a.pool) > len(b.pool) and a.determines(b)}
    tried = [column for column in columns if column not in restated] if len(columns) - len(restated) > 1 else columns
    first = ([column for column in likely if column not in restated] if columns[0].name else columns)[:2]

    def evidence(a: _Candidate, b: _Candidate) -> float:
        shared = _shared_pool(a, b)
        alone = sum(len(c.pool) == len(c.cells) >= 10 for c in (a, b)) if shared < 0.5 else 0
        described = sum(c in attributes and not words.is_identifier(c.name) for c in (a, b))
        leading = (0.9 if a.name else 1.5) * ([a, b] == first)
        if a.name and len(a.cells) < 10:  # too few rows for their content to say much
            leading *= 2
        return _named_as_ends(a.name, b.name) + shared + leading - a.against - b.against - alone - described

    pairs = [(a, b) for a, b in combinations(tried, 2) if given in (None, a.heading, b.heading)]
    return sorted(((evidence(a, b), a, b) for a, b in pairs), key=lambda found: -found[0])


def _named_as_ends(a: str, b: str) -> float:
    if words.end_columns([a, b]):
        return 4 if {words.plain(a), words.plain(b)} <= words.SOURCE | words.END else 3
    identifiers = words.is_identifier(a) + words.is_identifier(b)
    things = bool(words.thing(a) in words.THINGS and words.thing(b) in words.THINGS | words.PEERS)
    twins = words.twin_columns([a, b]) is not None or (words.thing(a) != "" and words.thing(a) == words.thing(b))
    return max(2 * twins, 1.5 * (identifiers == 2 or things))


def _shared_pool(a: _Candidate, b: _Candidate) -> float:
    """Up to 3 for two columns that draw on one pool of values. Small numbers must match throughout, and count for less."""
    common = int(mask(pc.is_in(a.pool, b.pool)).sum())
    if not common:
        return 0
    if a.small_numbers or b.small_numbers:
        return 2 * common / (len(a.pool) + len(b.pool) - common) * min(1, len(a.cells) / 20)
    return 3 * (common / min(len(a.pool), len(b.pool))) ** 0.5


def _oriented(a: _Candidate, b: _Candidate, roles: Roles) -> tuple[str, str]:
    if roles.edge_source or roles.edge_target:
        turned = b.heading == roles.edge_source or a.heading == roles.edge_target
    else:
        people = words.PEOPLE  # who come first, as in "a user rates a film"
        turned = words.end_columns([a.name, b.name]) == (b.name, a.name) != ("", "")
        turned |= (
            not words.end_columns([a.name, b.name])
            and words.thing(b.name) in people
            and words.thing(a.name) in words.THINGS - people
        )
    return (b.heading, a.heading) if turned else (a.heading, b.heading)
