"""Work on a run's embeddings."""

from __future__ import annotations

from gnnviz.analysis import projection
from gnnviz.errors import StoreError
from gnnviz.files import Arrays
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store


def tsne(progress: Progress, run: str, epoch: int, layer: int, perplexity: float) -> Arrays:
    snapshot = Store().open(run).snapshot(epoch)
    if snapshot is None:
        raise StoreError(f"The run {run} has no snapshots.")
    vectors = snapshot.embedding(layer)
    vectors = vectors[projection.sample_rows(len(vectors))]
    return {
        "points": projection.tsne(vectors, perplexity, on_step=lambda done, xy: progress(done, "t-SNE", {"points": xy}))
    }
