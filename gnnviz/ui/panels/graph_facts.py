"""A graph's key numbers, the selected nodes, its import report and its distributions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import streamlit as st

from gnnviz.analysis.grouping import is_grouped
from gnnviz.figures.distributions import degree_distribution, target_distribution
from gnnviz.graphs import Dataset, Graph, Note
from gnnviz.graphs.statistics import Statistics, degrees, statistics
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.recipes import sizes
from gnnviz.runs import Store
from gnnviz.ui import canvas, text, work
from gnnviz.ui.panels import exploring

_MOST_WARNINGS = 2


def _statistics(dataset: Dataset) -> Statistics | None:
    if not sizes.is_large(dataset.graph):
        return statistics(dataset.graph)
    return work.result(graph_jobs.statistics(Store().keep(dataset)), "Count")


def key_numbers(dataset: Dataset) -> None:
    if (found := _statistics(dataset)) is None:
        return
    kind = ", ".join(["directed" if found.directed else "undirected", *["weighted"] * found.weighted])
    classes = dataset.target.classes if dataset.target else None
    numbers = [
        ("Nodes", f"{found.nodes:,}", f"{found.lone_nodes:,} of them have no edge." if found.lone_nodes else None),
        ("Edges", f"{found.edges:,}", f"The graph is {kind}, with {found.self_loops:,} self-loops."),
        (
            "Features",
            f"{found.features:,}",
            None if found.features else "With none of its own, training makes some up.",
        ),
        ("Classes", f"{len(classes):,}" if classes else "none", None),
        ("Graphs", f"{dataset.num_graphs:,}", None)
        if dataset.many
        else ("Components", f"{found.components:,}", "Parts of the graph between which no message can pass."),
        ("Mean degree", f"{found.mean_degree:.1f}", None),
    ]
    if found.homophily is not None:
        meaning = "The share of edges that join two nodes of one class. The higher it is, the more averaging helps."
        numbers.append(("Homophily", f"{found.homophily:.0%}", meaning))
    for start in range(0, len(numbers), 2):
        for (label, value, hint), cell in zip(numbers[start : start + 2], st.columns(2), strict=False):
            cell.metric(label, value, help=hint)
    if found.loops_note:
        text.caption(found.loops_note)


def selected(graph: Graph) -> None:
    rows = exploring.selected(graph).tolist()
    if not rows:
        first = "Click a disc to open a neighbourhood in it." if is_grouped(graph) else "Click a node to select it."
        st.caption(f"{first} Drag to pan, scroll to zoom, and Shift-drag to select many.")
        return
    with st.container(border=True, key="selected"):
        if len(rows) > 1:
            st.markdown(f"**{len(rows):,} nodes selected**")
            text.caption(_listed(graph.shown_names[rows]))
            return
        (row,) = rows
        label = graph.target.labels(graph.target.values[rows])[0] if graph.target and graph.target.known[row] else None
        st.markdown(
            f"**Node {text.plain(graph.shown_names[row])}**" + ("" if label is None else f" · {text.plain(label)}")
        )
        neighbours = graph.shown_names[graph.neighbours(np.array(rows))]
        text.caption(f"Joined to {_listed(neighbours)}." if len(neighbours) else "It is joined to no other node.")


def _listed(names: np.ndarray) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")


def leak_warnings(notes: Sequence[Note]) -> None:
    """The part of an import report that is never folded away."""
    warnings = [note.message for note in notes if note.level == "warning"]
    for warning in warnings[:_MOST_WARNINGS]:
        text.warning(warning)
    if len(warnings) > _MOST_WARNINGS:
        text.caption(f"The import report has {len(warnings) - _MOST_WARNINGS:,} more such warnings.")


def import_report(notes: Sequence[Note], *, expanded: bool = False) -> None:
    with st.expander(f"Import report ({len(notes)})", expanded=expanded, icon=":material/fact_check:"):
        st.markdown("\n".join(f"- {text.plain(note)}" for note in notes) or "Nothing was merged, dropped or made up.")


def distributions(dataset: Dataset) -> None:
    left, right = st.columns(2)
    with left:
        canvas.show(degree_distribution(degrees(dataset.graph)), "degrees", "280px")
        st.caption("How many nodes have each number of edges. A long tail means hubs.")
    if dataset.target is not None and dataset.target.known.any():
        with right:
            canvas.show(target_distribution(dataset.target, "graphs" if dataset.many else "nodes"), "target", "280px")
            st.caption(
                "Always guessing the largest class sets the score that a model has to beat."
                if dataset.target.classes
                else "The values that a regression has to predict."
            )
