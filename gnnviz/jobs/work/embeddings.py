"""Work on a run's embeddings."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz import files
from gnnviz.analysis import embeddings, projection
from gnnviz.errors import StoreError
from gnnviz.files import Arrays
from gnnviz.jobs import cache
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store

INPUT_WIDTH = 50


def inputs(progress: Progress, run: str) -> Arrays:
    """The features as the network is given them, cut to their strongest directions if there are many."""
    progress(0.1, "Preparing the input features")
    from sklearn.decomposition import TruncatedSVD

    if (opened := Store().open(run)).recipe.own:
        graph = opened.dataset.graph
        features = sp.eye_array(graph.num_nodes, format="csr") if graph.features is None else graph.features
    else:
        from gnnviz.inspection.checkpoint import task_of

        features = task_of(opened).shown.features
    if min(features.shape) > INPUT_WIDTH:
        vectors = TruncatedSVD(INPUT_WIDTH, random_state=0).fit_transform(features)
    else:
        vectors = features.toarray() if sp.issparse(features) else features
    return {"vectors": vectors, "width": np.array(features.shape[1])}


def tsne(
    progress: Progress, run: str, epoch: int, layer: int, perplexity: float, seed: int, before: str | None
) -> Arrays:
    """``before`` is the key of the job that made the frame to start from."""
    opened = Store().open(run)
    if layer == embeddings.INPUT:
        vectors = (_cached(cache.key_of("embeddings.inputs", {"run": run})) or inputs(progress, run))["vectors"]
    elif snapshot := opened.snapshot(epoch):
        vectors = snapshot.embedding(layer) if opened.dataset.many else snapshot.held(layer)[1]
    else:
        raise StoreError(f"The run {run} has no snapshots.")
    vectors = embeddings.of_points(opened, vectors)
    points = projection.tsne(
        vectors[projection.sample_rows(len(vectors))],
        perplexity,
        seed=seed,
        before=_cached(before).get("points") if before else None,
        on_step=lambda done, xy: progress(done, "t-SNE", {"points": xy}),
    )
    return {"points": points}


def _cached(key: str) -> Arrays:
    """Empty if the cache has since let it go."""
    path = cache.result_path(key)
    return files.read_arrays(path) if path.exists() else {}
