"""What is said beside a graph's picture: its key numbers and its import report."""

from __future__ import annotations

from collections.abc import Sequence

from gnnviz.graphs import Categories, Dataset, Note
from gnnviz.graphs.statistics import Statistics, statistics
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.recipes import sizes
from gnnviz.runs import Store
from gnnviz.views.board import Columns, Element, Expander, Markdown, Metric, Progress, Text
from gnnviz.views.text import plain
from gnnviz.views.view import Context

_MOST_WARNINGS = 2
_LISTED = 10


def key_numbers(context: Context) -> list[Element]:
    """The dataset's counts, two to a row. A job counts a large graph."""
    dataset = context.dataset
    if not sizes.is_large(dataset.graph):
        return _numbers(dataset, statistics(dataset.graph))
    answer = context.ask(graph_jobs.statistics(Store().keep(dataset)))
    return _numbers(dataset, answer.result) if answer.result else [Progress(answer, "Count")]


def _numbers(dataset: Dataset, found: Statistics) -> list[Element]:
    kind = ", ".join(["directed" if found.directed else "undirected", *["weighted"] * found.weighted])
    classes = dataset.target.classes if dataset.target else None
    graph, table = dataset.graph, dataset.graph.edge_table
    about = f"The graph is {kind}, with {found.self_loops:,} self-loops."
    if graph.num_records != found.edges:
        about += f" Its edges join {found.edges:,} pairs of nodes, which degrees and homophily count once each."
    numbers = [
        Metric("Nodes", f"{found.nodes:,}", f"{found.lone_nodes:,} of them have no edge." * bool(found.lone_nodes)),
        Metric("Edges", f"{graph.num_records:,}", about),
        *_categories("Kinds", graph.kinds),
        *_categories("Types", table.types if table else None),
        Metric(
            "Features", f"{found.features:,}", "With none of its own, training makes some up." * (not found.features)
        ),
        Metric("Classes", f"{len(classes):,}" if classes else "none"),
        Metric("Graphs", f"{dataset.num_graphs:,}")
        if dataset.many
        else Metric("Components", f"{found.components:,}", "Parts of the graph between which no message can pass."),
        Metric("Mean degree", f"{found.mean_degree:.1f}"),
    ]
    if found.homophily is not None:
        meaning = "The share of edges that join two nodes of one class. The higher it is, the more averaging helps."
        numbers.append(Metric("Homophily", f"{found.homophily:.0%}", meaning))
    rows = [Columns([1, 1], [numbers[at : at + 1], numbers[at + 1 : at + 2]]) for at in range(0, len(numbers), 2)]
    return [*rows, Text(found.loops_note)] if found.loops_note else [*rows]


def _categories(label: str, found: Categories | None) -> list[Metric]:
    """How many kinds or types there are, with the counts of the commonest as its help."""
    if found is None:
        return []
    counts = sorted(found.counts().items(), key=lambda item: -item[1])
    listed = ", ".join(f"{name} ({count:,})" for name, count in counts[:_LISTED])
    return [
        Metric(label, f"{len(counts):,}", listed + f" and {len(counts) - _LISTED:,} more" * (len(counts) > _LISTED))
    ]


def leak_warnings(notes: Sequence[Note]) -> list[Text]:
    """The part of an import report that is never folded away."""
    warnings = [note.message for note in notes if note.level == "warning"]
    shown = [Text(warning, "warning") for warning in warnings[:_MOST_WARNINGS]]
    if len(warnings) > _MOST_WARNINGS:
        shown.append(Text(f"The import report has {len(warnings) - _MOST_WARNINGS:,} more such warnings."))
    return shown


def import_report(notes: Sequence[Note], *, expanded: bool = False) -> Expander:
    listed = "\n".join(f"- {plain(note)}" for note in notes) or "Nothing was merged, dropped or made up."
    return Expander(f"Import report ({len(notes)})", "fact_check", [Markdown(listed)], expanded)
