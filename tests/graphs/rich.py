"""A seeded graph with everything that a graph can carry."""

import numpy as np

from gnnviz.graphs import Categories, EdgeTable, Graph, Target, TargetGroup
from gnnviz.graphs.graph import qualified_ids


def rich_graph(seed=0, nodes=60, rows=240):
    """Odd seeds are directed and dated. Seeds 0 and 1 of every four have several labels, the others several numbers."""
    rng, odd = np.random.default_rng(seed), bool(seed % 2)

    def with_blanks(values):
        return np.where(rng.random(values.shape) < 0.1, np.nan, values)

    kinds = Categories(np.arange(nodes) % 2, ("film", "user"))
    kind = "labels" if seed % 4 < 2 else "numbers"
    values = rng.integers(2, size=(nodes, 3)) if kind == "labels" else rng.normal(size=(nodes, 3)).round(3)
    table = EdgeTable(
        ends=rng.integers(nodes, size=(2, rows)),
        weights=rng.integers(1, 9, rows) / 2,
        types=Categories.of_labels(rng.choice(["rated", "saw", "=1+1 <b>é</b>"], rows)),
        times=with_blanks(1.6e9 + 3600.0 * rng.integers(999, size=rows) if odd else rng.integers(20, size=rows)),
        dated=odd,
        features=with_blanks(rng.normal(size=(rows, 2)).round(2)),
        feature_names=("fee", "distance"),
        target=Target.of_labels("fraud", rng.choice(["no", "yes", ""], rows)),
        parts=rng.integers(1, 4, rows),
    )
    graph = Graph(
        ids=qualified_ids(kinds, np.arange(nodes) // 2),
        edges=[],
        features=rng.normal(size=(nodes, 2)).round(2),
        feature_names=("age", "size"),
        target=TargetGroup("tags", ("new", "old", "odd"), with_blanks(values), kind).target(),
        kinds=kinds,
    )
    return graph.with_edge_table(table.merged(odd), odd)
