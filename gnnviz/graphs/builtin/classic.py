"""Well-known graphs, and generators of plain ones."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from gnnviz.graphs.builtin.base import SEED, Builtin
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.target import Target
from gnnviz.settings import setting

_NODES = "How many nodes the graph has."


def _numbered(count: int, edges: Any, **more: Any) -> Graph:
    return Graph(ids=np.arange(count), edges=np.asarray(edges), **more)


def _lettered(name: str, values: np.ndarray, count: int) -> Target:
    return Target(name, values, tuple(chr(ord("A") + index) for index in range(count)))


def _chain(nodes: np.ndarray) -> np.ndarray:
    """Edges between entries that follow each other along the last axis."""
    return np.stack([nodes[..., :-1].ravel(), nodes[..., 1:].ravel()])


def _lattice(rows: int, columns: int) -> np.ndarray:
    nodes = np.arange(rows * columns).reshape(rows, columns)
    return np.hstack([_chain(nodes), _chain(nodes.T)])


class Karate(Builtin):
    name = "karate"
    about = "Zachary's karate club, which split in two. Small enough to follow every node as a model learns."

    def graph(self) -> Graph:
        import networkx as nx

        club = nx.karate_club_graph()
        sides = Target.of_labels("club", (side for _, side in club.nodes(data="club")))
        return _numbered(len(club), np.array(club.edges).T, target=sides)


class LesMiserables(Builtin):
    name = "les-miserables"
    about = (
        "Characters who share a chapter (Knuth 1993): named nodes and weighted edges. Classes are Louvain communities."
    )

    def graph(self) -> Graph:
        import networkx as nx

        cast = nx.les_miserables_graph()
        names = list(cast)
        # Numbered nodes keep the communities independent of Python's string hashing.
        numbered = nx.convert_node_labels_to_integers(cast)
        circles = [""] * len(names)
        for members in nx.community.louvain_communities(numbered, seed=0):
            lead = max(sorted(members), key=numbered.degree)
            for member in members:
                circles[member] = f"{names[lead]}'s circle"
        source, target, weights = np.array(list(numbered.edges(data="weight"))).T
        return Graph(np.array(names), np.stack([source, target]), weights, target=Target.of_labels("circle", circles))


class Digits(Builtin):
    name = "digits"
    about = "1,797 handwritten digits, each joined to its nearest look-alikes. Real features, and clear embeddings."

    neighbours: int = setting(4, "Neighbours", "How many of its nearest images each image is joined to.", ge=1, le=20)

    def graph(self) -> Graph:
        from scipy.spatial import distance
        from sklearn.datasets import load_digits

        pixels, digits = load_digits(return_X_y=True)
        distances = distance.squareform(distance.pdist(pixels, "sqeuclidean"))
        np.fill_diagonal(distances, np.inf)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, : self.neighbours]
        return _numbered(
            len(pixels),
            [np.repeat(np.arange(len(pixels)), self.neighbours), nearest.ravel()],
            features=pixels,
            feature_names=tuple(f"pixel {row},{column}" for row in range(8) for column in range(8)),
            target=Target.of_labels("digit", digits),
        )


class Informants(Builtin):
    name = "informants"
    about = "Only 3 nodes in 10 show their true class, and the rest must find which neighbour to trust. Made for GAT."

    nodes: int = setting(150, "Nodes", _NODES, ge=30, le=3000)
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def graph(self) -> Graph:
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial import KDTree, distance

        rng, count, classes = np.random.default_rng(self.seed), self.nodes, 3
        # Nodes sit on a jittered hexagonal grid and link to those nearby, so that every edge can be seen.
        row, column = np.divmod(np.arange(count), round(np.sqrt(1.5 * count)))
        positions = np.c_[column + row % 2 / 2, row * 0.87] + rng.uniform(-0.2, 0.2, (count, 2))
        order = rng.permutation(count)
        reliable, unreliable = np.split(order, [round(0.3 * count)])
        distances = distance.cdist(positions[reliable], positions[unreliable], "sqeuclidean")
        informant = reliable[distances.argmin(axis=0)]
        informant[linear_sum_assignment(distances)[1]] = reliable  # so that each informs somebody
        gossips = unreliable[KDTree(positions[unreliable]).query(positions[unreliable], k=5)[1][:, 1:]]

        truth = np.empty(count, dtype=int)
        truth[reliable] = np.arange(len(reliable)) % classes
        truth[unreliable] = truth[informant]
        flagged = np.isin(np.arange(count), reliable)
        shown = np.where(flagged, truth, rng.integers(classes, size=count))
        target = _lettered("class", truth, classes)
        return _numbered(
            count,
            [np.r_[informant, gossips.ravel()], np.r_[unreliable, np.repeat(unreliable, 4)]],
            features=np.c_[np.eye(classes)[shown], flagged, ~flagged],
            feature_names=("shows=A", "shows=B", "shows=C", "reliable=yes", "reliable=no"),
            target=target,
            positions=positions,
            columns={"reliable": np.where(flagged, "yes", "no"), "shows": target.labels(shown)},
        )


class Communities(Builtin):
    name = "communities"
    about = "Random communities with noisy features. Lower the homophily to see when neighbours stop helping."

    nodes: int = setting(200, "Nodes", _NODES, ge=20, le=1_000_000)
    classes: int = setting(4, "Communities", "How many communities there are.", ge=2, le=10)
    homophily: float = setting(0.9, "Homophily", "The share of edges that stay inside a community.", ge=0, le=1)
    degree: int = setting(6, "Mean degree", "How many neighbours a node has on average.", ge=1, le=40)
    signal: float = setting(
        1.5, "Feature signal", "How far a class stands out from feature noise of size 1.", ge=0, le=5
    )
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def graph(self) -> Graph:
        rng = np.random.default_rng(self.seed)
        starts = np.arange(self.classes + 1) * self.nodes // self.classes
        community = np.repeat(np.arange(self.classes), np.diff(starts))
        source = np.resize(rng.permutation(self.nodes), self.nodes * self.degree // 2)
        hop = rng.integers(1, self.classes, len(source)) * (rng.random(len(source)) >= self.homophily)
        other = (community[source] + hop) % self.classes
        target = rng.integers(starts[other], starts[other + 1])
        features = rng.standard_normal((self.nodes, 16), dtype=np.float32)
        features[np.arange(self.nodes), community] += self.signal
        edges = np.stack([source, target])[:, source != target]
        return _numbered(self.nodes, edges, features=features, target=_lettered("community", community, self.classes))


class Large(Builtin):
    """Communities with exactly ten edges for each node."""

    name = "large"
    about = "100,000 nodes and a million edges in four communities. Models train on it in sampled mini-batches."
    nodes: ClassVar[int] = 100_000

    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def graph(self) -> Graph:
        # A few random edges repeat, so more are drawn than are kept.
        drawn = Communities(nodes=self.nodes, degree=21, homophily=0.65, signal=1, seed=self.seed).graph()
        spare = np.random.default_rng(self.seed).choice(drawn.num_edges, drawn.num_edges - 10 * self.nodes, False)
        kept = np.ones(drawn.num_edges, dtype=bool)
        kept[spare] = False
        return drawn.keep_edges(kept)


class Huge(Large):
    name = "huge"
    about = "A million nodes and ten million edges in four communities. Training on it takes minutes and 4 GB."
    nodes = 1_000_000


class Ring(Builtin):
    name = "ring"
    about = "A cycle. Its Laplacian's eigenvectors are the sines and cosines of the classical Fourier transform."

    nodes: int = setting(36, "Nodes", _NODES, ge=3, le=100_000)

    def graph(self) -> Graph:
        nodes = np.arange(self.nodes)
        angle = 2 * np.pi * nodes / self.nodes
        return _numbered(
            self.nodes,
            _chain(np.r_[nodes, 0]),
            positions=np.c_[np.sin(angle), np.cos(angle)],
            target=_lettered("arc", 3 * nodes // self.nodes, 3),
        )


class PathGraph(Builtin):
    name = "path"
    about = "Nodes in a line, like the samples of a sound. Shows how far a signal travels in each layer."

    nodes: int = setting(30, "Nodes", _NODES, ge=2, le=100_000)

    def graph(self) -> Graph:
        nodes = np.arange(self.nodes)
        return _numbered(
            self.nodes,
            _chain(nodes),
            positions=np.c_[nodes, np.zeros(self.nodes)],
            target=_lettered("half", 2 * nodes // self.nodes, 2),
        )


class GridGraph(Builtin):
    name = "grid"
    about = "The pixels of an image as a graph: where graph convolution meets the ordinary kind."

    rows: int = setting(9, "Rows", "How many rows of nodes there are.", ge=2, le=1000)
    columns: int = setting(14, "Columns", "How many columns of nodes there are.", ge=2, le=1000)

    def graph(self) -> Graph:
        row, column = np.divmod(np.arange(self.rows * self.columns), self.columns)
        return _numbered(
            len(row),
            _lattice(self.rows, self.columns),
            positions=np.c_[column, -row],
            target=_lettered("quarter", 2 * (2 * row // self.rows) + 2 * column // self.columns, 4),
        )


class Barbell(Builtin):
    name = "barbell"
    about = "Two cliques joined by a thin bridge: a tiny spectral gap, and a bottleneck for messages."

    bell: int = setting(10, "Clique size", "How many nodes each clique has.", ge=3, le=200)
    bridge: int = setting(4, "Bridge length", "How many nodes lie between the cliques.", ge=0, le=200)

    def graph(self) -> Graph:
        count, far = 2 * self.bell + self.bridge, self.bell + self.bridge
        clique = np.array(np.triu_indices(self.bell, 1))
        angle = 2 * np.pi * np.arange(1, self.bell + 1) / self.bell
        reach = 0.35 * (self.bridge + 1)
        left = np.c_[np.cos(angle) - 1 - reach, np.sin(angle)]
        middle = np.c_[np.linspace(-reach, reach, self.bridge + 2)[1:-1], np.zeros(self.bridge)]
        return _numbered(
            count,
            np.hstack([clique, _chain(np.arange(self.bell - 1, far + 1)), clique + far]),
            positions=np.vstack([left, middle, -left[::-1]]),
            target=Target("side", 2 * np.arange(count) // count, ("left", "right")),
        )


class TreeGraph(Builtin):
    name = "tree"
    about = "A balanced tree. Neighbourhoods grow exponentially with depth, and eigenvalues repeat."

    branches: int = setting(3, "Branches", "How many children each node has.", ge=2, le=6)
    levels: int = setting(3, "Levels", "How many levels lie below the root.", ge=1, le=7)

    def graph(self) -> Graph:
        sizes = self.branches ** np.arange(self.levels + 1)
        level = np.repeat(np.arange(self.levels + 1), sizes)
        around = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
        children = np.arange(1, len(level))
        branch = np.r_[-1, (around[1:] * self.branches).astype(int)]
        return _numbered(
            len(level),
            [(children - 1) // self.branches, children],
            positions=level[:, None] * np.c_[np.sin(2 * np.pi * around), np.cos(2 * np.pi * around)],
            target=_lettered("branch", branch, self.branches),
        )


class Shapes(Builtin):
    name = "shapes"
    about = "Many small rings, ladders, trees and stars with stray edges added, for classifying whole graphs."

    graphs: int = setting(120, "Graphs", "How many graphs the set has.", ge=20, le=5000)
    strays: int = setting(2, "Stray edges", "How many random edges disguise each graph.", ge=0, le=10)
    seed: int = setting(0, "Seed", SEED, ge=0, le=9999)

    def dataset(self) -> Dataset:
        rng = np.random.default_rng(self.seed)
        kinds = np.arange(self.graphs) % 4
        sizes = 2 * rng.integers(5, 10, self.graphs)
        edges = []
        for kind, size, start in zip(kinds, sizes, np.cumsum(sizes) - sizes, strict=True):
            rest = np.arange(1, size)
            shape = (
                _chain(np.r_[0, rest, 0]),
                _lattice(2, size // 2),
                np.stack([(rest - 1) // 2, rest]),
                np.stack([np.maximum(rest - size // 2, 0), rest]),
            )[kind]
            first = rng.integers(size, size=self.strays)
            strays = np.stack([first, (first + rng.integers(1, size, self.strays)) % size])
            edges.append(np.hstack([shape, strays]) + start)
        return Dataset(
            self.reference,
            _numbered(sizes.sum(), np.hstack(edges)),
            about=self.about,
            origin=self.name,
            membership=np.repeat(np.arange(self.graphs), sizes),
            graph_target=Target("shape", kinds, ("ring", "ladder", "tree", "star")),
        )
