"""Every view inside a model, on runs and graphs of the kinds that tend to break them."""

from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import gnnviz
from gnnviz.analysis.what_if import Change
from gnnviz.graphs import Dataset, Graph, Part, Target
from gnnviz.runs import bundle
from gnnviz.ui.panels import selecting
from tests.samples import TASK_VARIANTS, sample

KINDS = Target.of_labels("kind", "ab" * 4)
IDS = ["007", "7", "*a*", "<b>", "e", "f", "g", "h"]
ODD = {
    "no edges": (Graph(ids=IDS, edges=[], target=KINDS), {"model": "sage"}),
    "two nodes": (Graph(ids="ab", edges=[]), {"model": "gat", "task": "embed", "width": 2}),
    "directed": (
        Graph(ids=IDS, edges=[[0, 0, 1, 3], [0, 1, 2, 2]], weights=[1, -2, 9, 0], directed=True, target=KINDS),
        {"model": "gcn", "edge_weights": "absolute", "self_loops": False, "depth": 5},
    ),
    "equal features": (
        Graph(ids=IDS, edges=[range(8), np.roll(range(8), 1)], features=np.ones((8, 1)), target=KINDS),
        {"model": "monet"},
    ),
}


def script(page, run, selection, remembered, epoch):
    import runpy

    from gnnviz.files import app_folder
    from gnnviz.ui import state

    state.open_run(run)
    state.session().selection, state.session().remembered = selection, remembered
    state.session().epoch = epoch
    runpy.run_path(str(app_folder() / "pages" / f"{page}.py"))


def visit(page, run, selection=(), remembered=None, epoch=None):
    app = AppTest.from_function(
        script, args=(page, run, tuple(selection), remembered or {}, epoch), default_timeout=60
    ).run()
    assert [error.stack_trace for error in app.exception] == [] and not app.error
    said = " ".join(element.value for element in [*app.caption, *app.markdown])
    assert "nan" not in said.split()
    return said


@pytest.mark.parametrize("case", [*ODD, "regression", "link", "graph"])
def test_every_view_is_drawn(case, scenes):
    graph, settings = ODD.get(case) or (None, {"model": "gat", **TASK_VARIANTS[case]})
    run = gnnviz.train(Dataset(case, graph) if graph else sample(case), epochs=2, device="cpu", **settings)
    ids = run.dataset.graph.ids
    changes = {f"changes-{run.id}": (Change("add", 0, min(3, len(ids) - 1)),)}
    views = [
        ("attention", [], {"AttentionOptions.head.": -2, "AttentionOptions.top.": 1}, "timeline"),
        ("attention", ids[:1], {"AttentionOptions.layer.": -1}, "attention"),
        ("attention", ids[:3], {}, "attention"),
        ("embeddings", [], {"embedding-layer": -1, "projection": "PCA", "embedding-edges": True}, "about"),
        ("embeddings", ids[:1], {}, "embedding"),
        ("embeddings", ids[:3], {"projection": "3-D"}, "embedding"),
        ("inspect", ids[-1:], {}, "steps"),
        ("inspect", [], {"inspect-part": "Why"}, "features"),
        ("inspect", [], {"inspect-part": "What if", **changes}, "shifts"),
    ]
    for page, selection, remembered, expected in views:
        scenes.clear()
        visit(page, run, selection, remembered)
        assert expected in scenes, (page, remembered)


def test_other_models_weights_are_called_what_they_are(scenes):
    gcn, monet, mlp = (gnnviz.train("karate", model, epochs=1, device="cpu") for model in ("gcn", "monet", "mlp"))
    said = visit("attention", gcn)
    assert "fixed by the graph" in said and "Fixed, not learned: uneven" in said and "prefer" not in said
    assert "learned Gaussians" in visit("attention", monet) and len(scenes["gaussians"]["kernels"]) == 3
    scenes.clear()
    visit("attention", mlp)
    assert list(scenes) == ["graph"]


def test_masks_that_collapse_are_not_called_the_edges_that_mattered(scenes, monkeypatch):
    monkeypatch.setattr("gnnviz.inspection.explain.STEPS", 40)
    run = gnnviz.train("karate", epochs=1, device="cpu")
    assert "Every mask fell" in visit("inspect", run, ["3"], {"inspect-part": "Why"}, epoch=0)
    assert scenes["explanation"]["title"] == "No explanation found"


def test_what_if_on_a_large_graph_shows_the_surroundings_of_both_ends(scenes):
    run = gnnviz.train(
        Dataset("long", Graph(ids=range(300), edges=[range(299), range(1, 300)])), epochs=1, device="cpu"
    )
    visit("inspect", run, ["10"], {"inspect-part": "What if", f"changes-{run.id}": (Change("add", 10, 200),)})
    names = scenes["graph"]["names"].array
    assert names.tolist() == [str(node) for node in [*range(8, 13), *range(198, 203)]]
    assert names[scenes["graph"]["links"]["ends"]].ravel().tolist() == ["10", "200"]


def test_identical_embeddings_are_said_to_be(scenes):
    run = gnnviz.train(Dataset("ring", ODD["equal features"][0]), epochs=1, device="cpu")
    assert "all identical" in visit("embeddings", run)


def test_a_node_is_found_by_its_id_then_its_name_then_a_part_of_one():
    graph = Graph(ids=["007", "7", "x"], edges=[], names=["Jean Valjean", "Jean", "7"])
    assert [selecting.find(graph, words) for words in ("7", "jean", "VALJ", "Javert")] == [1, 1, 0, None]


def test_inspect_names_the_fold_and_shows_only_the_best_epoch_of_a_run_that_kept_one_fold(scenes):
    with (Path(__file__).parents[1] / "fixtures" / "folds-v1.gnnviz").open("rb") as file:
        run = bundle.read(file)
    graph = np.flatnonzero(run.result["fold_parts"][1] == Part.TEST)[:1]
    selection = run.dataset.graph.ids[run.dataset.nodes_of(graph)[:1]]
    assert "only at their best epochs" in visit("inspect", run, selection, epoch=3)
    assert scenes["timeline"]["epochs"] == [run.status.best_epoch]
    assert scenes["outcome"]["note"].startswith("By fold 2,")
    shown = scenes["outcome"]["columns"][1]["values"]
    assert shown[0] == pytest.approx(gnnviz.predict(run).confidence[graph[0]], abs=1e-5)
    assert "kept only fold 1" in visit("attention", run)
