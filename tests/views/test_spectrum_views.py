"""The sections of the spectral lab."""

import networkx as nx
import numpy as np
import pytest

import gnnviz
from gnnviz import spectral
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.views.board import Progress
from gnnviz.views.controls import Button
from gnnviz.views.spectrum import learned
from gnnviz.views.spectrum.eigen import EIGEN
from gnnviz.views.spectrum.filters import FILTER
from gnnviz.views.spectrum.fourier import FOURIER
from gnnviz.views.spectrum.learned import LEARNED
from gnnviz.views.spectrum.propagation import PROPAGATION
from tests.boards import build, context_of, control, said, scenes_of
from tests.inline import WaitingPool

KARATE = gnnviz.load("karate")
TRIANGLE = [[0, 1, 2], [1, 2, 0]]
AWKWARD = {
    "one node": Dataset("", Graph(["a"], [])),
    "no edges": Dataset("", Graph(list("abc"), [], target=Target.of_labels("t", "xyx"))),
    "only a loop": Dataset("", Graph(list("ab"), [[0], [0]], features=[[np.nan], [np.nan]])),
    "directed": Dataset("", Graph(list("abc"), TRIANGLE, directed=True, target=Target("t", [1, np.nan, 2]))),
    "negative": Dataset("", Graph(list("abc"), TRIANGLE, weights=[1e6, -2, 0])),
    "light": Dataset("", Graph(list("abc"), TRIANGLE, weights=[1e-7, 2e-7, 1e-8])),
    "a set": Dataset("", Graph(list("abcde"), [[0, 2, 3], [1, 3, 4]]), membership=[0, 0, 1, 1, 1]),
}


def painted(board, name):
    values = scenes_of(board)[name]["fill"]["values"]
    return getattr(values, "array", values)


def line(board, name, title):
    return next(one["y"] for one in scenes_of(board)[name]["series"] if one["name"] == title)


@pytest.mark.parametrize("name", AWKWARD)
def test_every_section_draws_an_awkward_graph(name):
    cases = [
        (EIGEN, "eigenvector", {}),
        *((EIGEN, "matrix-L", {"picture": picture}) for picture in ("cut", "embedding")),
        *((FILTER, "approximated", {"filter": kind}) for kind in ("low_pass", "band_pass", "heat", "curve")),
        (FOURIER, "rebuilt", {"signal": "feature"}),
        (PROPAGATION, "propagated", {"self_loops": False}),
    ]
    for view, canvas, options in cases:
        board = build(view, AWKWARD[name], laplacian="combinatorial", **options)
        assert np.isfinite(painted(board, canvas)).all() and "inf" not in said(board).split()
    assert ("symmetrised" in said(board), "negative" in said(board)) == (name == "directed", name == "negative")


def test_it_opens_on_the_fiedler_vector_and_a_click_paints_another():
    vectors, board = spectral.spectrum(KARATE.graph).eigenvectors, build(EIGEN, KARATE, picture="cut")
    assert painted(build(EIGEN, KARATE), "eigenvector") == pytest.approx(vectors[:, 1], abs=1e-6)
    board = build(EIGEN, KARATE, **board.canvases["eigenvalues"].on_event({"picked": 30}))
    assert painted(board, "eigenvector") == pytest.approx(vectors[:, 30], abs=1e-6)


def test_a_member_of_a_set_has_its_own_spectrum():
    board = build(EIGEN, AWKWARD["a set"], eigenvector=0)
    board = build(EIGEN, AWKWARD["a set"], **{"eigenvector": 0, **control(board, "member").changes(1)})
    assert line(board, "eigenvalues", "") == pytest.approx([0, 1, 2])
    assert scenes_of(board)["eigenvalues"]["picked"] == 1


def test_a_larger_graph_waits_for_a_job(home):
    ring = gnnviz.load("ring:nodes=500")
    waiting = build(EIGEN, context_of(ring, jobs=WaitingPool()))
    assert waiting.waiting and [bar.label for bar in waiting.find(Progress)] == ["Solve the spectrum"]
    expected = np.sort(1 - np.cos(2 * np.pi * np.arange(500) / 500))
    assert line(build(EIGEN, ring), "eigenvalues", "") == pytest.approx(expected, abs=1e-6)


def test_all_frequencies_rebuild_the_signal():
    few, every = build(FOURIER, KARATE), build(FOURIER, KARATE, kept=34)
    assert "A low-pass model suits" in said(few)
    assert painted(few, "rebuilt") != pytest.approx(painted(few, "signal"), abs=0.1)
    assert painted(every, "rebuilt") == pytest.approx(painted(every, "signal"), abs=1e-6)


def test_labels_that_alternate_are_said_to_need_more_than_a_low_pass():
    ring = Graph(np.arange(8), [np.arange(8), np.roll(np.arange(8), 1)], target=Target.of_labels("t", "abababab"))
    assert "won't suit" in said(build(FOURIER, Dataset("", ring)))


def test_a_hidden_channel_is_a_signal():
    run = gnnviz.train("karate", epochs=3, device="cpu")
    board = build(FOURIER, run, signal="hidden", channel=2, epoch=1)
    assert painted(board, "signal") == pytest.approx(run.snapshot(1).embedding(0)[:, 2])


@pytest.mark.parametrize("order", [0, 1, 2])
def test_an_impulse_on_the_selected_node_spreads_exactly_k_hops(order):
    ball = sorted(nx.ego_graph(nx.Graph(KARATE.graph.edges.T.tolist()), 11, order))
    board = build(FILTER, KARATE, selection=["11"], order=order)
    assert np.flatnonzero(painted(board, "approximated")).tolist() == ball


@pytest.mark.parametrize("laplacian", ["normalized", "combinatorial"])
@pytest.mark.parametrize(
    ("kind", "name", "value"), [("low_pass", "cutoff", 1.2), ("band_pass", "band", (0.4, 1.1)), ("heat", "time", 0.7)]
)
def test_a_slider_stays_where_it_is_put_and_shapes_the_filter(laplacian, kind, name, value):
    options = {"filter": kind, "laplacian": laplacian}
    board = build(FILTER, KARATE, **options, **control(build(FILTER, KARATE, **options), name).changes(value))
    assert control(board, name).value == pytest.approx(value)
    softness = [] if kind == "heat" else [control(board, "softness").value]
    gain = getattr(spectral, kind)(*np.atleast_1d(value), *softness)
    expected = spectral.apply_filter(spectral.spectrum(KARATE.graph, laplacian), gain, painted(board, "before"))
    assert painted(board, "filtered") == pytest.approx(expected, abs=1e-6)


def test_a_dragged_curve_is_kept_until_it_is_reset():
    first, handles = build(FILTER, KARATE, filter="curve"), [(0, 0.2), (0.8, 0.9)]
    dragged = build(FILTER, KARATE, filter="curve", **first.canvases["response"].on_event({"handles": handles}))
    reset = build(FILTER, KARATE, filter="curve", **control(dragged, "reset", Button).changes)
    first, dragged, reset = (scenes_of(board)["response"] for board in (first, dragged, reset))
    np.testing.assert_allclose(dragged["handles"], handles)
    assert reset["handles"] == first["handles"] and first["identity"] == dragged["identity"] != reset["identity"]


def test_the_propagation_matrix_sets_the_fate_of_a_signal():
    assert "Patterns at 1 last" in said(build(PROPAGATION, KARATE))
    board, largest = (
        build(PROPAGATION, KARATE, matrix="sum"),
        np.linalg.eigvalsh(KARATE.graph.adjacency().toarray())[-1],
    )
    assert "grow at every step" in said(board) and line(board, "factors", "")[0] == pytest.approx(largest + 1)


@pytest.mark.parametrize("model", ["gcn", "cheb", "spectral"])
def test_learned_filters_begin_untrained_even_on_a_graph_without_edges(model):
    graph = Graph(np.arange(20), [[0], [0]], features=np.eye(20), target=Target.of_labels("t", "ab" * 10))
    run = gnnviz.train(Dataset("loop", graph), model, epochs=2, device="cpu")
    first, last = (build(LEARNED, run, epoch=epoch) for epoch in (0, 2))
    untrained = line(last, "learned-gains", "before training")
    assert np.isfinite(untrained).all() and "Exact" in said(last)
    assert line(first, "learned-gains", "all channels") == pytest.approx(untrained)
    assert line(last, "learned-gains", "all channels") != pytest.approx(untrained)


def test_a_gat_is_measured_alike_at_once_and_by_a_job(monkeypatch):
    run = gnnviz.train("karate", "gat", epochs=1, device="cpu")
    at_once = build(LEARNED, run)
    monkeypatch.setattr(learned, "_INSTANT_ENTRIES", 0)
    by_job = build(LEARNED, run, **at_once.canvases["learned-bands"].on_event({"selection": [2]}))
    np.testing.assert_allclose(painted(at_once, "learned-bands"), painted(by_job, "learned-bands"), rtol=1e-5)
    assert np.isfinite(line(by_job, "learned-gains", "channel 3")).all() and "Measured, not exact" in said(by_job)
