"""Work on a run's embeddings."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from gnnviz import files
from gnnviz.analysis import embeddings, projection
from gnnviz.exceptions import StoreError
from gnnviz.files import Arrays
from gnnviz.jobs import cache
from gnnviz.jobs.codecs import ARRAY, ARRAYS
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Store

INPUT_WIDTH = 50


@job(ARRAYS)
def inputs(progress: JobProgress, run: str) -> Arrays:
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


@job(ARRAY)
def tsne(
    progress: JobProgress, run: str, epoch: int, layer: int, perplexity: float, seed: int, before: str | None
) -> np.ndarray:
    """The points of a layer's t-SNE. ``before`` is the key of the job that made the frame to start from."""
    opened = Store().open(run)
    if layer == embeddings.INPUT:
        vectors = inputs(run).compute(progress)["vectors"]
    elif snapshot := opened.snapshot(epoch):
        vectors = snapshot.embedding(layer) if opened.dataset.many else snapshot.held(layer)[1]
    else:
        raise StoreError(f"The run {run} has no snapshots.")
    vectors = embeddings.of_points(opened, vectors)
    return projection.tsne(
        vectors[projection.sample_rows(len(vectors))],
        perplexity,
        seed=seed,
        before=_cached_points(before) if before else None,
        on_step=lambda done, xy: progress(done, "t-SNE", {"points": xy}),
    )


def _cached_points(key: str) -> np.ndarray | None:
    """An earlier frame, unless the cache has since let it go."""
    path = cache.result_path(key)
    return ARRAY.decode(files.read_arrays(path)) if path.exists() else None
