"""What cheap methods score on a run's own split: the marks that a network has to beat. They need no torch."""

from __future__ import annotations

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from gnnviz.baselines import edges, labels, links
from gnnviz.graphs import Dataset, Part
from gnnviz.recipes import Recipe
from gnnviz.recipes.splits import labelled_parts
from gnnviz.scoring.estimates import Predictions

LABELS = {
    "commonest_class": "the commonest class",
    "mean": "the mean",
    "label_propagation": "label propagation",
    "trees": "trees on the features",
    "trees_with_neighbours": "trees with neighbours' means",
    "common_neighbours": "common neighbours",
    "popularity": "popularity",
    "similar_users": "what similar users have",
}
SHORT_LABELS = {name: label.removeprefix("the ") for name, label in LABELS.items()}
SHORT_LABELS |= {"trees": "trees", "trees_with_neighbours": "trees + neighbours", "similar_users": "similar users"}


@dataclass(frozen=True)
class Baseline:
    """One method's scores, by the recipe's metric."""

    name: str
    validation: float | None
    test: float | None


def score_baselines(dataset: Dataset, recipe: Recipe, parts: np.ndarray | None = None) -> list[Baseline]:
    """Each baseline that applies, on the recipe's split or on these ``parts``. They are means over any folds and targets."""
    metric, target = recipe.task.scored_by(dataset), dataset.target
    if recipe.task.level == "pair":
        folds = [links.predictions(dataset.graph, recipe)]
    elif recipe.task.on_edges:
        folds = [edges.of_labels(dataset, recipe) if recipe.task.target else edges.of_queries(dataset.graph, recipe)]
    elif target is None or not target.known.any():
        return []
    else:
        splits = labelled_parts(dataset, recipe) if parts is None else parts[None]
        folds = [
            found for each in splits if each.max() > Part.TRAIN for found in labels.by_target(dataset, recipe, each)
        ]

    def mean(judged: list[Predictions]) -> float | None:
        scores = [score for each in judged if (score := each.score(metric)) is not None]
        return round(fmean(scores), 6) if scores else None

    return [
        Baseline(name, *(mean([fold[name][held] for fold in folds if name in fold]) for held in (0, 1)))
        for name in dict.fromkeys(name for fold in folds for name in fold)
    ]
