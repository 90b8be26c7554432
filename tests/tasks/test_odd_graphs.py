"""Tiny and degenerate graphs through every model and task: a finite result or a clear message, never a crash."""

import numpy as np
import pytest

import gnnviz
from gnnviz.errors import RecipeError
from gnnviz.recipes import MODELS
from gnnviz.recipes.presets import setting_names
from gnnviz.runs.soundness import check_result, check_snapshot
from tests.odd import HUB, TINY, odd_dataset
from tests.samples import TASK_VARIANTS

CHOICES = {
    "features": ["given"] * 4 + ["structure", "eigenvectors", "learned"],
    "split": ["random"] * 3 + ["inductive"],
    "scaling": ["standard", "rows"],
    "batch_size": [0, 8],
    "samples": [0, 2],
    "aggregator": ["mean", "sum", "max-pool", "lstm"],
    "scoring": ["gat", "gatv2"],
    "propagation": ["symmetric", "mean", "both-degrees"],
    "self_loops": [True, False],
    "lambda_max": ["2", "computed"],
    "kernel_scaling": ["softmax", "degree"],
    "readout": ["sum", "mean", "max"],
}


def assert_finite(run):
    snapshot = run.snapshot()
    assert run.status.state == "finished"
    check_snapshot(snapshot, run.dataset, run.recipe)
    check_result(run.result, run.dataset, run.recipe)
    arrays = [*(values for layer in snapshot.layers for values in layer.values()), *run.result.values()]
    assert all(np.isfinite(values).all() for values in arrays if values.dtype.kind == "f")
    assert snapshot.output is None or np.isfinite(snapshot.output).all()
    assert all(np.isfinite(row["loss"]) for row in run.history)
    assert run.test is None or np.isfinite(run.test)


def a_result_or_a_message(name, task, model, seed):
    """The seed also draws the settings, so each model meets another mix."""
    dataset, rng = odd_dataset(name, task, seed), np.random.default_rng([seed, *f"{name} {task} {model}".encode()])
    names = setting_names(model, TASK_VARIANTS[task]["task"])
    settings = {key: values[rng.integers(len(values))] for key, values in CHOICES.items() if key in names}
    try:
        run = gnnviz.train(dataset, model, epochs=1, width=4, **TASK_VARIANTS[task], **settings)
    except RecipeError as error:
        assert str(error)[0].isupper() or str(error)[0] in "'0123456789"
        assert str(error).endswith(".")
        return
    assert_finite(run)
    table = gnnviz.predict(run, dataset)
    assert len(table) and not table.isna().any(axis=None)


@pytest.mark.parametrize("task", TASK_VARIANTS)
@pytest.mark.parametrize("name", TINY)
def test_a_result_or_a_message(name, task):
    for seed, model in enumerate(MODELS):
        a_result_or_a_message(name, task, model, seed)


@pytest.mark.parametrize("name", [name for name in TINY if name not in ("one node", "one class", "no labels")])
def test_with_two_classes_the_defaults_train(name):
    assert_finite(gnnviz.train(odd_dataset(name), epochs=2))


@pytest.mark.parametrize(
    ("model", "task", "settings"),
    [
        ("gcn", "infomax", {"features": "structure"}),
        ("gat", "node", {}),
        ("sage", "node", {"aggregator": "lstm", "batch_size": 20_000}),
        ("cheb", "regression", {}),
        ("spectral", "node", {"basis": 4}),
        ("monet", "regression", {}),
        ("gin", "graph", {}),
        ("mlp", "walk", {}),
    ],
)
def test_a_hub_of_fifty_thousand(model, task, settings):
    assert_finite(gnnviz.train(odd_dataset(HUB, task), model, epochs=1, width=4, **TASK_VARIANTS[task], **settings))
