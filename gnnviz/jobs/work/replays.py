"""The slow part of a replay page: where its nodes and its embedding are drawn."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis import embeddings, layout, projection, subgraphs
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset
from gnnviz.jobs.codecs import ARRAYS
from gnnviz.jobs.request import JobProgress, job
from gnnviz.jobs.work.embeddings import tsne
from gnnviz.jobs.work.graphs import layout as graph_layout
from gnnviz.runs import Snapshot, Store

_PERPLEXITY = 30


@job(ARRAYS)
def places(progress: JobProgress, run: str, epoch: int | None) -> Arrays:
    """The ``rows`` of the nodes that are drawn, their ``positions``, and the ``tsne`` of an ``epoch`` that is kept whole.

    A whole graph's layout and the t-SNE are asked for just as the pages do, so that either finds the other's work.
    """
    opened = Store().open(run)
    snapshot = opened.snapshot(epoch)
    assert snapshot is not None

    def half(begun: float, doing: str) -> JobProgress:
        return lambda fraction, message, partial=None: progress(begun + fraction / 2, doing)

    found = _nodes(half(0, "Laying out the graph"), opened.dataset, snapshot)
    if epoch is None or snapshot.rows is not None:
        return found
    layer = embeddings.usual_layer(opened)
    vectors = embeddings.of_points(opened, snapshot.embedding(layer))
    vectors = vectors[projection.sample_rows(len(vectors))]
    if np.isfinite(vectors).all() and not projection.identical(vectors):
        perplexity = projection.usable_perplexity(_PERPLEXITY, len(vectors))
        report = half(0.5, "Projecting the embedding")
        found["tsne"] = tsne(run, epoch, layer, perplexity, seed=0, before=None).compute(report)
    return found


def _nodes(progress: JobProgress, dataset: Dataset, snapshot: Snapshot) -> Arrays:
    graph = dataset.graph
    if dataset.many:  # its gallery takes no time
        return {}
    if not subgraphs.fits(graph):
        weights = map(snapshot.edge_weights, range(len(snapshot.layers)))
        learned = [found[1] for found in weights if found and found[0] != "coefficients"]
        if snapshot.rows is not None and learned:
            rows = subgraphs.with_senders(graph, snapshot.rows, learned[0])
        else:
            rows = subgraphs.patch(graph)
        return {"rows": rows, "positions": layout.layout(graph.subgraph(rows), lambda done, _: progress(done, ""))}
    return {"rows": np.arange(graph.num_nodes), "positions": graph_layout(dataset.digest).compute(progress)}
