"""Which nodes or graphs are trained on, and which are held out."""

from __future__ import annotations

import numpy as np

from gnnviz.graphs import Dataset, Graph, Part, Target, molecules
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


def node_parts(graph: Graph, split: Split, seed: int, known: np.ndarray | None = None) -> np.ndarray:
    """The part of each node. Those that aren't ``known``, by default those without a label, are in none."""
    target = graph.target
    if known is None:
        known = target.known if target is not None and target.known.any() else np.ones(graph.num_nodes, dtype=bool)
    if split.split == "public" and graph.splits is not None:
        return graph.splits[seed % len(graph.splits)] * known
    if split.split == "column":
        return column_parts(graph.columns[split.split_column]) * known
    groups = np.zeros(known.sum()) if target is None else strata(target)[known]
    parts = np.zeros(graph.num_nodes, dtype=np.int8)
    parts[known] = random_parts(groups, split, np.random.default_rng(seed))
    return parts


def scaffold_parts(scaffolds: np.ndarray, split: Split, rng: np.random.Generator) -> np.ndarray:
    """Parts that share no scaffold. In random order, each goes to the test or validation set if it fits there."""
    _, group, sizes = np.unique(scaffolds, return_inverse=True, return_counts=True)
    shares = {Part.TEST: 1 - split.train_share - split.validation_share, Part.VALIDATION: split.validation_share}
    room = {part: round(share * len(group)) for part, share in shares.items()}
    largest = {part: max(size / 2, 1) for part, size in room.items()}  # or one scaffold would make up a held-out part
    parts = np.full(len(sizes), Part.TRAIN, dtype=np.int8)
    for each in rng.permutation(np.argsort(-sizes, kind="stable")[1:]).tolist():
        if part := next((part for part in room if sizes[each] <= min(room[part], largest[part])), None):
            parts[each], room[part] = part, room[part] - sizes[each]
    for part in room:  # with few scaffolds, none may have fitted
        left = np.flatnonzero(parts == Part.TRAIN)
        if room[part] and part not in parts and len(left) > 1:
            parts[left[sizes[left].argmin()]] = part
    return parts[group]


def labelled_parts(dataset: Dataset, recipe: Recipe) -> np.ndarray:
    """The part of each node, or of each graph of a set, as (folds, rows)."""
    target, split, known = dataset.target, recipe.split, recipe.task.known(dataset)
    assert target is not None
    if not dataset.many:
        return node_parts(dataset.graph, split, recipe.split_seed, known)[None]
    parts, rng = np.zeros((1, len(known)), dtype=np.int8), np.random.default_rng(recipe.split_seed)
    if recipe.task.networks > 1:
        return _fold_parts(target, known, recipe, rng)
    if split.split == "column":
        parts[0, known] = column_parts(molecules.graph_column(dataset, split.split_column)[known])
    elif split.split == "scaffold":
        parts[0, known] = scaffold_parts(molecules.graph_column(dataset, molecules.SCAFFOLD)[known], split, rng)
    else:
        parts[0, known] = random_parts(strata(target)[known], split, rng)
    return parts


def _fold_parts(target: Target, labelled: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> np.ndarray:
    """A labelled graph is tested in exactly one fold."""
    known, folds = rng.permutation(np.flatnonzero(labelled)), recipe.task.networks
    known = known[np.argsort(target.values[known], kind="stable")]
    share = recipe.split.validation_share
    inner = Split(train_share=1 - share, validation_share=share)
    parts = np.zeros((folds, len(target.values)), dtype=np.int8)
    for fold in range(folds):
        tested = np.arange(len(known)) % folds == fold
        parts[fold, known[tested]] = Part.TEST
        parts[fold, known[~tested]] = random_parts(strata(target)[known[~tested]], inner, rng)
    return parts
