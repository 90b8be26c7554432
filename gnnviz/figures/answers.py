"""Pictures of what a run says about edges: their predicted labels, and the paths behind a recommendation."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis.answers import Paths
from gnnviz.caching import cached
from gnnviz.figures import palette, scenes
from gnnviz.figures.types import Fixed, GraphScene, SceneEdges
from gnnviz.graphs import Graph, Target
from gnnviz.scoring.decisions import decided
from gnnviz.scoring.metrics import format_score

PATH_ITEMS, _PATH_USERS, _STEPS = 5, 5, 5
_LONGEST_NAME = 30


@cached(4)
def _drawn_records(graph: Graph, nodes: bytes) -> tuple[np.ndarray, Fixed, int]:
    """Some of the records among these nodes, their ends there, and how many there are in all."""
    rows = np.frombuffer(nodes, dtype=np.int64)
    among = np.flatnonzero(np.isin(graph.records.ends, rows).all(axis=0))
    some = np.sort(np.random.default_rng(0).permutation(among)[: scenes.LIVE_EDGES])
    return some, Fixed(np.searchsorted(rows, graph.records.ends[:, some])), len(among)


def with_edge_predictions(
    scene: GraphScene, graph: Graph, rows: np.ndarray, target: Target, output: np.ndarray, cutoff: np.ndarray | None
) -> GraphScene:
    """A scene of these ascending ``rows``, with each edge in the colour of its prediction. Grey has none yet."""
    records, ends, count = _drawn_records(graph, rows.astype(np.int64).tobytes())
    predicted, blank = decided(np.nan_to_num(output[records]), cutoff), np.isnan(output[records, 0])
    if target.classes:
        signed = target.classes == ("negative", "positive")
        names = [f"{target.name}: {name}" for name in target.classes]
        colors = list(palette.SIGNS[::-1]) if signed else palette.class_colors(len(names))
    else:
        low, high = np.nanquantile(target.values, [0.02, 0.98])
        cuts = np.linspace(low, high, _STEPS + 1)
        predicted = np.searchsorted(cuts[1:-1], predicted)
        names = [f"about {format_score('mae', float(f'{middle:.2g}'))}" for middle in (cuts[1:] + cuts[:-1]) / 2]
        colors = palette.ramp(palette.SEQUENTIAL, _STEPS)
    index = np.where(blank, len(names), predicted).astype(np.min_scalar_type(len(names)))
    drawn: SceneEdges = {"ends": ends, "directed": graph.directed}
    drawn["fill"] = {"names": names, "colors": [*colors, palette.UNKNOWN], "index": index}
    note = f"Showing a random {len(records):,} of {count:,} edges" if len(records) < count else None
    return scene | {"edges": drawn, "note": note if len(rows) == graph.num_nodes else scene["note"]}


def paths_scene(graph: Graph, user: int, item: int, found: Paths) -> tuple[GraphScene, np.ndarray]:
    """The strongest paths from left to right, and the rows of their nodes."""
    columns = [np.array([user]), found.items[:PATH_ITEMS], found.users[:_PATH_USERS], np.array([item])]
    rows, column = np.concatenate(columns), np.repeat(np.arange(4), [len(each) for each in columns])
    heights = np.concatenate([np.linspace(1, -1, len(each) + 2)[1:-1] for each in columns])
    joined = graph.subgraph(rows).adjacency(weighted=False, symmetric=True).tocoo()
    ends = np.stack(joined.coords)[:, column[joined.col] - column[joined.row] == 1]
    names = [
        name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…" for name in graph.shown_names[rows]
    ]
    fill = scenes.fill_rows(scenes.kind_fill(graph), rows)
    scene = scenes.points_scene(
        f"{user} to {item}", np.array(names, dtype=object), np.c_[1.1 * column, heights], fill, labels=True, dims=False
    )
    scene |= {"edges": {"ends": Fixed(ends), "directed": False}, "legend": False}
    return scenes.with_kinds(scene, graph, rows), rows
