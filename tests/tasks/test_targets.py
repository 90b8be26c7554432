"""Each kind of target against scikit-learn's measures, and at a level where no ``--task`` offers it."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn import metrics

from gnnviz.graphs import Target
from gnnviz.recipes import make_recipe
from gnnviz.recipes.tasks import GraphTask
from gnnviz.tasks import make_task
from gnnviz.tasks.targets import head_for
from gnnviz.training.learner import Learner
from tests.samples import easy


def judged(target):
    head = head_for(target)
    head.fit(target.values[:20])
    out = torch.randn(40, target.width, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    truth = torch.from_numpy(head.encode(target.values))
    torch.testing.assert_close(head(head.raw(head(out))), head(out))
    torch.testing.assert_close(head.steps(out[3])[-1][1], head(out)[3])
    return head(out).numpy(), head.loss(out, truth).item(), lambda metric: head.score(metric, out, truth, 1).item()


def test_classes():
    target = Target.of_labels("kind", "abcb" * 10)
    predicted, loss, score = judged(target)
    assert loss == pytest.approx(metrics.log_loss(target.values, predicted))
    assert score("accuracy") == metrics.accuracy_score(target.values, predicted.argmax(1))


def test_numbers_are_scored_in_the_users_units():
    values = 5e4 + 1e3 * np.random.default_rng(0).normal(size=40)
    predicted, loss, score = judged(Target("income", values))
    assert loss == pytest.approx(metrics.mean_squared_error(values, predicted) / values[:20].var())
    expected = {"r2": metrics.r2_score(values, predicted), "mae": metrics.mean_absolute_error(values, predicted)}
    expected["rmse"] = metrics.root_mean_squared_error(values, predicted)
    assert {metric: score(metric) for metric in expected} == pytest.approx(expected)


def test_the_graph_level_learns_numbers_with_no_code_of_its_own():
    class GraphRegression(GraphTask):
        target = "numbers"

        metric: str = "r2"

    dataset = easy("graph")
    values = 5e4 + 1e3 * dataset.target.values
    dataset = replace(dataset, graph_target=Target("size", values))
    recipe = make_recipe(dataset, "sage", validation_share=0, learning_rate=0.02)
    recipe = recipe.model_copy(update={"task": GraphRegression(folds=2, readout="mean")})
    torch.manual_seed(0)
    task = make_task(dataset, recipe, torch.device("cpu"))
    for learner in (Learner(task, 0), Learner(task, 1)):
        for epoch in range(1, 31):
            learner.epoch(epoch)
    with torch.no_grad():
        assert task.test().scores["r2"] > 0.8
        assert metrics.r2_score(values, task.snapshot(30).output) > 0.8
