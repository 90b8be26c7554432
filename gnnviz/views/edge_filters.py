"""The controls that narrow a graph's picture to some types of edge and a range of times."""

from __future__ import annotations

import numpy as np

from gnnviz.caching import cached
from gnnviz.figures.edges import EdgeStyle, kept_rows
from gnnviz.graphs import EdgeTable, Graph
from gnnviz.graphs.periods import Periods, periods
from gnnviz.phrases import counted
from gnnviz.views.board import Changes, Element
from gnnviz.views.controls import Choices, Span

ROOM = 78  # pixels


def controls(graph: Graph, style: EdgeStyle) -> list[Element]:
    """For the options ``types`` and ``times``, as far as the graph has several of them."""
    table = graph.edge_table
    found: list[Element] = []
    if table and table.types and len(names := table.types.names) > 1:
        chosen = tuple(names[code] for code in style.types or ())
        found.append(Choices("types", "Types of edge", chosen, _type_labels(table), f"All {len(names):,} types"))
    if table and (steps := periods(table)) and len(steps.names) > 1:
        found.append(_time_slider(steps, style.times))
    return found


@cached(2)
def _type_labels(table: EdgeTable) -> dict[str, str]:
    assert table.types is not None
    counts = sorted(table.types.counts().items(), key=lambda item: -item[1])
    return {name: f"{name} ({count:,})" for name, count in counts}


def _time_slider(steps: Periods, times: tuple[float, float] | None) -> Span:
    def slide(places: tuple[int, int]) -> Changes:
        first, last = places
        whole = (first, last) == steps.within(None)
        return {"times": None if whole else (float(steps.firsts[first]), float(steps.lasts[last]))}

    return Span("times", "Time", steps.within(times), steps.names, on_change=slide)


@cached(2)
def kept_ends(graph: Graph, style: EdgeStyle) -> np.ndarray:
    """(2, records): the ends of the edges that pass the filters."""
    table = graph.edge_table
    return table.ends[:, kept_rows(table, style)] if table and style.filters else graph.edges


def described(graph: Graph, style: EdgeStyle) -> str:
    """What the filters leave, for under the picture. Empty without any."""
    table = graph.edge_table
    if not (table and style.filters):
        return ""
    said = f"{kept_ends(graph, style).shape[1]:,} of {counted(len(table), 'edge')}"
    if style.types and table.types:
        said += f", of {len(style.types):,} of {len(table.types.names):,} types"
    if style.times and table.times is not None and (steps := periods(table)):
        unknown = np.count_nonzero(np.isnan(table.times))
        said += f", {steps.written(style.times)}" + f", without the {unknown:,} with no time" * bool(unknown)
    return said
