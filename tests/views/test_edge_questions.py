"""What the pages and the exports show of recommendations, triples and labels on edges."""

import io
import json

import numpy as np
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz.cli import gnnviz as command
from gnnviz.graphs.shuffling import rewired, shuffled_edges
from gnnviz.runs import bundle
from gnnviz.views.attention import ATTENTION
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.errors.view import ERRORS
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.prediction_list import PREDICTIONS
from gnnviz.views.results import RESULTS
from gnnviz.views.training import TRAINING
from tests.boards import build, control, said
from tests.exports.test_script import last_line, number
from tests.tasks.test_edge_questions import trained

RUNS = [("films", {}), ("atlas", {}), ("trust", {}), ("trust", {"task": "edge-regression", "split": "random"})]


def column(board, canvas, heading):
    return next(list(each["values"]) for each in board.canvases[canvas].scene["columns"] if each["heading"] == heading)


def test_a_user_s_history_her_top_items_and_the_paths_to_one():
    run = trained("films")
    graph, board = run.dataset.graph, build(RESULTS, run, selection=("Western 1", "Viewer 7"))
    assert set(column(board, "history", "film")) == set(graph.ids[graph.neighbours(np.array([6]))])
    top = column(board, "recommended", "film")
    assert top == gnnviz.predict(run, for_="Viewer 7", top=20)["item"].tolist()
    changes = board.canvases["recommended"].on_event({"key": top[2]})
    ids = build(RESULTS, run, selection=("Viewer 7",), **changes).canvases["paths"].ids
    assert (ids[0], ids[-1]) == ("Viewer 7", top[2]) and "no phase sees a later edge" in said(board)


def test_either_end_of_a_triple():
    run = trained("atlas")
    asked = {"selection": ("Region A1",), "relation": run.dataset.graph.edge_table.types.names.index("in region")}
    board = build(RESULTS, run, **asked, asked_end="head")
    assert "Complete (?, in region, Region A1)" in said(board)
    assert sorted(column(board, "known", "answer")) == [f"Town A1{each}" for each in "abcd"]
    assert "it may have none" in said(build(RESULTS, run, **asked))


def test_edges_take_the_colour_of_each_epoch_s_prediction():
    first, best = (
        build(TRAINING, trained("trust"), epoch=epoch).canvases["graph"].scene["edges"] for epoch in (0, None)
    )
    negative = trained("trust").dataset.graph.edge_table.weights < 0
    assert best["fill"]["names"][0] == "sign: negative" and np.mean((best["fill"]["index"] == 0) == negative) > 0.8
    assert (first["fill"]["index"] != best["fill"]["index"]).any()


def test_attention_and_inspect_say_which_relation_a_message_came_by():
    run, town = trained("atlas"), ("Town A1a",)
    ranking = build(ATTENTION, run, selection=town)
    assert dict(zip(column(ranking, "ranking", "from"), column(ranking, "ranking", "by"), strict=True)).items() >= {
        ("Region A1", "in region, reversed")
    }
    steps = build(INSPECTION, run, selection=town)
    assert ("from Region A1", "in region, reversed") in zip(
        column(steps, "steps", ""), column(steps, "steps", "by"), strict=True
    )
    assert "near" in column(build(ATTENTION, run), "relations", "")


@pytest.mark.parametrize(("name", "settings"), RUNS)
def test_every_way_to_slice_covers_the_validation_cases(name, settings):
    run = trained(name, **settings)
    counts = set()
    for by in list(control(build(ERRORS, run), "by").labels)[1:]:
        columns = build(ERRORS, run, by=by).canvases["slices"].scene["columns"]
        counts.add(sum(columns[1]["values"]))
    report = json.loads(CliRunner().invoke(command, ["errors", run.id, "--json"]).stdout)
    assert (
        len(counts) == 1 and report["metric"] == run.metric and max(s["count"] for s in report["slices"]) <= max(counts)
    )
    for view, options in [(ERRORS, {"section": "confusion"}), (EMBEDDINGS, {}), (PREDICTIONS, {}), (RESULTS, {})]:
        assert build(view, run, **options).canvases


@pytest.mark.parametrize("name", ["films", "trust"])
def test_why_and_what_if_are_about_the_embedding(name):
    run = trained(name)
    assert "how far the embedding moves" in build(INSPECTION, run, question="why").canvases["fidelity"].scene["title"]
    change = ("remove", *run.dataset.graph.edges[:, 0].tolist(), 0)
    assert (
        not build(INSPECTION, run, question="what_if", changes=(change,))
        .canvases["shifts"]
        .scene["title"]
        .startswith("0 ")
    )


@pytest.mark.parametrize(("name", "settings"), RUNS)
def test_its_bundle_and_its_script_give_the_same(name, settings, tmp_path, capsys, monkeypatch):
    run = trained(name, **settings)
    bundle.write(run, packed := io.BytesIO())
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "other"))
    again = bundle.read(io.BytesIO(packed.getvalue()))
    assert again.folder != run.folder and gnnviz.predict(again).equals(gnnviz.predict(run))
    assert number(last_line(run, tmp_path, capsys)) == pytest.approx(run.test, rel=0.15)


def test_the_shuffled_control_keeps_what_the_edges_carry():
    films = gnnviz.load("films")
    table = rewired(films, shuffled_edges(films, 0)).graph.edge_table
    assert (
        np.array_equal(table.times, films.graph.edge_table.times) and table.ends[0].max() < 150 <= table.ends[1].min()
    )
    assert np.array_equal(np.bincount(table.ends.ravel()), np.bincount(films.graph.edge_table.ends.ravel()))
