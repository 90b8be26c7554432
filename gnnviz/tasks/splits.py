"""Which nodes, edges or graphs are trained on, and which are held out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gnnviz.graphs import Graph, Part, Target
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes import Recipe
from gnnviz.recipes.compatibility import column_parts
from gnnviz.recipes.recipe import Split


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


def node_parts(graph: Graph, recipe: Recipe) -> np.ndarray:
    """The part of each node. Where there is a target, nodes without a label are in none."""
    split, seed, target = recipe.split, recipe.training.seed, graph.target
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
    rng = np.random.default_rng(recipe.training.seed)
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


@dataclass(frozen=True)
class LinkPhase:
    """What a phase may see, and the pairs that it is scored on. A pair's key is ``lower * nodes + higher``."""

    nodes: np.ndarray
    visible: np.ndarray  # keys of the edges that carry messages
    positives: np.ndarray
    negatives: np.ndarray  # training's are only for its curve: each step draws its own


def link_phases(graph: Graph, recipe: Recipe) -> dict[Part, LinkPhase]:
    """Each phase's share of the edges, as unordered pairs. No pair, joined or not, is scored in two phases.

    In an inductive split, nodes are held out. They arrive with half of their edges, and the other half is scored.
    """
    split, rng = recipe.split, np.random.default_rng(recipe.training.seed)
    keys, count = graph.pair_keys, graph.num_nodes
    inductive = split.split == "inductive"
    if inductive:
        arrival = random_parts(np.zeros(count), split, rng)
        part = np.maximum(arrival[keys // count], arrival[keys % count])
        scored = (part == Part.TRAIN) | (rng.permutation(len(keys)) % 2 == 0)
    else:
        arrival = np.full(count, Part.TRAIN)
        part, scored = random_parts(np.zeros(len(keys)), split, rng), np.ones(len(keys), dtype=bool)
    phases, taken, sides = {}, keys, recipe.task.sides(graph)
    for phase in (Part.TEST, Part.VALIDATION, Part.TRAIN):
        nodes, positives = np.flatnonzero(arrival <= phase), keys[(part == phase) & scored]
        newcomers = np.flatnonzero(arrival == phase) if inductive else nodes
        if sides is None:
            negatives = _unjoined(newcomers, nodes, count, len(positives), taken, rng)
        else:
            negatives = _unjoined_alike(positives, sides, newcomers, nodes, taken, rng)
        taken = distinct(np.r_[taken, negatives])
        heartbeat()
        phases[phase] = LinkPhase(nodes, keys[(part == Part.TRAIN) | ((part <= phase) & ~scored)], positives, negatives)
    return dict(sorted(phases.items()))


def _unjoined_alike(
    positives: np.ndarray,
    sides: np.ndarray,
    newcomers: np.ndarray,
    nodes: np.ndarray,
    taken: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Pairs like the ``positives``: an end of one of them, and a random node of the side that its other end is on.

    The end that is kept is a newcomer, and else that of the larger side. Those nodes have the fewest edges, so that a
    model could otherwise tell which of them had lost one.
    """
    count, ends = len(sides), np.stack(np.divmod(positives, len(sides)))
    rank = np.isin(ends, newcomers) * count + np.bincount(sides)[sides[ends]] + rng.random(ends.shape)
    kept, other = np.where(rank[0] > rank[1], ends, ends[::-1])
    keys, found = sides[kept] * count + sides[other], [np.empty(0, dtype=np.int64)]
    for key in np.unique(keys):
        first, second = kept[keys == key], nodes[sides[nodes] == key % count]
        found.append(_unjoined(first, second, count, len(first), taken, rng))
        taken = distinct(np.r_[taken, found[-1]])
    return rng.permutation(np.concatenate(found))


def _unjoined(
    first: np.ndarray, second: np.ndarray, count: int, wanted: int, taken: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Up to ``wanted`` random pairs outside ``taken``. A nearly complete graph may not have that many."""
    found = np.empty(0, dtype=np.int64)
    for _ in range(20):
        if len(found) >= wanted:
            break
        a, b = rng.choice(first, 2 * wanted + 100), rng.choice(second, 2 * wanted + 100)
        drawn = distinct((np.minimum(a, b) * count + np.maximum(a, b))[a != b])
        found = distinct(np.r_[found, drawn[~among(drawn, taken)]])
        heartbeat()
    return rng.permutation(found)[:wanted]


def distinct(values: np.ndarray) -> np.ndarray:
    """``np.unique`` by sorting, which on integers is many times faster than its hashing."""
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def among(values: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """``np.isin``, without the copies that it makes of both."""
    if len(ascending) == 0:
        return np.zeros(len(values), dtype=bool)
    return ascending[np.searchsorted(ascending, values).clip(max=len(ascending) - 1)] == values
