"""Which edges are trained on and which are held out, and the non-edges that they are scored against."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gnnviz.graphs import Graph, Part
from gnnviz.graphs.sides import joined_sides
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.recipe import Recipe
from gnnviz.recipes.splits import random_parts

# Where direction is predicted, this share of the one-way edges stands against its own reverse.
REVERSED_SHARE = 0.5


@dataclass(frozen=True)
class LinkPhase:
    """What a phase may see, and the pairs that it is scored on.

    A pair's key is ``lower * nodes + higher``. Where direction is predicted, a scored one's is ``source * nodes + target``.
    """

    nodes: np.ndarray
    visible: np.ndarray  # keys of the edges that carry messages
    positives: np.ndarray
    negatives: np.ndarray  # training's are only for its curve: each step draws its own
    records: np.ndarray | None = None  # those that carry messages, where the split is by time or the edges' own

    def graph(self, whole: Graph) -> Graph:
        """All that the phase sees of the whole graph."""
        if self.records is not None:
            return _of_records(whole, self.records)
        kept = among(unordered(_arcs(whole), whole.num_nodes), self.visible) | (whole.edges[0] == whole.edges[1])
        return whole.keep_edges(kept).subgraph(self.nodes)


def link_phases(graph: Graph, recipe: Recipe) -> dict[Part, LinkPhase]:
    """Each phase's share of the edges, by unordered pair. No pair, joined or not, is scored in two phases.

    In an inductive split, nodes are held out. They arrive with half of their edges, and the other half is scored.
    """
    split, rng = recipe.split, np.random.default_rng(recipe.split_seed)
    if split.split in ("time", "public"):
        return _given_phases(graph, recipe)
    keys, count = graph.pair_keys, graph.num_nodes
    inductive = split.split == "inductive"
    if inductive:
        arrival = random_parts(np.zeros(count), split, rng)
        part = np.maximum(arrival[keys // count], arrival[keys % count])
        scored = (part == Part.TRAIN) | (rng.permutation(len(keys)) % 2 == 0)
    else:
        arrival = np.full(count, Part.TRAIN)
        part, scored = random_parts(np.zeros(len(keys)), split, rng), np.ones(len(keys), dtype=bool)
    phases, taken = {}, keys
    for phase in (Part.TEST, Part.VALIDATION, Part.TRAIN):
        nodes, positives = np.flatnonzero(arrival <= phase), keys[(part == phase) & scored]
        newcomers = np.flatnonzero(arrival == phase) if inductive else nodes
        positives, negatives = _scored(graph, recipe, positives, (newcomers, nodes), taken, rng)
        taken = distinct(np.r_[taken, unordered(negatives, count)])
        phases[phase] = LinkPhase(nodes, keys[(part == Part.TRAIN) | ((part <= phase) & ~scored)], positives, negatives)
    return dict(sorted(phases.items()))


def _given_phases(graph: Graph, recipe: Recipe) -> dict[Part, LinkPhase]:
    """By time, a phase's pairs are drawn among the nodes that have appeared by its end, in ignorance of what follows."""
    split, everyone, phases = edge_split(graph, recipe), np.arange(graph.num_nodes), {}
    keys, taken = recipe.task.question_keys(graph), np.zeros(0, dtype=np.int64)
    for phase in (Part.TRAIN, Part.VALIDATION, Part.TEST):
        known = _of_records(graph, split.stages <= phase) if split.timed else graph
        present = np.unique(known.edges) if split.timed else everyone
        positives, rng = distinct(keys[split.parts == phase]), np.random.default_rng([recipe.split_seed, phase])
        positives, negatives = _scored(
            known, recipe, positives, (present,) * 2, np.union1d(taken, known.pair_keys), rng
        )
        taken = unordered(negatives, graph.num_nodes) if phase == Part.VALIDATION else taken
        seen = split.seen(phase)
        phases[phase] = LinkPhase(everyone, distinct(keys[seen & (keys >= 0)]), positives, negatives, seen)
    return phases


def _of_records(graph: Graph, kept: np.ndarray) -> Graph:
    return graph.with_edge_table(graph.records.take(np.flatnonzero(kept)))


def _scored(
    graph: Graph,
    recipe: Recipe,
    positives: np.ndarray,
    ends: tuple[np.ndarray, np.ndarray],
    taken: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Some joined pairs as they are scored, and as many non-edges outside ``taken``, with an end in each of ``ends``."""
    count, sides, against = graph.num_nodes, recipe.task.sides(graph), positives
    if directed := recipe.task.directed(graph):
        positives = (arcs := _arcs(graph))[among(unordered(arcs, count), positives)]
        turned = reversible(graph, positives, sides) & (rng.random(len(positives)) < REVERSED_SHARE)
        against = positives[~turned]
    if sides is None:
        negatives = _unjoined(*ends, count, len(against), taken, rng)
    else:
        negatives = _unjoined_alike(against, sides, *ends, taken, rng)
    if directed:
        negatives = np.r_[_pointed(graph, negatives, sides, rng), _reverse(positives[turned], count)]
    heartbeat()
    return positives, negatives


def _arcs(graph: Graph) -> np.ndarray:
    return graph.edges[0] * graph.num_nodes + graph.edges[1]


def _reverse(keys: np.ndarray, count: int) -> np.ndarray:
    return keys % count * count + keys // count


def unordered(keys: np.ndarray, count: int) -> np.ndarray:
    """The keys of pairs among so many nodes, without their direction."""
    return np.minimum(keys, _reverse(keys, count))


def reversible(graph: Graph, edges: np.ndarray, sides: np.ndarray | None) -> np.ndarray:
    """Whether the reverse of each of these edges is no edge, though it could have been one."""
    one_way = ~among(_reverse(edges, graph.num_nodes), np.sort(_arcs(graph)))
    if sides is None:
        return one_way
    source, target = sides[np.stack(np.divmod(edges, graph.num_nodes))]
    return one_way & joined_sides(graph, sides, directed=True)[target, source]


def _pointed(graph: Graph, pairs: np.ndarray, sides: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    """Each pair in a random direction, or in the only one that edges between those sides have."""
    back = rng.random(len(pairs)) < 0.5
    if sides is not None:
        low, high = sides[np.stack(np.divmod(pairs, graph.num_nodes))]
        joined = joined_sides(graph, sides, directed=True)
        back = joined[high, low] & (back | ~joined[low, high])
    return np.where(back, _reverse(pairs, graph.num_nodes), pairs)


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
