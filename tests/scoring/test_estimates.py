"""Each score against scikit-learn's, on the host and as an epoch takes it, and how often its interval holds the truth."""

import numpy as np
import pytest
import torch
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

from gnnviz.graphs import Target
from gnnviz.scoring.decisions import best_cutoff, decided
from gnnviz.scoring.estimates import Predictions, proportion
from gnnviz.scoring.metrics import rare_class, suited_metric
from gnnviz.tasks.epoch_scores import class_score


def drawn(metric, count, rng):
    if metric in ("r2", "rmse", "mae"):
        truth = rng.normal(size=count)
        return Predictions(truth, (truth + 0.6 * rng.normal(size=count))[:, None])
    shares = [0.7, 0.2, 0.1] if metric in ("accuracy", "balanced_accuracy", "f1") else [0.85, 0.15]
    truth = rng.choice(len(shares), count, p=shares)
    return Predictions(truth, softmax(1.5 * np.eye(len(shares))[truth] + rng.normal(size=(count, len(shares))), axis=1))


@pytest.mark.parametrize("rare", [0, 1])
@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1", "auc", "ap"])
def test_scores_of_classes_are_scikit_learns_ties_included(metric, rare):
    found = drawn(metric, 300, np.random.default_rng(0))
    out = np.log(found.output).round() * 1.0
    out -= out[:, :1]
    truth, output = found.truth, softmax(out, axis=1)
    expected = {
        "accuracy": lambda: metrics.accuracy_score(truth, out.argmax(1)),
        "balanced_accuracy": lambda: metrics.balanced_accuracy_score(truth, out.argmax(1)),
        "f1": lambda: metrics.f1_score(truth, out.argmax(1), average="macro"),
        "auc": lambda: metrics.roc_auc_score(truth == rare, output[:, rare]),
        "ap": lambda: metrics.average_precision_score(truth == rare, output[:, rare]),
    }[metric]()
    assert Predictions(truth, output, rare).score(metric) == pytest.approx(expected)
    assert class_score(metric, torch.tensor(out), torch.tensor(truth), rare).item() == pytest.approx(expected)


def test_a_ranking_of_one_class_has_no_score():
    assert Predictions(np.zeros(5, dtype=int), np.full((5, 2), 0.5)).score("auc") is None
    assert class_score("auc", torch.zeros(5, 2), torch.zeros(5, dtype=torch.long), 1).isnan()


def test_fifteen_of_seventeen():
    found, expected = proportion(15 / 17, 17), stats.binomtest(15, 17).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert found.written("accuracy") == "88.2% (66% to 97%)"


@pytest.mark.parametrize(
    "metric", ["accuracy", "balanced_accuracy", "f1", "auc", "ap", "precision", "recall", "r2", "rmse", "mae"]
)
def test_an_interval_holds_the_true_score_about_95_times_in_100(metric):
    rng = np.random.default_rng(1)
    true = drawn(metric, 400_000, rng).score(metric)
    found = [drawn(metric, 120, rng).estimate(metric) for _ in range(600)]
    assert 0.9 <= np.mean([each.low <= true <= each.high for each in found]) <= 0.99


@pytest.mark.parametrize("rare", [0, 1])
def test_the_cutoff_has_the_best_f1(rare):
    found = drawn("auc", 200, np.random.default_rng(2))
    truth, output = (found.truth, found.output) if rare else (1 - found.truth, found.output[:, ::-1])
    best = max(metrics.f1_score(truth == rare, output[:, rare] >= level) for level in output[:, rare])
    assert metrics.f1_score(truth == rare, decided(output, best_cutoff(truth, output, rare)) == rare) == best


@pytest.mark.parametrize(
    ("sizes", "metric"),
    [
        ([50, 50], "accuracy"),
        ([75, 25], "accuracy"),
        ([76, 24], "auc"),
        ([6, 194], "auc"),
        ([18, 2], "accuracy"),
        ([850, 100, 50], "balanced_accuracy"),
        ([480, 480, 40], "balanced_accuracy"),
        ([818, 426, 418, 351, 298, 217, 180], "accuracy"),
        ([101, 33, 30, 18, 1], "accuracy"),
    ],
)
def test_the_metric_suits_the_classes(sizes, metric):
    target = Target.of_labels("y", np.repeat(range(len(sizes)), sizes))
    assert suited_metric(target) == metric
    assert metric != "auc" or rare_class(target) == np.argmin(sizes)
