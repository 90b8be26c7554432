"""Which of a graph's edges are drawn, and in which colours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gnnviz.caching import cached, while_alive
from gnnviz.figures import palette
from gnnviz.figures.types import Fixed
from gnnviz.graphs import EdgeTable, Graph
from gnnviz.graphs.molecules import is_molecular

EdgeColour = Literal["type", "sign", "target", "none"]

_MOST_LANES = 6


@dataclass(frozen=True)
class EdgeStyle:
    """Made for a whole graph by ``edge_style``, so that every part of it is drawn alike. The default is the simple graph."""

    by: EdgeColour = "none"
    shades: tuple[int, ...] = ()  # for each type, sign or class, its entry of ``colors``
    colors: tuple[str, ...] = ()  # the last is grey
    names: tuple[str, ...] = ()  # of the colours
    types: tuple[int, ...] | None = None  # the codes of the only types that are drawn
    times: tuple[float, float] | None = None  # the earliest and the latest that are drawn

    @property
    def filters(self) -> bool:
        return self.types is not None or self.times is not None


PLAIN = EdgeStyle()


class Lines(NamedTuple):
    """A line for each pair of nodes and colour."""

    ends: np.ndarray
    weights: np.ndarray | None
    shades: np.ndarray | None = None


@while_alive
def colourings(graph: Graph) -> list[EdgeColour]:
    """What its edges can be coloured by, the usual first."""
    table, weights = graph.edge_table, (graph.edge_table or graph).weights
    offered: dict[EdgeColour, object] = {
        "type": table
        and table.types
        and len(table.types.names) > 1
        and not is_molecular(graph),  # bonds have their lines
        "sign": weights is not None and (weights < 0).any(),
        "none": True,
        "target": table and table.target and table.target.classes,
    }
    return [by for by, has in offered.items() if has]


def edge_style(
    graph: Graph, by: EdgeColour | None = None, types: Sequence[str] = (), times: tuple[float, float] | None = None
) -> EdgeStyle:
    """Of some of its ``types``, or else all, and a range of ``times``. What the graph lacks of these is passed over."""
    table, by = graph.edge_table, by if by and by in colourings(graph) else colourings(graph)[0]
    names = table.types.names if table and table.types else ()
    kept = tuple(code for code, name in enumerate(names) if name in types) or None
    times = times if table and table.times is not None else None
    if by == "none":
        return EdgeStyle(types=kept, times=times)
    if by == "sign":
        return EdgeStyle(by, (0, 1), (*palette.SIGNS, palette.UNKNOWN), ("positive", "negative"), kept, times)
    assert table is not None
    if by == "type":
        return EdgeStyle(by, *_shared_out(names, _by_count(table), kept, "types"), kept, times)
    assert table.target is not None and table.target.classes is not None
    classes = [f"{table.target.name}: {name}" for name in table.target.classes]
    order = np.argsort(-np.bincount(table.target.values[table.target.known], minlength=len(classes)), kind="stable")
    shades, colors, said = _shared_out(classes, order.tolist(), None, "classes")
    said += ("unlabelled",) * (len(said) < len(colors) and not table.target.known.all())
    return EdgeStyle(by, (*shades, len(colors) - 1), colors, said, kept, times)


@while_alive
def _by_count(table: EdgeTable) -> list[int]:
    assert table.types is not None
    return np.argsort([-count for count in table.types.counts().values()], kind="stable").tolist()


def _shared_out(
    names: Sequence[str], order: list[int], kept: tuple[int, ...] | None, plural: str
) -> tuple[tuple[int, ...], tuple[str, ...], tuple[str, ...]]:
    """The shades, colours and names of an ``EdgeStyle``. ``order`` has the commonest code first.

    The commonest each have a colour of their own. A rarer one borrows a colour whose owner isn't ``kept``, or is grey.
    """
    own = dict(zip(order, palette.EDGES, strict=False))
    shown = order if kept is None else [code for code in order if code in kept]
    free = [color for code, color in own.items() if code not in shown]
    colors = {code: own[code] for code in shown if code in own}
    colors |= zip((code for code in shown if code not in own), free, strict=False)
    place, grey = {code: shade for shade, code in enumerate(colors)}, shown[len(colors) :]
    rest = [f"{len(grey):,} other {plural}"] if len(grey) > 1 else [names[code] for code in grey]
    shades = tuple(place.get(code, len(colors)) for code in range(len(names)))
    return shades, (*colors.values(), palette.UNKNOWN), (*(names[code] for code in colors), *rest)


def kept_rows(table: EdgeTable, style: EdgeStyle) -> np.ndarray:
    """Whether each row passes the style's filters. One without a time is in no range of times."""
    kept = np.ones(len(table), dtype=bool)
    if style.types is not None and table.types:
        kept &= np.isin(table.types.codes, style.types)
    if style.times is not None and table.times is not None:
        kept &= (table.times >= style.times[0]) & (table.times <= style.times[1])
    return kept


def lines(graph: Graph, style: EdgeStyle) -> Lines:
    return Lines(graph.edges, graph.weights) if style == PLAIN or not graph.num_edges else _styled(graph, style)


@cached(8)
def _styled(graph: Graph, style: EdgeStyle) -> Lines:
    table = graph.records
    kept, codes = kept_rows(table, style), np.zeros(len(table), dtype=np.int64)
    if style.by == "type" and table.types:
        codes = table.types.codes
    elif style.by == "target" and table.target:
        codes = table.target.values
    elif style.by == "sign" and table.weights is not None:
        codes = (table.weights < 0).astype(np.int64)
    # With a shade for its second end, the rows of one line are repeats of one edge, and merge as the user chose.
    ends = np.stack([table.edge_of_row(graph.directed), np.array(style.shades or [0])[codes]])[:, kept]
    weights = None if table.weights is None else table.weights[kept]
    (edges, shades), weights = EdgeTable(ends, weights, repeats=table.repeats).simple(directed=True)
    return Lines(graph.edges[:, edges], weights, None if style.by == "none" else shades)


def lanes(ends: np.ndarray) -> Fixed | None:
    """Each line's number among those that join its pair, so that they can be bent apart. ``None`` if none share a pair."""
    keys = ends[0] * (ends.max(initial=0) + 1) + ends[1]
    order = np.argsort(keys, kind="stable")
    found = np.empty(len(keys), dtype=np.int64)
    found[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return Fixed(found % _MOST_LANES) if found.any() else None
