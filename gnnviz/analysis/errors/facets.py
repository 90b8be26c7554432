"""The ways to cut a run's nodes, graphs or pairs into slices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.baselines.links import common_neighbours
from gnnviz.baselines.tables import averaging, neighbour_means, neighbours
from gnnviz.caching import cached
from gnnviz.graphs import Graph, Part, molecules
from gnnviz.graphs.sides import node_sides
from gnnviz.graphs.statistics import degrees
from gnnviz.runs import Run

_BINS, _CATEGORIES, _FEATURES = 5, 30, 200
_AGREEMENT = {
    "under 25%": "few",
    "25% to 50%": "under half of the",
    "50% to 75%": "half or more of the",
    "75% or more": "most",
}

_neighbours = cached(1)(neighbours)


@dataclass(frozen=True, eq=False)
class Facet:
    """One way to cut. ``codes`` has each row's slice, as an index into ``labels``."""

    title: str
    codes: np.ndarray
    labels: Sequence[str]
    clauses: Sequence[str]  # for each slice, words that follow "nodes", such as "where the degree is 3 to 5"
    of_labels: bool = False  # it is made from the truth, so that a slice may hold one class only


def number(value: float) -> str:
    """As people write it, to three digits."""
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


def _facet(title: str, subject: str, codes: np.ndarray, labels: Sequence[str], *, of_labels: bool = False) -> Facet:
    return Facet(title, codes, labels, [f"where {subject} is {label}" for label in labels], of_labels)


def of_numbers(title: str, subject: str, values: np.ndarray, blank: str = "blank", *, of_labels: bool = False) -> Facet:
    """A slice for each of a few distinct values, or else for each fifth of them."""
    filled = np.isfinite(values)
    known = np.sort(values[filled])
    starts = distinct = np.unique(known)
    if len(distinct) > _BINS + 1:
        starts = np.unique(known[np.arange(_BINS) * len(known) // _BINS])
        starts = distinct[:2] if len(starts) == 1 else starts
    ends = distinct[np.searchsorted(distinct, np.r_[starts[1:], np.inf]) - 1] if len(starts) else starts
    labels = [
        number(low) if low == high else f"{number(low)} to {number(high)}"
        for low, high in zip(starts, ends, strict=True)
    ]
    codes = np.where(filled, np.searchsorted(starts, values, side="right") - 1, len(starts))
    return _facet(title, subject, codes, [*labels, blank], of_labels=of_labels)


def of_words(title: str, subject: str, values: np.ndarray, *, of_labels: bool = False) -> Facet:
    """A slice for each of the commonest values, and one for the rest."""
    import pyarrow as pa

    encoded = pa.array(values, pa.string()).dictionary_encode()
    codes, words = encoded.indices.to_numpy(), encoded.dictionary
    kept = np.argsort(-np.bincount(codes), kind="stable")[:_CATEGORIES]
    place = np.full(len(words), len(kept))
    place[kept] = np.arange(len(kept))
    labels = [words[int(index)].as_py() or "blank" for index in kept]
    return _facet(title, subject, place[codes], [*labels, "anything else"], of_labels=of_labels)


@cached(2)
def facets_of(run: Run) -> dict[str, Callable[[], Facet]]:
    """By key, what makes each facet of a run that has cases. A column's key is ``column:`` and its name.

    None depends on the predictions, so they serve every epoch.
    """
    cases, graph = cases_of(run), run.dataset.graph
    assert cases is not None
    makers: dict[str, Callable[[], Facet]]
    if cases.unit == "pair":
        makers = _of_pairs(cases)
    elif cases.unit == "graph":
        makers = _of_graphs(cases)
    else:
        makers = {
            "agreement": partial(_agreement, cases),
            "degree": lambda: of_numbers("degree", "the degree", degrees(graph)),
            "distance": partial(_distance, cases),
        }
        if (kinds := graph.kinds) and len(kinds.names) > 1:
            makers["kind"] = lambda: _facet("kind", "the kind", kinds.codes, kinds.names)
    makers["class"] = partial(_truth, cases)
    if cases.unit != "pair":
        names = dict.fromkeys([*graph.columns, *graph.feature_names[:_FEATURES]])
        own = (molecules.ELEMENT, molecules.SMILES, molecules.NAME) if molecules.is_molecular(graph) else ()
        makers |= {f"column:{name}": partial(_column, cases, name) for name in names if name not in own}
    return {key: cache(make) for key, make in makers.items()}


def title_of(key: str, cases: Cases) -> str:
    """What a menu calls a facet."""
    titles = {
        "agreement": "neighbourhood agreement",
        "distance": "distance to a training label",
        "class": "class" if cases.classes else "true value",
        "common": "common neighbours",
    }
    return titles.get(key, key.removeprefix("column:"))


def _truth(cases: Cases) -> Facet:
    truth = cases.predictions.truth
    if cases.classes is None:
        return of_numbers("true value", "the true value", truth, of_labels=True)
    return _facet("class", "the class", truth.clip(min=0), cases.classes, of_labels=True)


def _agreement(cases: Cases) -> Facet:
    graph, truth, title = cases.dataset.graph, cases.predictions.truth, title_of("agreement", cases)
    joined = _neighbours(graph)
    if cases.classes is None:
        gaps = np.abs(truth - neighbour_means(averaging(joined), truth[:, None])[:, 0])
        return of_numbers("gap to the neighbours", "the gap to the neighbours' mean", gaps, "unknown", of_labels=True)
    own, other = joined.nonzero()
    labelled, alike = (np.bincount(own, marks, len(truth)) for marks in (truth[other] >= 0, truth[other] == truth[own]))
    codes = np.where(labelled > 0, np.minimum(4 * alike // labelled.clip(min=1), 3), 4).astype(np.int64)
    clauses = [f"where {words} neighbours share the class" for words in _AGREEMENT.values()]
    return Facet(title, codes, [*_AGREEMENT, "no labelled neighbour"], [*clauses, "with no labelled neighbour"], True)


def _distance(cases: Cases) -> Facet:
    labels, trained = ["0 hops", "1 hop", "2 hops", "3 hops", "over 3 hops"], cases.rows(Part.TRAIN)
    hops = np.full(len(cases.parts), np.inf)
    if len(trained):
        hops = dijkstra(_neighbours(cases.dataset.graph), indices=trained, unweighted=True, min_only=True, limit=3)
    clauses = [f"that are {label} from a training label" for label in labels]
    return Facet(title_of("distance", cases), np.minimum(hops, 4).astype(np.int64), labels, clauses)


def _values(graph: Graph, name: str) -> np.ndarray:
    if name in graph.columns:
        return graph.columns[name]
    column = graph.features[:, [graph.feature_names.index(name)]]
    return (column.toarray() if sp.issparse(column) else column)[:, 0]


def _column(cases: Cases, name: str) -> Facet:
    values, membership = _values(cases.dataset.graph, name), cases.dataset.membership
    if values.dtype == object:
        firsts = slice(None) if membership is None else np.unique(membership, return_index=True)[1]
        return of_words(name, name, values[firsts])
    if membership is None:
        return of_numbers(name, name, values)
    filled = np.isfinite(values)
    totals, counts = np.bincount(membership, np.where(filled, values, 0)), np.bincount(membership, filled)
    return of_numbers(f"mean {name}", f"the mean of {name}", totals / np.where(counts, counts, np.nan))


def _of_graphs(cases: Cases) -> dict[str, Callable[[], Facet]]:
    graph, membership = cases.dataset.graph, cases.dataset.membership
    assert membership is not None
    sizes = np.bincount(membership)
    return {
        "size": lambda: of_numbers("size", "the number of nodes", sizes),
        "degree": lambda: of_numbers("mean degree", "the mean degree", np.bincount(membership, degrees(graph)) / sizes),
    }


def _of_pairs(cases: Cases) -> dict[str, Callable[[], Facet]]:
    graph, pairs = cases.dataset.graph, cases.pairs
    assert pairs is not None
    # Without the held-out edges, which would otherwise tell the truth.
    held = sp.csr_array((cases.predictions.truth, tuple(pairs)), shape=(graph.num_nodes,) * 2)
    seen = cache(lambda: sp.csr_array(_neighbours(graph) > held + held.T, dtype=np.float32))

    def shared() -> Facet:
        sides = node_sides(graph)
        across = np.zeros(pairs.shape[1], dtype=bool) if sides is None else np.not_equal(*sides[pairs])
        subject = "the number of paths of 3 edges" if across.any() else "the number of common neighbours"
        return of_numbers(title_of("common", cases), subject, common_neighbours(seen(), pairs, across))

    makers = {
        "common": shared,
        "degree": lambda: of_numbers("lower degree", "the lower degree", seen().sum(axis=1)[pairs].min(axis=0)),
    }
    if (kinds := graph.kinds) and len(kinds.names) > 1:
        first, second = kinds.labels()[pairs]
        makers["kind"] = lambda: of_words("kinds", "the pair of kinds", first + " and " + second)
    return makers


def of_confusion(cases: Cases) -> Facet:
    """A slice for each cell of the confusion matrix, row by row. They are too many to name."""
    found, count = cases.predictions, len(cases.classes or ())
    return Facet("confusion", found.truth * count + found.predicted, (), (), True)


def of_probability(rows: np.ndarray, chance: np.ndarray, bins: int = 10) -> Facet:
    """Slices of ``chance``, which hold equally many of the ``rows`` where ties allow."""
    edges = np.unique(np.r_[0, np.quantile(chance[rows], np.arange(1, bins) / bins) if len(rows) else [], 1].round(4))
    labels = [f"{low:.1%} to {high:.1%}" for low, high in pairwise(edges)]
    return _facet("probability", "the probability", np.searchsorted(edges[1:-1], chance, side="right"), labels)
