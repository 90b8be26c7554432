"""The ways to cut a run's nodes, graphs or pairs into slices."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra

from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.analysis.errors import edge_facets
from gnnviz.analysis.errors.facet import Facet, column_values, of_codes, of_numbers, of_words
from gnnviz.baselines.tables import averaging, neighbour_means, neighbours
from gnnviz.caching import cached
from gnnviz.graphs import Part, molecules
from gnnviz.graphs.statistics import degrees
from gnnviz.runs import Run

_FEATURES = 200
_AGREEMENT = {
    "under 25%": "few",
    "25% to 50%": "under half of the",
    "50% to 75%": "half or more of the",
    "75% or more": "most",
}

_neighbours = cached(1)(neighbours)


@cached(2)
def facets_of(run: Run) -> dict[str, Callable[[], Facet]]:
    """By key, what makes each facet of a run that has cases. A column's key is ``column:`` and its name.

    None depends on the predictions, so they serve every epoch.
    """
    cases, graph = cases_of(run), run.dataset.graph
    assert cases is not None
    makers: dict[str, Callable[[], Facet]]
    if cases.pairs is not None:
        makers = edge_facets.makers_of(run, cases)
    elif cases.unit == "graph":
        makers = _of_graphs(cases)
    else:
        makers = {
            "agreement": partial(_agreement, cases),
            "degree": lambda: of_numbers("degree", "the degree", degrees(graph)),
            "distance": partial(_distance, cases),
        }
        if (kinds := graph.kinds) and len(kinds.names) > 1:
            makers["kind"] = lambda: of_codes("kind", "the kind", kinds.codes, kinds.names)
    if not cases.ranked:
        makers["class"] = partial(_truth, cases)
    if cases.pairs is None:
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
        **edge_facets.TITLES,
    }
    return titles.get(key, key.removeprefix("column:"))


def _truth(cases: Cases) -> Facet:
    truth = cases.predictions.truth
    if cases.classes is None:
        return of_numbers("true value", "the true value", truth, of_labels=True)
    return of_codes("class", "the class", truth.clip(min=0), cases.classes, of_labels=True)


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


def _column(cases: Cases, name: str) -> Facet:
    values, membership = column_values(cases.dataset.graph, name), cases.dataset.membership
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


def of_confusion(cases: Cases) -> Facet:
    """A slice for each cell of the confusion matrix, row by row. They are too many to name."""
    found, count = cases.predictions, len(cases.classes or ())
    return Facet("confusion", found.truth * count + found.predicted, (), (), True)


def of_probability(rows: np.ndarray, chance: np.ndarray, bins: int = 10) -> Facet:
    """Slices of ``chance``, which hold equally many of the ``rows`` where ties allow."""
    edges = np.unique(np.r_[0, np.quantile(chance[rows], np.arange(1, bins) / bins) if len(rows) else [], 1].round(4))
    labels = [f"{low:.1%} to {high:.1%}" for low, high in pairwise(edges)]
    return of_codes("probability", "the probability", np.searchsorted(edges[1:-1], chance, side="right"), labels)
