"""The ways to cut the cases of a run that holds edges out: pairs, labelled edges, users, or the ends of triples."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import scipy.sparse as sp

from gnnviz.analysis.cases import Cases
from gnnviz.analysis.errors.facet import Facet, column_values, of_numbers, of_values, of_words
from gnnviz.baselines.links import common_neighbours
from gnnviz.baselines.tables import neighbours
from gnnviz.graphs import Graph, Part
from gnnviz.graphs.periods import periods
from gnnviz.graphs.sides import node_sides
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.recipes.queries import phase_graph
from gnnviz.runs import Run

Makers = dict[str, Callable[[], Facet]]
TITLES = {"common": "common neighbours", "history": "length of history", "held": "items held out"}
_PERIODS = 8


def makers_of(run: Run, cases: Cases) -> Makers:
    graph, pairs = cases.dataset.graph, cases.pairs
    assert pairs is not None

    @cache
    def seen() -> sp.csr_array:
        """Without the held-out edges, which would otherwise tell the truth."""
        if cases.unit != "pair":
            return neighbours(phase_graph(graph, run.recipe, Part.TRAIN))
        held = sp.csr_array((cases.predictions.truth, tuple(pairs)), shape=(graph.num_nodes,) * 2)
        return sp.csr_array(neighbours(graph) > held + held.T, dtype=np.float32)

    def degrees() -> np.ndarray:
        return seen().sum(axis=1)

    if cases.unit == "user":
        return _of_users(run, cases, degrees)
    if cases.unit == "answer":
        return {
            **{name: partial(of_words, name, subject, cases.columns[name]) for name, subject in _OF_ANSWERS.items()},
            "degree": lambda: of_numbers("answer's degree", "the answer's degree", degrees()[pairs[1]]),
        }

    def shared() -> Facet:
        sides = node_sides(graph)
        across = np.zeros(pairs.shape[1], dtype=bool) if sides is None else np.not_equal(*sides[pairs])
        subject = "the number of paths of 3 edges" if across.any() else "the number of common neighbours"
        return of_numbers(TITLES["common"], subject, common_neighbours(seen(), pairs, across))

    makers: Makers = {
        "common": shared,
        "degree": lambda: of_numbers("lower degree", "the lower degree", degrees()[pairs].min(axis=0)),
    }
    if (kinds := graph.kinds) and len(kinds.names) > 1:
        first, second = kinds.labels()[pairs]
        makers["kind"] = lambda: of_words("kinds", "the pair of kinds", first + " and " + second)
    return makers | (_of_records(run, graph) if cases.unit == "edge" else {})


_OF_ANSWERS = {"relation": "the relation", "asked for": "the end that is asked for"}


def _of_users(run: Run, cases: Cases, degrees: Callable[[], np.ndarray]) -> Makers:
    graph, (users,) = cases.dataset.graph, cases.pairs  # type: ignore[misc]

    def popularity() -> Facet:
        means = []
        for name in (name for name in ("validation", "test") if f"{name}_facts" in run.result):
            owners, _, items = run.result[f"{name}_facts"]
            owner = np.unique(owners, return_inverse=True)[1]
            means.append(np.bincount(owner, degrees()[items]) / np.bincount(owner))
        return of_numbers("popularity", "the held-out items' mean number of users", np.concatenate(means))

    return {
        "history": lambda: of_numbers(TITLES["history"], "the number of items trained on", degrees()[users]),
        "held": lambda: of_numbers(TITLES["held"], "the number of items held out", cases.predictions.truth),
        "popularity": popularity,
        **{f"column:{name}": partial(of_values, name, values[users]) for name, values in graph.columns.items()},
    }


def _of_records(run: Run, graph: Graph) -> Makers:
    table, makers = graph.records, Makers()
    if table.types:
        makers["type"] = partial(of_words, "type", "the type", table.types.labels())
    if table.weights is not None and run.recipe.task.seen(graph).records.weights is not None:
        makers["weight"] = partial(of_numbers, "weight", "the weight", table.weights)
    if table.times is not None and (spans := periods(table)):
        times, parts = table.times, edge_split(graph, run.recipe).parts

        def when() -> Facet:
            """Each part of a split by time gets several slices."""
            shares = np.arange(_PERIODS // 2) / (_PERIODS // 2)
            known = [times[(parts == part) & ~np.isnan(times)] for part in (tuple(Part)[1:] if timed else ())]
            known = [each for each in known or [times[~np.isnan(times)]] if len(each)]
            starts = np.unique(
                [np.nanmin(times), *(t for each in known for t in np.quantile(each, shares, method="lower"))]
            )
            codes = np.where(np.isnan(times), len(starts), np.searchsorted(starts, times, side="right") - 1)
            labels = [spans.written((start, times[codes == code].max())) for code, start in enumerate(starts)]
            return Facet("time", codes, [*labels, "unknown"], [*(f"of {each}" for each in labels), "of no known time"])

        timed, makers["time"] = run.recipe.split.split == "time", when
    for name in dict.fromkeys([*table.columns, *table.feature_names[:50]]):
        makers[f"column:{name}"] = lambda name=name: of_values(name, column_values(table, name))  # type: ignore[misc]
    return makers
