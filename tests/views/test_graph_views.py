"""The views of a graph alone, whether it is small, too large to draw, uploaded or drawn."""

from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import coarsening
from gnnviz.graphs import Categories, Dataset, EdgeTable, Graph, Target, uploads
from gnnviz.graphs.dataset import read_dataset
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.source import Source
from gnnviz.views import own_graphs, subgraphs
from gnnviz.views.board import Expander, Metric, Progress, Text
from gnnviz.views.compare.pair import PAIR
from gnnviz.views.graph import GRAPH
from gnnviz.views.spectrum.eigen import EIGEN
from gnnviz.views.spectrum.filters import FILTER
from gnnviz.views.spectrum.fourier import FOURIER
from gnnviz.views.spectrum.propagation import PROPAGATION
from gnnviz.views.transfer import TRANSFER
from tests.boards import build, context_of, control, names, said, scenes_of
from tests.inline import WaitingPool

# A path of three, and a pair. A column has the name of a built-in colouring.
PARTS = Graph(
    list("abcde"), [[0, 1, 3], [1, 2, 4]], target=Target.of_labels("t", "xxyyy"), columns={"degree": np.arange(5.0)}
)


@pytest.fixture
def large(monkeypatch):
    """The limits are lowered, so that a small graph counts."""
    monkeypatch.setattr(coarsening, "DRAWN_NODES", 300)
    monkeypatch.setattr(coarsening, "GROUPS", 16)
    monkeypatch.setattr(subgraphs, "NEAREST_NODES", 40)
    return gnnviz.load("communities:nodes=400")


def numbers(board):
    return {metric.label: metric.value for metric in board.find(Metric)}


@pytest.mark.parametrize(
    ("colour", "field", "expected"),
    [
        (None, "index", [0, 0, 1, 1, 1]),
        ("column:gone", "index", [0, 0, 1, 1, 1]),
        ("component", "index", [0, 0, 0, 1, 1]),
        ("degree", "values", [1, 2, 1, 1, 1]),
        ("column:degree", "values", [0, 1, 2, 3, 4]),
    ],
)
def test_nodes_take_the_chosen_colouring(colour, field, expected):
    assert scenes_of(build(GRAPH, Dataset("", PARTS), colour=colour))["graph"]["fill"][field].tolist() == expected


def test_the_numbers_and_the_selection_stand_beside_the_picture():
    board = build(GRAPH, Dataset("", PARTS), selection=["b", "absent"])
    assert numbers(board).items() >= {"Nodes": "5", "Edges": "3", "Components": "2", "Homophily": "67%"}.items()
    assert "**Node b** · x" in said(board) and "Joined to a, c." in said(board)
    assert "2 nodes selected" in said(build(GRAPH, Dataset("", PARTS), selection=["a", "e"]))


def test_the_numbers_do_not_wait_for_the_layout(home):
    board = build(GRAPH, context_of(gnnviz.load("communities:nodes=900"), jobs=WaitingPool()))
    assert [bar.label for bar in board.find(Progress)] == ["Lay out the graph"]
    assert numbers(board)["Nodes"] == "900" and list(board.canvases) == ["degrees", "target"]


@pytest.mark.parametrize(("view", "canvas"), [(GRAPH, "graph"), (EIGEN, "eigenvector")])
def test_the_overview_gives_way_to_the_selections_neighbourhood(large, view, canvas):
    overview, near = (scenes_of(build(view, large, selection=selection))[canvas] for selection in ([], ["7"]))
    assert len(names(overview)) == 16 and "Overview: a disc is about 25 nodes" in overview["note"]
    assert {"7", *large.graph.ids[large.graph.neighbours(np.array([7]))]} <= set(names(near))
    assert "nearest of 400 nodes" in near["note"]


@pytest.mark.parametrize(("view", "canvas"), [(FOURIER, "rebuilt"), (FILTER, "before"), (PROPAGATION, "propagated")])
def test_the_labs_sliders_work_on_a_neighbourhood_and_say_so(large, view, canvas):
    board = build(view, large, selection=["7"])
    assert f"the {len(names(scenes_of(board)[canvas]))} nodes nearest to 7" in said(board)
    assert "mean frequency" not in said(board)  # a part is no ground for a verdict on the whole


def test_a_large_graph_is_filtered_in_its_overview_and_in_a_neighbourhood(large):
    at_seven = (large.graph.edges == 7).any(axis=0)
    table = EdgeTable(large.graph.edges, types=Categories(at_seven, ("far", "near")))
    typed = Dataset("", large.graph.with_edge_table(table))
    whole, few, near = (
        scenes_of(build(GRAPH, typed, **options))["graph"]
        for options in ({}, {"types": ["near"]}, {"types": ["near"], "selection": ["7"]})
    )
    assert few["edges"]["ends"].array.shape[1] <= at_seven.sum() < whole["edges"]["ends"].array.shape[1]
    assert few["note"].startswith(f"{at_seven.sum()} of {len(table):,} edges, of 1 of 2 types. Overview")
    assert near["edges"]["ends"].array.shape[1] == at_seven.sum() and near["edges"]["fill"]["names"] == ["near"]


def test_two_runs_are_compared_on_the_overview(large):
    runs = tuple(gnnviz.train(large, model, epochs=1, device="cpu") for model in ("gcn", "mlp"))
    assert "Overview" in scenes_of(build(PAIR, context_of(large, compared=runs)))["disputed"]["note"]
    assert "component" not in control(build(GRAPH, large), "colour").labels


def test_a_run_colours_another_graph_by_its_predictions():
    run, other = gnnviz.train("informants", epochs=3, device="cpu"), gnnviz.load("informants:seed=1")
    fill = scenes_of(build(TRANSFER, context_of(other, compared=(run,))))["other-graph"]["fill"]
    assert np.array(fill["names"])[fill["index"]].tolist() == gnnviz.predict(run, other).predicted.tolist()


def test_an_upload_says_how_it_was_read_and_when_only_a_part_is_pictured(home):
    upload = uploads.stage([Source("calls.csv", b"from,to\na,b\nb,c\na,b\n")])
    preview = uploads.examine(upload, Roles())
    dataset = read_dataset(upload.folder / preview.pictured)
    whole = build(own_graphs.upload_view(preview, "From calls."), dataset)
    assert names(scenes_of(whole)["upload"]) == ["a", "b", "c"] and scenes_of(whole)["upload"]["note"] is None
    assert "From calls. The nodes have no column to predict" in said(whole)
    assert whole.find(Expander)[0].label == f"Import report ({len(preview.notes)})" and preview.notes
    partial = replace(preview, dataset="larger", counts={"nodes": 9000})
    note = scenes_of(build(own_graphs.upload_view(partial, ""), dataset))["upload"]["note"]
    assert note == "Showing 3 neighbouring nodes of 9,000"


@pytest.mark.parametrize("instant", [400, 0])
def test_a_drawing_has_a_zero_eigenvalue_for_each_component(monkeypatch, instant):
    monkeypatch.setattr(own_graphs, "_INSTANT_NODES", instant)
    board = build(own_graphs.DRAWING, Dataset("", PARTS))
    assert "has 2 zero eigenvalues: one for each component. The next is 1." in said(board)


def test_a_drawing_without_a_spectrum_keeps_its_numbers():
    board = build(own_graphs.DRAWING, Dataset("", replace(PARTS, weights=[1, -1, 1])))
    assert "negative" in board.find(Text)[0].words and numbers(board)["Edges"] == "3" and not board.canvases
