"""Which nodes or graphs are trained on, and which are held out."""

from __future__ import annotations

import numpy as np

from gnnviz.graphs import Graph, Part, Target
from gnnviz.recipes.compatibility import column_parts
from gnnviz.recipes.recipe import Recipe, Split


def strata(target: Target) -> np.ndarray:
    """The group of each row, which every part of a split holds in proportion: its class, or one group for all."""
    return target.values if target.kind == "classes" else np.zeros(len(target.values))


def _interleaved(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order in which every stretch holds the strata in proportion, beginning with one member of each."""
    place = np.empty(len(strata))
    for stratum in np.unique(strata):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        place[members] = (np.arange(len(members)) + rng.random()) / len(members)
        place[members[0]] = -1
    return np.argsort(place, kind="stable")


def random_parts(strata: np.ndarray, split: Split, rng: np.random.Generator) -> np.ndarray:
    """Stratified parts. Every stratum is trained on, so with very few labels nothing is held out."""
    count = len(strata)
    train = max(round(split.train_share * count), len(np.unique(strata)))
    validation = min(round(split.validation_share * count), count - train)
    if split.train_share + split.validation_share > 1 - 1e-9:
        validation = count - train
    parts = np.empty(count, dtype=np.int8)
    sizes = [train, validation, count - train - validation]
    parts[_interleaved(strata, rng)] = np.repeat([Part.TRAIN, Part.VALIDATION, Part.TEST], sizes)
    return parts


def node_parts(graph: Graph, split: Split, seed: int) -> np.ndarray:
    """The part of each node. Where there is a target, nodes without a label are in none."""
    target = graph.target
    known = target.known if target is not None and target.known.any() else np.ones(graph.num_nodes, dtype=bool)
    if split.split == "public" and graph.splits is not None:
        return graph.splits[seed % len(graph.splits)] * known
    if split.split == "column":
        return column_parts(graph.columns[split.split_column]) * known
    groups = np.zeros(known.sum()) if target is None else strata(target)[known]
    parts = np.zeros(graph.num_nodes, dtype=np.int8)
    parts[known] = random_parts(groups, split, np.random.default_rng(seed))
    return parts


def fold_parts(target: Target, folds: int, recipe: Recipe) -> np.ndarray:
    """Each graph's part in each fold, as (folds, graphs). A labelled graph is tested in exactly one."""
    rng = np.random.default_rng(recipe.split_seed)
    known = rng.permutation(np.flatnonzero(target.known))
    known = known[np.argsort(target.values[known], kind="stable")]
    share = recipe.split.validation_share
    inner = Split(train_share=1 - share, validation_share=share)
    parts = np.zeros((folds, len(target.values)), dtype=np.int8)
    for fold in range(folds):
        tested = np.arange(len(known)) % folds == fold
        parts[fold, known[tested]] = Part.TEST
        parts[fold, known[~tested]] = random_parts(strata(target)[known[~tested]], inner, rng)
    return parts
