"""A seeded graph with everything that a graph can carry."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs import Categories, Dataset, EdgeTable, Graph, Target, TargetGroup
from gnnviz.graphs.graph import qualified_ids


def rich_graph(seed=0, nodes=60, rows=240):
    """Odd seeds are directed and dated. Seeds 0 and 1 of every four have several labels, the others several numbers."""
    rng, odd = np.random.default_rng(seed), bool(seed % 2)

    def with_blanks(values):
        return np.where(rng.random(values.shape) < 0.1, np.nan, values)

    kinds = Categories(np.arange(nodes) % 2, ("film", "user"))
    kind = "labels" if seed % 4 < 2 else "numbers"
    values = rng.integers(2, size=(nodes, 3)) if kind == "labels" else rng.normal(size=(nodes, 3)).round(3) + 0
    table = EdgeTable(
        ends=rng.integers(nodes, size=(2, rows)),
        weights=rng.integers(1, 9, rows) / 2,
        types=Categories.of_labels(rng.choice(["rated", "saw", "=1+1 <b>é</b>"], rows)),
        times=with_blanks(1.6e9 + 3600.0 * rng.integers(999, size=rows) if odd else rng.integers(20, size=rows)),
        dated=odd,
        features=with_blanks(rng.normal(size=(rows, 2)).round(2) + 0),
        feature_names=("fee", "distance"),
        target=Target.of_labels("fraud", rng.choice(["no", "yes", ""], rows)),
        parts=rng.integers(1, 4, rows),
    )
    graph = Graph(
        ids=qualified_ids(kinds, np.arange(nodes) // 2),
        edges=[],
        features=rng.normal(size=(nodes, 2)).round(2) + 0,
        feature_names=("age", "size"),
        target=TargetGroup("tags", ("new", "old", "odd"), with_blanks(values), kind).target(),
        kinds=kinds,
    )
    return graph.with_edge_table(table.merged(odd), odd)


def rich_datasets(seeds=range(4)):
    """For each seed: the rich graph, and variations that each stress something that a format must carry."""
    return [
        Dataset(f"{name} {seed}", **fields) for seed in seeds for name, fields in _variations(rich_graph(seed), seed)
    ]


def _variations(graph, seed):
    rng, table, nodes = np.random.default_rng(seed), graph.edge_table, graph.num_nodes
    rows, films = len(table), graph.kinds.codes == 0

    def edges(base=graph, **changes):
        return {"graph": base.with_edge_table(replace(table, **changes))}

    def group(count):
        kind = "numbers" if seed % 2 else "labels"
        return TargetGroup("all", ("b", "a"), np.eye(2)[rng.integers(2, size=count)], kind).target("a")

    yield "rich", {"graph": graph}
    one_kind = replace(graph, kinds=None, ids=[f"n{row}" for row in range(nodes)])
    yield "one kind", {"graph": one_kind}
    yield "plain edges", {"graph": graph.with_edges(graph.edges, graph.weights)}
    yield "no edges", {"graph": graph.with_edges([])}
    yield "one id of each kind", {"graph": graph.subgraph(np.array([3, 0]))}
    extras = {
        "ids": one_kind.ids,
        "kinds": Categories(graph.kinds.codes * 2, ("z:1", "none of these", "=a")),
        "features": np.c_[np.where(films, 1.5, np.nan), np.where(films, 0, 2)],
        "names": [f"name {row}" for row in range(nodes)],
        "positions": rng.normal(size=(nodes, 2)).round(3) + 0,
        "splits": rng.integers(4, size=(1 + seed % 2, nodes)),
        "columns": {"kind": rng.choice(["007", "7", ""], nodes), "x": rng.normal(size=nodes)},
    }
    yield "nodes with more", {"graph": replace(graph, **extras)}
    yield (
        "edges with more",
        edges(
            types=Categories(table.types.codes, ("9", "10", "NA", "unused")),
            times=table.times + 0.25 + 1.6e9 * (not table.dated),
            features=sp.random_array((rows, 120), density=0.02, rng=seed, dtype=np.float32),
            feature_names=(),
            target=group(rows),
            parts=rng.integers(4, size=rows),
            columns={"source": rng.choice(["1", "1.0", ""], rows), "from": rng.normal(size=rows)},
            repeats=("count", "mean", "max", "first")[seed % 4],
        ),
    )
    yield (
        "only times",
        edges(
            one_kind, weights=None, types=None, features=None, target=None, parts=None, columns={"row": np.arange(rows)}
        ),
    )
    membership = np.arange(nodes) // 20
    for name, base in (("set of kinds", graph), ("set", one_kind)):
        within = base.with_edge_table(table.take(np.equal(*membership[table.ends])))
        yield name, {"graph": within, "membership": membership, "graph_target": group(3)}
