"""On a directed graph, links are held out, scored and suggested with their direction."""

import numpy as np
import pytest

import gnnviz
from gnnviz.graphs import Categories, Dataset, Graph, Part
from gnnviz.recipes import make_recipe
from gnnviz.recipes.link_splits import link_phases, unordered


def arcs(kinds=None):
    edges = np.random.default_rng(0).integers(80, size=(2, 500))
    edges = np.c_[edges, edges[::-1, :100]] if kinds is None else np.array([edges[0] // 2 + 40, edges[1] // 2])
    return Dataset("arcs", Graph(np.arange(80), edges, directed=True, kinds=kinds))


@pytest.mark.parametrize("split", ["random", "inductive"])
def test_both_directions_of_a_pair_stay_in_one_phase(split):
    dataset = arcs()
    edges = set((dataset.graph.edges[0] * 80 + dataset.graph.edges[1]).tolist())
    phases = link_phases(dataset.graph, make_recipe(dataset, task="link", split=split, features="structure"))
    scored = [set(unordered(np.r_[phase.positives, phase.negatives], 80)) for phase in phases.values()]
    assert sum(map(len, scored)) == len(set.union(*scored))
    for part, phase in phases.items():
        assert set(phase.positives) <= edges and not edges & set(phase.negatives)
        assert len(phase.negatives) == len(phase.positives)
        assert part == Part.TRAIN or not set(unordered(phase.positives, 80)) & set(phase.visible)
    positives, negatives = (
        np.concatenate([getattr(p, n) for p in phases.values()]) for n in ("positives", "negatives")
    )
    one_way = np.isin(positives % 80 * 80 + positives // 80, list(edges), invert=True).sum()
    assert np.isin(unordered(negatives, 80), unordered(positives, 80)).sum() == pytest.approx(one_way / 2, rel=0.2)


def test_between_kinds_every_pair_runs_as_the_edges_do():
    dataset = arcs(Categories(np.arange(80) // 40, ("film", "user")))
    run = gnnviz.train(dataset, task="link", epochs=3, baselines=False)
    for pairs in (run.result["missing_pairs"], run.result["test_pairs"], run.result["validation_pairs"]):
        assert (pairs[0] >= 40).all() and (pairs[1] < 40).all()


def test_suggested_citations_run_from_the_later_paper_to_the_earlier(data):
    run = gnnviz.train(data / "cases" / "citations", task="link", baselines=False)
    table, graph = gnnviz.predict(run), run.dataset.graph
    assert np.mean(table.source.astype(int) > table.target.astype(int)) >= 0.9 and run.test > 0.78
    assert not set(map(tuple, run.result["missing_pairs"].T)) & set(map(tuple, graph.edges.T))
