"""A graph in which every name holds HTML, Markdown, LaTeX and quotes, and begins like a spreadsheet's formula."""

from dataclasses import replace

from gnnviz.graphs import Dataset, Target, notes
from tests.samples import sample

TAG = "<b>"


def odd(role):
    return f"={TAG}{role}</b> *a* `b` $c^2$ \"d' [e](f) :smile: &amp; g@h.test www.i.test http://j.test \\"


def oddly_named(task="node"):
    dataset = sample(task)
    graph, target = dataset.graph, dataset.target
    rows = range(graph.num_nodes)
    target = Target(odd("target"), target.values, target.classes and tuple(map(odd, target.classes)))
    graph = replace(
        graph,
        ids=[odd(row) for row in rows],
        names=[odd(f"name {row}") for row in rows],
        feature_names=tuple(odd(f"feature {column}") for column in range(graph.num_features)),
        columns={odd("column"): [odd(f"value {row % 2}") for row in rows], odd("number"): [row / 2 for row in rows]},
        target=None if dataset.many else target,
    )
    members = {"membership": dataset.membership, "graph_target": target} if dataset.many else {}
    report = notes.no_node_data(odd("note")), notes.leak(odd("leak"), odd("target"))
    return Dataset(odd("graph"), graph, about=odd("about"), notes=report, **members)
