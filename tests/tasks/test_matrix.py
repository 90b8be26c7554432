"""Each model on each task learns under one of the splits, which take turns. Every impossible choice has its reason."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

import gnnviz
from gnnviz.exceptions import RecipeError
from gnnviz.recipes import MODELS, incompatibility, make_recipe
from tests.samples import FLOORS, TASK_VARIANTS, easy, sample

SPLITS = ("public", "random", "column", "inductive")


def impossible(model, task, split):
    if task == "graph":
        return "Spectral CNN" if split == "random" and model == "spectral" else None if split == "random" else "folds"
    if task == "link" and split in ("public", "column"):
        return "not edges" if split == "column" else "no split of their own"
    return "Spectral CNN" if model == "spectral" and split == "inductive" else None


def cases():
    for place, model in enumerate(MODELS):
        for turn, task in enumerate(("node", "regression", "infomax", "walk", "link", "graph"), place):
            if splits := [split for split in SPLITS if not impossible(model, task, split)]:
                yield model, task, splits[turn % len(splits)]


def test_the_cases_have_every_possible_pair():
    def pairs(triples):
        return {pair for triple in triples for pair in combinations(triple, 2)}

    assert pairs(cases()) == pairs(each for each in product(MODELS, TASK_VARIANTS, SPLITS) if not impossible(*each))


@pytest.mark.parametrize("task", TASK_VARIANTS)
def test_only_the_impossible_is_refused(task):
    dataset = sample(task)
    for model, split in product(MODELS, SPLITS):
        if reason := impossible(model, task, split):
            with pytest.raises(RecipeError, match=reason):
                gnnviz.train(dataset, model, split=split, **TASK_VARIANTS[task])
        else:
            assert incompatibility(dataset, make_recipe(dataset, model, split=split, **TASK_VARIANTS[task])) is None


@pytest.mark.parametrize(("model", "task", "split"), list(cases()))
def test_each_model_learns_each_task(model, task, split):
    epochs = 80 if (model, task) == ("gin", "regression") else 30 if model == "gin" else 12  # its sums start large
    settings = {"split": split, "epochs": epochs, "patience": 0, "width": 16, "learning_rate": 0.03, "dropout": 0}
    settings |= {"link": {"train_share": 0.6}, "graph": {"validation_share": 0}}.get(task, {})
    run = gnnviz.train(easy(task), model, baselines=False, device="cpu", **TASK_VARIANTS[task], **settings)
    assert (run.status.state, len(run.history)) == ("finished", epochs)
    assert run.metric == {"regression": "r2", "link": "auc"}.get(task, "accuracy")
    assert FLOORS[task] <= run.test <= 1
    assert task == "link" or run.history[-1]["loss"] < run.history[0]["loss"]  # non-edges are drawn afresh each epoch
    assert all(np.isfinite(layer["embedding"]).all() for layer in run.snapshot().layers)
    assert len(gnnviz.predict(run)) == {"graph": 20, "link": 100}.get(task, 60)


@pytest.mark.parametrize(
    ("task", "model", "floor", "settings"),
    [
        ("node", "gcn", 0.9, {}),
        ("node", "gcn", 0.85, {"split": "inductive"}),
        ("node", "gcn", 0.8, {"features": "one-hot"}),
        ("node", "gcn", 0.8, {"features": "learned"}),
        ("node", "gcn", 0.8, {"features": "eigenvectors"}),
        ("node", "gcn", 0.9, {"optimizer": "sgd", "learning_rate": 0.1, "activation": "tanh"}),
        ("node", "gat", 0.7, {"scoring": "gatv2", "optimizer": "adamw"}),
        ("node", "monet", 0.85, {"coordinates": "positions"}),
        *(
            ("node", "sage", 0.85, {"aggregator": a, "samples": 3, "batch_size": 16})
            for a in ("mean", "sum", "max-pool", "lstm")
        ),
        ("regression", "sage", 0.5, {}),
        ("link", "gcn", 0.7, {"train_share": 0.7}),
        *(("graph", "gin", 0.6, {"readout": readout, "graphs_per_step": 4}) for readout in ("sum", "mean", "max")),
        ("infomax", "gcn", 0.85, {}),
        ("walk", "sage", 0.85, {"batch_size": 32}),
    ],
)
def test_it_learns(task, model, floor, settings):
    run = gnnviz.train(sample(task), model, baselines=False, epochs=40, device="cpu", **TASK_VARIANTS[task], **settings)
    assert run.test >= floor


def test_regression_reports_in_the_users_units():
    run = gnnviz.train(sample("regression"), "sage", epochs=40)
    table = gnnviz.predict(run)
    tested = table[table.split == "test"]
    errors = tested.predicted - tested.true
    assert run.status.scores["mae"] == pytest.approx(errors.abs().mean(), rel=1e-4)
    assert run.test == pytest.approx(1 - (errors**2).mean() / tested.true.var(ddof=0), abs=1e-4)
    assert table[table.true.isna()].predicted.between(3e4, 9e4).all()


def test_link_scores_equal_scikit_learns_and_suggestions_are_new():
    from sklearn.metrics import roc_auc_score

    dataset = sample("link")
    run = gnnviz.train(dataset, task="link", epochs=20)
    assert run.test == pytest.approx(roc_auc_score(run.result["test_joined"], run.result["test_scores"]), abs=1e-5)
    low, high = run.result["missing_pairs"]
    assert (low < high).all() and not dataset.graph.adjacency()[low, high].any()
    assert (np.diff(run.result["missing_scores"]) <= 0).all()


def test_embedding_needs_no_labels():
    run = gnnviz.train(replace(sample().graph, target=None), task="embed", epochs=20)
    assert run.test is None and run.history[-1]["loss"] < run.history[0]["loss"]
