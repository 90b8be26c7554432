import threading
import time
from dataclasses import replace

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz.exceptions import GraphError, TrainingError
from gnnviz.graphs import Graph, Target
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.runs import RunControl, Store, budget
from gnnviz.training import loop
from gnnviz.training.learner import Learner
from tests.samples import TASK_VARIANTS, sample
from tests.waiting import wait_for


@pytest.mark.parametrize("task", TASK_VARIANTS)
@pytest.mark.parametrize("model", ["gat", "sage"])
def test_one_seed_gives_identical_runs(model, task):
    settings = TASK_VARIANTS[task] | {"epochs": 4, "device": "cpu"}
    first, again, other = (
        gnnviz.train(sample(task), model, baselines=False, seed=seed, **settings) for seed in (3, 3, 4)
    )
    assert first.weights_path.read_bytes() == again.weights_path.read_bytes() != other.weights_path.read_bytes()
    assert first.history == again.history


def test_training_leaves_the_callers_torch_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    gnnviz.train("karate", epochs=2)
    assert torch.equal(state, torch.get_rng_state()) and threads == torch.get_num_threads()


def test_the_test_score_is_that_of_the_best_validation_epoch():
    run = gnnviz.train("communities:homophily=0.4", "mlp", epochs=80, dropout=0)
    best = max(run.history, key=lambda row: (row["validation_score"], -row["validation_loss"]))
    table = gnnviz.predict(run)
    right = (table.true == table.predicted).groupby(table.split).mean()
    assert run.status.best_epoch == best["epoch"] == run.snapshot().epoch < 80
    assert (right["validation"], right["test"]) == pytest.approx((best["validation_score"], run.test))


def test_patience():
    settings = {"model": "mlp", "epochs": 120, "dropout": 0}
    early, never = (gnnviz.train("communities", patience=patience, **settings) for patience in (5, 0))
    assert early.status.epochs < never.status.epochs == 120
    assert early.history == never.history[: early.status.epochs]


def test_pause_step_and_stop():
    run = Store().create(sample(), make_recipe(sample(), epochs=10_000), RunControl(until=3))
    training = threading.Thread(target=loop.train, args=[run], kwargs={"live": True})
    training.start()
    try:
        for until in (3, 4):
            run.steer(until=until)
            wait_for(lambda until=until: (run.status.state, run.status.epochs) == ("paused", until))
            assert len(run.history) == run.snapshot().epoch == until
        run.steer(until=None, pace=50)
        started = time.monotonic()
        wait_for(lambda: len(run.history) >= 15)
        assert time.monotonic() - started >= 0.19
    finally:
        run.steer(stop=True)
        training.join()
    assert run.status.state == "stopped" and run.test is not None and run.status.epochs == len(run.history) < 10_000


def test_an_interrupt_keeps_the_partial_run():
    def interrupt(epoch, figures):
        if epoch == 5:
            raise KeyboardInterrupt

    run = Store().create(sample(), make_recipe(sample()))
    with pytest.raises(KeyboardInterrupt):
        loop.train(run, on_epoch=interrupt)
    assert (run.status.state, run.status.epochs) == ("stopped", 5) and run.test is not None


def test_a_diverging_run_stops_with_advice(home):
    with pytest.raises(TrainingError, match=r"diverged.*lower the learning rate from 100.*normalised propagation"):
        gnnviz.train(sample(), propagation="sum", depth=4, optimizer="sgd", learning_rate=100)
    (run,) = Store().runs()
    assert run.status.state == "failed" and "diverged" in run.status.error and run.status.epochs < 20


def test_running_out_of_gpu_memory_offers_ways_out(home, monkeypatch):
    def exhausted(self):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Learner, "step", exhausted)
    with pytest.raises(TrainingError, match=r"mini-batches.*'cpu'"):
        gnnviz.train("karate")


def test_two_labels_classify_the_rest():
    labels = np.full(24, -1)
    labels[[0, 23]] = 0, 1
    graph = gnnviz.load("barbell").graph
    run = gnnviz.train(replace(graph, target=Target("side", labels, ("left", "right"))))
    predicted = gnnviz.predict(run).predicted
    assert run.test is None and set(predicted[:10]) == {"left"} and set(predicted[14:]) == {"right"}


@pytest.mark.parametrize("model", MODELS)
def test_a_graph_without_edges_trains(model):
    graph = Graph(range(6), [], features=np.eye(2)[[0, 1] * 3], target=Target("y", np.array([0, 1] * 3), ("a", "b")))
    assert np.isfinite(gnnviz.train(graph, model, epochs=3).snapshot().output).all()


def test_snapshots_stay_within_their_budget(monkeypatch):
    monkeypatch.setattr(budget, "SNAPSHOT_BYTES", 200_000)
    run = gnnviz.train(sample(), epochs=300)
    changing = [path for path in (run.folder / "snapshots").iterdir() if path.stem != "fixed"]
    assert sum(path.stat().st_size for path in changing) <= 200_000
    assert len(changing) > 3 and {0, 300, run.status.best_epoch} <= set(run.snapshot_epochs)


@pytest.mark.parametrize("task", TASK_VARIANTS)
def test_a_run_predicts_on_another_graph(task):
    run = gnnviz.train(sample(task), "sage", epochs=40, **TASK_VARIANTS[task])
    own, again, other = (
        gnnviz.predict(run),
        gnnviz.predict(run.id, sample(task)),
        gnnviz.predict(run, sample(task, seed=1)),
    )
    numbers = again.select_dtypes("number").columns
    if task != "graph":  # there, the run's own predictions come from one fold each, and new ones from all
        np.testing.assert_allclose(again[numbers], own[numbers], rtol=1e-4, atol=1e-5)
    assert len(other) == len(own) and not other.equals(again)
    if task in ("node", "graph"):
        target = sample(task, seed=1).target
        assert np.mean((other.predicted == target.labels())[target.known]) > 0.6


def test_features_are_matched_by_name():
    graph = gnnviz.load("informants").graph
    run = gnnviz.train(graph, epochs=10)
    reordered = replace(graph, features=graph.features[:, ::-1], feature_names=graph.feature_names[::-1])
    assert gnnviz.predict(run, reordered).equals(gnnviz.predict(run, graph))
    fewer = replace(graph, features=graph.features[:, :3], feature_names=graph.feature_names[:3])
    assert gnnviz.predict(run, fewer).equals(gnnviz.predict(run, graph))  # it still has the column that they come from
    with pytest.raises(GraphError, match=r"lacks features.*'reliable=yes'"):
        gnnviz.predict(run, replace(fewer, columns={}))
    with pytest.raises(GraphError, match="knows nodes by their ids"):
        gnnviz.predict(gnnviz.train("karate", epochs=2), "ring")


def test_gcn_reaches_the_papers_accuracy_on_cora(data):
    """Three seeds, as a guard. ``make accuracy`` holds every floor, over ten."""
    assert np.mean([gnnviz.train("cora", baselines=False, seed=seed).test for seed in range(3)]) > 0.8
