"""From a layer's vectors to points on screen, each frame starting from the one before."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gnnviz.analysis import embeddings, projection
from gnnviz.jobs.work import embeddings as embedding_jobs
from gnnviz.runs import Run
from gnnviz.ui import state
from gnnviz.ui.panels import asking

METHODS = ("t-SNE", "PCA", "3-D")


@dataclass(frozen=True)
class Method:
    name: str = "t-SNE"
    perplexity: float = 30
    seed: int = 0


@dataclass(frozen=True)
class Frame:
    points: np.ndarray  # (rows, 2 or 3)
    how: str
    linear: bool = True
    pending: asking.Answer | None = None  # the t-SNE that will take its place


def frame(run: Run, epoch: int, layer: int, vectors: np.ndarray, method: Method) -> Frame:
    """``vectors`` are the sampled rows of that layer at that epoch."""
    if projection.identical(vectors):
        return Frame(np.zeros((len(vectors), 2)), "The embeddings are all identical, so there is nothing to lay out.")
    dimensions = 3 if method.name == "3-D" else 2
    shown_run, last = state.remembered(f"frame-{dimensions}", (None, None))
    last = last if shown_run == run else None
    if method.name != "t-SNE":
        how = "PCA." if dimensions == 2 else "PCA in three dimensions; drag to turn it."
        made = Frame(projection.pca(vectors, like=last, dimensions=dimensions), how)
    elif run.status.active and state.session().epoch is None and layer != embeddings.INPUT:
        made = Frame(projection.pca(vectors, like=last), "PCA while the model trains; t-SNE follows when it ends.")
    else:
        made = _tsne(run, 0 if layer == embeddings.INPUT else epoch, layer, vectors, method, last)
    state.remember(f"frame-{dimensions}", (run, made.points))
    return made


def _tsne(run: Run, epoch: int, layer: int, vectors: np.ndarray, method: Method, last: np.ndarray | None) -> Frame:
    """A frame starts from the last one that this visitor saw finished, and keeps that start when it is seen again."""
    perplexity = projection.usable_perplexity(method.perplexity, len(vectors))
    lowered = f", lowered to suit {len(vectors)} points" * (perplexity < method.perplexity)
    how = f"t-SNE with perplexity {perplexity:.3g}{lowered}."
    # The picture depends on the frames before it, so the one on screen is kept, and a slide can save it as it is.
    which = (epoch, layer, perplexity, method.seed)
    kept, points = state.remembered(f"tsne-{run.id}", (None, None))
    if kept == which and points is not None:
        return Frame(points, how, False)
    film = f"film-{run.id}-{perplexity}-{method.seed}"
    unseen: tuple[dict[tuple[int, int], str | None], str | None] = ({}, None)
    starts, newest = state.remembered(film, unseen)
    before = starts.setdefault((epoch, layer), newest)
    answer = asking.ask(embedding_jobs.tsne(run.id, epoch, layer, perplexity, method.seed, before))
    done = answer.result is not None
    state.remember(film, (starts, answer.job.request.key if done else newest))
    if (found := answer.partial["points"] if answer.partial else answer.result) is not None:
        made = Frame(projection.aligned(found, last), how, False, None if done else answer)
        state.remember(f"tsne-{run.id}", (which if done else None, made.points))
        return made
    if before and last is not None and answer.waiting:
        return Frame(last, how, False, answer)
    return Frame(projection.pca(vectors, like=last), "PCA.", pending=answer)
