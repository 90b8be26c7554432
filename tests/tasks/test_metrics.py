"""The metric that a run is given chooses its best epoch, and its scores are those of the predictions that it exports."""

import io
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

import gnnviz
from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset, Graph, Part, Target
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.runs import bundle
from tests.samples import sample


def uneven(shares, count=600, signal=1.5):
    rng = np.random.default_rng(0)
    classes = rng.choice(len(shares), count, p=shares)
    features = signal * np.eye(len(shares))[classes] + rng.normal(size=(count, len(shares)))
    target = Target("y", classes, tuple("abc"[: len(shares)]))
    return Dataset(
        "uneven", Graph(np.arange(count), rng.integers(count, size=(2, count)), features=features, target=target)
    )


def trained(dataset, model="mlp", **settings):
    return gnnviz.train(dataset, model, baselines=False, device="cpu", **{"epochs": 40} | settings)


@pytest.mark.parametrize(("shares", "rare"), [([0.95, 0.05], "b"), ([0.05, 0.95], "a")])
def test_a_rare_class_is_ranked_and_flagged_at_the_threshold_of_validation(shares, rare):
    run = trained(uneven(shares))
    table = gnnviz.predict(run)
    test, validation = (table[table.split == part] for part in ("test", "validation"))
    true, flagged = test.true == rare, test.predicted == rare
    assert flagged.any() and run.metric == "auc"
    assert run.status.scores == pytest.approx(
        {
            "auc": metrics.roc_auc_score(true, test.probability),
            "ap": metrics.average_precision_score(true, test.probability),
            "precision": metrics.precision_score(true, flagged),
            "recall": metrics.recall_score(true, flagged),
        },
        abs=1e-5,
    )
    best = max(metrics.f1_score(validation.true == rare, validation.probability >= p) for p in validation.probability)
    assert metrics.f1_score(validation.true == rare, validation.predicted == rare) == best
    assert run.status.validation == pytest.approx(max(row["validation_score"] for row in run.history), abs=1e-5)
    assert gnnviz.predict(run, run.dataset).predicted.tolist() == table.predicted.tolist()
    bundle.write(run, file := io.BytesIO())
    assert bundle.read(file).snapshot().cutoff == run.snapshot().cutoff


def test_test_labels_have_no_say_in_the_threshold():
    dataset = uneven([0.9, 0.1])
    parts = np.resize([Part.TRAIN, Part.VALIDATION, Part.TEST], 600)
    other = replace(
        dataset.target, values=np.where(parts == Part.TEST, dataset.target.values[::-1], dataset.target.values)
    )
    runs = [trained(replace(dataset.graph, splits=parts, target=target)) for target in (dataset.target, other)]
    assert runs[0].snapshot().cutoff == runs[1].snapshot().cutoff and runs[0].test > runs[1].test + 0.2


def test_very_uneven_classes_are_weighted_and_scored_by_balanced_accuracy():
    dataset = uneven([0.9, 0.06, 0.04], signal=1.2)
    run, unweighted = trained(dataset), trained(dataset, class_weights="none")
    test = gnnviz.predict(run).query("split == 'test'")
    assert run.metric == "balanced_accuracy" and run.test > unweighted.test + 0.15
    assert run.test == pytest.approx(metrics.balanced_accuracy_score(test.true, test.predicted), abs=1e-6)


@pytest.mark.parametrize("metric", ["rmse", "mae"])
def test_an_error_is_best_where_it_is_least(metric):
    run = trained(sample("regression"), metric=metric, learning_rate=0.1)
    curve = [row["validation_score"] for row in run.history]
    assert run.status.best_epoch == 1 + np.argmin(curve) and 100 < run.test < 10_000


def test_a_set_of_graphs_has_a_threshold_for_each_fold():
    dataset = gnnviz.load("shapes:graphs=80")
    dataset = replace(dataset, graph_target=Target.of_labels("first", dataset.target.values == 0), origin="")
    run = trained(dataset, "gin", metric="auc", folds=2, epochs=15)
    table = gnnviz.predict(run)
    assert len(set(run.snapshot().cutoff)) == 2 and run.test > 0.8
    flagged = [table[tested] for tested in run.result["fold_parts"] == Part.TEST]
    recalls = [metrics.recall_score(fold.true == "True", fold.predicted == "True") for fold in flagged]
    assert run.status.scores["recall"] == pytest.approx(np.mean(recalls), abs=1e-6)


def test_a_probe_is_scored_as_its_classes_deserve():
    run = trained(uneven([0.9, 0.1], signal=3), task="embed", epochs=3)
    assert run.metric == "auc" and run.test > 0.9 and run.status.scores["recall"] > 0.5


def test_a_recipe_that_was_stored_without_a_metric_keeps_accuracy():
    dataset = uneven([0.95, 0.05])
    stored = make_recipe(dataset).model_dump(mode="json")
    assert stored["task"].pop("metric") == "auc"
    assert Recipe.model_validate(stored).task.scored_by(dataset) == "accuracy"
    assert make_recipe(gnnviz.load("karate")).model_dump()["task"] == {"name": "node"}


@pytest.mark.parametrize(
    ("task", "metric", "cause"),
    [("node", "auc", "holds 3 classes"), ("node", "rmse", "'metric' can't be 'rmse'"), ("embed", "r2", "can't score")],
)
def test_a_metric_that_does_not_fit_is_refused(task, metric, cause):
    with pytest.raises(RecipeError, match=cause):
        trained(sample(), task=task, metric=metric)


def test_three_percent_of_fraud(data):
    run = trained(data / "cases" / "rare-class", "gcn", epochs=200)
    assert run.metric == "auc" and run.test > 0.7 and run.status.scores["recall"] > 0.3
