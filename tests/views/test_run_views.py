"""The views of a run: on graphs of the kinds that tend to break them, and what each one shows."""

from pathlib import Path

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import predictions
from gnnviz.analysis.attention import ROLLOUT
from gnnviz.analysis.embeddings import INPUT
from gnnviz.analysis.what_if import Change
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Dataset, Graph, Part, Target
from gnnviz.jobs import Job
from gnnviz.runs import bundle
from gnnviz.views import selection
from gnnviz.views.attention import ATTENTION, EVERY_HEAD, has_weights
from gnnviz.views.board import Metric, Progress, Timeline
from gnnviz.views.controls import Button, Picker
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.results import RESULTS
from gnnviz.views.training import TRAINING
from tests.boards import build, context_of, control, names, said, scenes_of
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


class Stalled:
    """A pool in which no job ever gets further than this."""

    def __init__(self, state="running"):
        self.state = state

    def compute(self, request):
        return Job(request, state=self.state, fraction=0.5)


@pytest.fixture(autouse=True)
def brief_explanations(monkeypatch):
    monkeypatch.setattr("gnnviz.inspection.explain.STEPS", 3)


@pytest.fixture(scope="module")
def gat():
    return gnnviz.train("karate", "gat", epochs=6, heads=2, width=4, device="cpu")


@pytest.mark.parametrize("case", [*ODD, "regression", "link", "graph"])
def test_every_view_is_drawn(case):
    graph, settings = ODD.get(case) or (None, {"model": "gat", **TASK_VARIANTS[case]})
    run = gnnviz.train(Dataset(case, graph) if graph else sample(case), epochs=2, device="cpu", **settings)
    ids = tuple(run.dataset.graph.ids)
    views = [
        (TRAINING, {"epoch": 1}, "loss"),
        (ATTENTION, {"head": EVERY_HEAD, "top": 1}, "attention" if case in list(ODD)[:3] else "heads"),
        (ATTENTION, {"selection": ids[:1], "layer": ROLLOUT, "scale": "relative"}, "attention"),
        (ATTENTION, {"selection": ids[:3]}, "attention"),
        (EMBEDDINGS, {"layer": INPUT, "method": "pca", "edges": True}, "about"),
        (EMBEDDINGS, {"selection": ids[:1]}, "embedding"),
        (EMBEDDINGS, {"selection": ids[:3], "method": "pca3"}, "embedding"),
        (INSPECTION, {"selection": ids[-1:]}, "steps"),
        (INSPECTION, {"question": "why"}, "features"),
        (INSPECTION, {"question": "what_if", "changes": [Change("add", 0, min(3, len(ids) - 1))]}, "shifts"),
    ]
    for view, options, expected in views:
        assert expected in build(view, run, **options).canvases, (view.name, options)
    assert "Best epoch" in " ".join(
        metric.label.replace("Median b", "B") for metric in build(RESULTS, run).find(Metric)
    )


def test_training_shows_the_chosen_epochs_predictions_and_marks_it_on_the_curves(gat):
    epoch = next(epoch for epoch in gat.snapshot_epochs[1:] if epoch != gat.status.best_epoch)
    board = build(TRAINING, gat, epoch=epoch)
    shown, (slider,) = scenes_of(board), board.find(Timeline)
    assert shown["graph"]["fill"]["index"].tolist() == gat.snapshot(epoch).output.argmax(axis=1).tolist()
    assert slider.epochs[slider.place] == epoch and shown["loss"]["marker"] == {"x": epoch, "name": "shown"}
    assert scenes_of(build(TRAINING, gat))["score"]["marker"] == {"x": gat.status.best_epoch, "name": "best"}


def test_before_training_the_graph_has_its_labels_and_there_are_no_results(gat):
    board = build(TRAINING, gat.dataset)
    assert scenes_of(board)["graph"]["fill"]["index"].tolist() == gat.dataset.target.values.tolist()
    assert not board.find(Timeline) and not board.live and not build(RESULTS, gat.dataset).body


def test_the_last_links_stay_up_while_another_epochs_are_worked_out(home):
    run = gnnviz.train(sample("link"), task="link", epochs=6, device="cpu")
    first, second = [epoch for epoch in run.snapshot_epochs if epoch != run.status.best_epoch][:2]
    context = context_of(run)
    before = scenes_of(build(TRAINING, context, epoch=first))["graph"]["links"]["ends"]
    board = build(TRAINING, context_of(run, jobs=Stalled(), memory=context.memory), epoch=second)
    assert board.waiting and f"at epoch {first}. Working out epoch {second}…" in said(board)
    np.testing.assert_array_equal(scenes_of(board)["graph"]["links"]["ends"], before)
    board = build(TRAINING, context_of(run, jobs=Stalled("stopped")), epoch=second)
    assert not board.waiting and "was stopped" in said(board) and "links" not in scenes_of(board)["graph"]


def test_the_gallery_pages_through_a_set_and_can_show_its_mistakes_alone():
    run = gnnviz.train("shapes:graphs=50", "gcn", folds=2, epochs=1, device="cpu")
    wrong = int(np.sum(predictions.run_predictions(run).eval("predicted != true")))
    notes = [
        scenes_of(build(RESULTS, run, **options))["gallery"]["note"]
        for options in ({}, {"gallery_page": 2}, {"gallery_page": 9}, {"gallery": "mistakes"})
    ]
    assert notes == [f"Showing {count} of 50 graphs" for count in (40, 10, 10, min(wrong, 40))]


def test_other_models_weights_are_called_what_they_are():
    gcn, monet, mlp = (gnnviz.train("karate", model, epochs=1, device="cpu") for model in ("gcn", "monet", "mlp"))
    words = said(build(ATTENTION, gcn))
    assert "fixed by the graph" in words and "Fixed, not learned: uneven" in words and "prefer" not in words
    board = build(ATTENTION, monet)
    assert "learned Gaussians" in said(board) and len(scenes_of(board)["gaussians"]["kernels"]) == 3
    assert not has_weights(mlp)


def test_a_click_opens_a_head_or_selects_a_node_unless_it_was_on_another_graph(gat):
    assert build(ATTENTION, gat, head=EVERY_HEAD).canvases["heads"].on_event({"picked": 1}) == {"head": 1}
    canvas = build(ATTENTION, gat).canvases["attention"]
    assert canvas.on_event({"identity": canvas.scene["identity"], "selection": [9, 99]}) == {"selection": ("9",)}
    assert canvas.on_event({"identity": "another", "selection": [9]}) == {}


def test_options_that_a_run_lacks_give_way_to_its_own(gat):
    options = {"layer": 7, "head": 7, "selection": ("nobody",)}
    shown = ATTENTION.options(**options).as_shown(build(ATTENTION, gat, **options))
    assert (shown.layer, shown.head, shown.scale) == (0, -1, "raw")


def test_pca_stands_in_while_a_tsne_is_awaited(gat):
    board = build(EMBEDDINGS, context_of(gat, jobs=Stalled()), seed=9)
    assert board.waiting and [bar.label for bar in board.find(Progress)] == ["t-SNE (this is PCA)"]
    expected = scenes_of(build(EMBEDDINGS, gat, method="pca"))["embedding"]["positions"]
    np.testing.assert_array_equal(scenes_of(board)["embedding"]["positions"], expected)


def test_the_input_is_measured_with_the_layers_once_it_has_been_shown(gat):
    def measured(**options):
        return scenes_of(build(EMBEDDINGS, gat, method="pca", **options))["about"]["columns"][0]["values"]

    leaving = control(build(EMBEDDINGS, gat, method="pca", layer=INPUT), "layer").changes(0)
    assert "Input" in measured(**leaving) and "Input" not in measured(layer=0)


def test_identical_embeddings_are_said_to_be():
    run = gnnviz.train(Dataset("ring", ODD["equal features"][0]), epochs=1, device="cpu")
    assert "all identical" in said(build(EMBEDDINGS, run))


def test_a_sampled_tree_is_drawn_anew_and_the_whole_one_gives_the_models_output():
    run = gnnviz.train("karate", "sage", samples="3,2", epochs=3, device="cpu")
    first = build(INSPECTION, run, selection=["0"])
    second = build(INSPECTION, run, selection=["0"], **control(first, "resample", Button).changes)
    assert scenes_of(first)["tree"]["places"] != scenes_of(second)["tree"]["places"]
    whole = build(INSPECTION, run, selection=["0"], sampled=False)
    expected = np.sort(run.snapshot().output[0])[::-1]
    assert scenes_of(whole)["outcome"]["columns"][1]["values"] == pytest.approx(expected, abs=1e-5)
    opened = build(INSPECTION, run, selection=["0"], sampled=False, **whole.canvases["tree"].on_event({"picked": 1}))
    assert scenes_of(opened)["steps"]["title"].startswith("Layer 1 at node")


def test_masks_that_collapse_are_not_called_the_edges_that_mattered(monkeypatch):
    monkeypatch.setattr("gnnviz.inspection.explain.STEPS", 40)
    board = build(INSPECTION, gnnviz.train("karate", epochs=1, device="cpu"), selection=["3"], question="why", epoch=0)
    assert "Every mask fell" in said(board) and scenes_of(board)["explanation"]["title"] == "No explanation found"


def test_what_ifs_controls_make_changes_and_refuse_an_edge_that_is_there(gat):
    board = build(INSPECTION, gat, selection=["0"], question="what_if", changes=[Change("remove", 0, 1)])
    add, remove = control(board, "add-edge", Picker), control(board, "remove-edge", Picker)
    assert (0, 1) not in remove.labels and remove.on_pick((0, 2))["changes"][1] == Change("remove", 0, 2)
    assert add.on_pick("1")["changes"] == (Change("remove", 0, 1), Change("add", 0, 1))
    assert control(board, "undo", Button).changes == {"changes": ()}
    with pytest.raises(GnnvizError, match="0 and 2 are already joined"):
        add.on_pick("2")


def test_what_if_on_a_large_graph_shows_the_surroundings_of_both_ends():
    path = Dataset("long", Graph(ids=range(300), edges=[range(299), range(1, 300)]))
    run = gnnviz.train(path, epochs=1, device="cpu")
    board = build(INSPECTION, run, selection=["10"], question="what_if", changes=[Change("add", 10, 200)])
    scene = scenes_of(board)["graph"]
    assert names(scene) == [str(node) for node in [*range(8, 13), *range(198, 203)]]
    assert scene["names"].array[scene["links"]["ends"]].ravel().tolist() == ["10", "200"]


def test_a_node_is_found_by_its_id_then_its_name_then_a_part_of_one():
    graph = Graph(ids=["007", "7", "x"], edges=[], names=["Jean Valjean", "Jean", "7"])
    assert [selection.find(graph, words) for words in ("7", "jean", "VALJ", "Javert")] == [[1], [1, 0], [0], []]


def test_inspect_names_the_fold_and_shows_only_the_best_epoch_of_a_run_that_kept_one_fold():
    with (Path(__file__).parents[1] / "fixtures" / "folds-v1.gnnviz").open("rb") as file:
        run = bundle.read(file)
    graph = np.flatnonzero(run.result["fold_parts"][1] == Part.TEST)[:1]
    chosen = run.dataset.graph.ids[run.dataset.nodes_of(graph)[:1]].tolist()
    board = build(INSPECTION, run, selection=chosen, epoch=3)
    assert "only at their best epochs" in said(board) and board.find(Timeline)[0].epochs == [run.status.best_epoch]
    outcome = scenes_of(board)["outcome"]
    assert outcome["note"].startswith("By fold 2,")
    assert outcome["columns"][1]["values"][0] == pytest.approx(gnnviz.predict(run).confidence[graph[0]], abs=1e-5)
    assert "kept only fold 1" in said(build(ATTENTION, run))
