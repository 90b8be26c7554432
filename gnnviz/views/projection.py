"""From a layer's vectors to points on screen, each frame starting from the one before."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gnnviz.analysis import embeddings, projection
from gnnviz.jobs.work import embeddings as embedding_jobs
from gnnviz.runs import Run
from gnnviz.views.board import JobAnswer
from gnnviz.views.view import Context, Projection

MethodName = Literal["tsne", "pca", "pca3"]
METHODS: dict[MethodName, str] = {"tsne": "t-SNE", "pca": "PCA", "pca3": "3-D"}


@dataclass(frozen=True)
class Method:
    name: MethodName = "tsne"
    perplexity: float = 30
    seed: int = 0


@dataclass(frozen=True)
class Frame:
    points: np.ndarray  # (rows, 2 or 3)
    how: str
    linear: bool = True
    pending: JobAnswer | None = None  # the t-SNE that will take its place


def frame(
    context: Context, run: Run, epoch: int, layer: int, vectors: np.ndarray, method: Method, *, newest: bool = False
) -> Frame:
    """Project ``vectors``, the sampled rows of a layer at an epoch. The ``newest`` of a training run gets no t-SNE."""
    if projection.identical(vectors):
        return Frame(np.zeros((len(vectors), 2)), "The embeddings are all identical, so there is nothing to lay out.")
    dimensions = 3 if method.name == "pca3" else 2
    before = context.memory.projections.get(slot := (run.id, f"{dimensions}d"))
    last = before.points if before else None
    if method.name != "tsne":
        how = "PCA." if dimensions == 2 else "PCA in three dimensions; drag to turn it."
        made = Frame(projection.pca(vectors, like=last, dimensions=dimensions), how)
    elif newest and layer != embeddings.INPUT:
        made = Frame(projection.pca(vectors, like=last), "PCA while the model trains; t-SNE follows when it ends.")
    else:
        made = _tsne(context, run, 0 if layer == embeddings.INPUT else epoch, layer, vectors, method, last)
    context.memory.projections[slot] = Projection(made.points)
    return made


def _tsne(
    context: Context, run: Run, epoch: int, layer: int, vectors: np.ndarray, method: Method, last: np.ndarray | None
) -> Frame:
    """A frame starts from the last one that this visitor saw finished, and keeps that start when it is seen again."""
    perplexity, memory = projection.usable_perplexity(method.perplexity, len(vectors)), context.memory
    lowered = f", lowered to suit {len(vectors)} points" * (perplexity < method.perplexity)
    how = f"t-SNE with perplexity {perplexity:.3g}{lowered}."
    # The picture depends on the frames before it, so the one on screen is kept, and a slide can save it as it is.
    which, slot, film = (epoch, layer, perplexity, method.seed), (run.id, "tsne"), (run.id, perplexity, method.seed)
    if (kept := memory.projections.get(slot)) and kept.tsne == which:
        return Frame(kept.points, how, False)
    before = memory.job_keys.setdefault((film, epoch, layer), memory.job_keys.get(film))
    answer = context.ask(embedding_jobs.tsne(run.id, epoch, layer, perplexity, method.seed, before))
    if done := answer.result is not None:
        memory.job_keys[film] = answer.job.request.key
    if (found := answer.partial["points"] if answer.partial else answer.result) is not None:
        made = Frame(projection.aligned(found, last), how, False, None if done else answer)
        memory.projections[slot] = Projection(made.points, which if done else None)
        return made
    if before and last is not None and answer.waiting:
        return Frame(last, how, False, answer)
    return Frame(projection.pca(vectors, like=last), "PCA.", pending=answer)
