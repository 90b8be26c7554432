"""Kinds of node, typed, signed and timed edges and groups of targets, in the Graph view and in every other."""

from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis.what_if import Change
from gnnviz.figures import palette
from gnnviz.graphs import Categories, Dataset, EdgeTable, Graph, TargetGroup, drawing
from gnnviz.views.board import Metric
from gnnviz.views.graph import GRAPH
from gnnviz.views.registry import VIEWS
from tests.boards import build, context_of, control, said, scenes_of
from tests.decks.test_saved_views import SHOWN, saved
from tests.graphs.rich import rich_graph
from tests.slides import assert_shows, elsewhere

DAY = 86_400
# Ann saw the film twice and rated it; Ben rated it badly, nobody knows when.
FILMS = Dataset(
    "",
    Graph(
        ["user:1", "user:2", "film:1"],
        [],
        names=["Ann", "Ben", "Up"],
        kinds=Categories([0, 0, 1], ("user", "film")),
        target=TargetGroup("tags", ("new", "old"), [[1, 0], [0, 0], [0, np.nan]], "labels").target(),
    ).with_edge_table(
        EdgeTable(
            ends=[[0, 0, 0, 1], [2, 2, 2, 2]],
            weights=[1, 1, 4, -2],
            types=Categories.of_labels(["saw", "saw", "rated", "rated"]),
            times=[0, DAY, 2 * DAY, np.nan],
            dated=True,
        )
    ),
)


def picture(dataset, **options):
    return scenes_of(build(GRAPH, dataset, **options))["graph"]


def lines(scene):
    edges = scene["edges"]
    shades = np.array(edges["fill"]["names"])[edges["fill"]["index"].array].tolist()
    return sorted(zip(*edges["ends"].array.tolist(), shades, strict=True))


def test_kinds_give_shapes_and_types_or_signs_give_colours():
    scene = picture(FILMS)
    assert (scene["kinds"]["index"].array.tolist(), scene["kinds"]["ids"].array.tolist()) == ([0, 0, 1], list("121"))
    assert lines(scene) == [(0, 2, "rated"), (0, 2, "saw"), (1, 2, "rated")]
    assert scene["edges"]["lanes"].array.tolist() == [0, 1, 0]
    assert lines(picture(FILMS, edge_colour="sign")) == [(0, 2, "positive"), (1, 2, "negative")]
    numbers = {metric.label: metric.value for metric in build(GRAPH, FILMS).find(Metric)}
    assert numbers.items() >= {"Edges": "4", "Kinds": "2", "Types": "2"}.items()


def test_a_plain_graph_has_none_of_it_whatever_the_options():
    board = build(GRAPH, gnnviz.load("karate"), types=["saw"], times=(0, 1), edge_colour="type")
    scene = scenes_of(board)["graph"]
    assert set(scene["edges"]) == {"ends", "directed", "strength"} and not {"kinds", "confidence"} & set(scene)
    assert [element.name for element in board.toolbar] == ["colour"]


def test_the_slider_reads_as_dates_and_sets_the_times_themselves():
    slider = control(build(GRAPH, FILMS), "times")
    assert slider.stops == ["1970-01-01", "1970-01-02", "1970-01-03"]
    assert (slider.changes((1, 2)), slider.changes((0, 2))) == ({"times": (DAY, 2 * DAY)}, {"times": None})
    board = build(GRAPH, FILMS, times=(DAY, 2 * DAY), types=["rated", "gone"], selection=["film:1"])
    scene = scenes_of(board)["graph"]
    assert (lines(scene), scene["confidence"].tolist()) == ([(0, 2, "rated")], [255, 0, 255])
    assert scene["note"].startswith("1 of 4 edges, of 1 of 2 types, 1970-01-02 to 1970-01-03, without the 1 with no")
    assert "**Node Up** · film" in said(board) and "Joined to Ann." in said(board)
    assert (control(board, "times").value, control(board, "types").value) == ((1, 2), ("rated",))
    assert lines(picture(FILMS, times=(0, 0), types=["rated"])) == []


def test_the_commonest_types_keep_their_colours_and_a_chosen_rare_one_borrows_one():
    codes = np.repeat(np.arange(46), np.arange(46, 0, -1))
    table = EdgeTable([np.zeros(len(codes)), codes + 1], types=Categories(codes, [f"t{code}" for code in range(46)]))
    dataset = Dataset("", Graph(np.arange(47), []).with_edge_table(table))
    every, chosen = (picture(dataset, types=types)["edges"]["fill"] for types in ([], ["t45", "t1"]))
    assert every["names"] == [*(f"t{code}" for code in range(9)), "37 other types"]
    assert every["colors"] == [*palette.EDGES, palette.UNKNOWN]
    assert (chosen["names"], chosen["colors"][:2]) == (["t1", "t45"], [palette.EDGES[1], palette.EDGES[0]])


def test_any_of_a_group_of_targets_can_be_the_colour():
    fill = picture(FILMS, colour="target:old")["fill"]
    assert (fill["title"], np.array(fill["names"])[fill["index"]].tolist()) == ("old", ["no", "no", "unlabelled"])


def test_the_spectrum_and_a_copy_for_drawing_say_what_they_leave_out():
    board = build(VIEWS["spectrum"], FILMS)
    assert "the simple graph: one edge for each joined pair, and no kinds or types or times." in said(board)
    assert not any("fill" in (scene.get("edges") or {}) for scene in scenes_of(board).values())
    assert drawing.left_out(FILMS.graph) == (
        "The copy leaves out the nodes' kinds; every target but 'new'; the edges' types, times. "
        "Its 4 edges become 2: one for each joined pair."
    )
    copy = drawing.to_graph(drawing.from_graph(replace(FILMS.graph, positions=np.eye(3, 2))))
    assert (copy.num_records, drawing.left_out(copy)) == (2, "")


@pytest.mark.usefixtures("home")
def test_every_view_draws_the_kinds_and_a_slide_keeps_its_filters(monkeypatch, tmp_path):
    dataset = Dataset("rich", rich_graph(1))
    run = gnnviz.train(dataset, "gat", epochs=2, heads=2, width=4, device="cpu")
    edits = {
        "question": "what_if",
        "changes": [Change("add", 3, 4), Change("remove", *dataset.graph.edges[:, 9].tolist())],
    }
    for name, options in [*SHOWN, ("inspection", edits)]:
        context = context_of(dataset, compared=(run, run)) if VIEWS[name].page == "compare" else context_of(run)
        for figure, scene in scenes_of(build(VIEWS[name], context, **options)).items():
            if scene["kind"] in ("graph", "signal", "multiples"):
                kinds = np.array(scene["kinds"]["names"])[scene["kinds"]["index"].array]
                assert kinds.tolist() == [node.partition(":")[0] for node in scene["names"].array], (name, figure)
    options = {"types": ["saw"], "times": (1.6e9, 1.601e9), "colour": "target:odd", "edge_colour": "target"}
    scenes, own = scenes_of(build(GRAPH, dataset, **options)), saved("graph", context_of(dataset), "graph", **options)
    assert set(scenes["graph"]["edges"]["fill"]["names"]) == {"fraud: no", "fraud: yes", "unlabelled"}
    assert_shows(*elsewhere([own], monkeypatch, tmp_path / "other"), scenes)
