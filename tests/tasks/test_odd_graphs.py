"""Tiny and degenerate graphs through every model and task: a finite result, or the one refusal that is due."""

from collections import Counter

import numpy as np
import pytest

import gnnviz
from gnnviz.exceptions import RecipeError
from gnnviz.recipes import MODELS
from gnnviz.recipes.presets import setting_names
from gnnviz.runs.validation import check_result, check_snapshot
from tests.odd import HUB, REFUSALS, TINY, odd_dataset, possible_tasks
from tests.samples import TASK_VARIANTS

pytestmark = pytest.mark.usefixtures("few_trees")

CHOICES = {
    "split": ["random", "inductive"],
    "network": ["textbook", "modern"],
    "features": ["given", "structure", "eigenvectors", "learned"],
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


def cases():
    """Each graph meets each model and each task that it allows. The settings take turns too."""
    met, pairs = Counter(), Counter()
    for place, name in enumerate(TINY):
        tasks = possible_tasks(name)
        for turn, model in enumerate(MODELS, place):
            task = min(np.roll(tasks, -turn).tolist(), key=lambda each: (pairs[name, each] > 0, pairs[model, each]))
            pairs.update([(model, task), (name, task)])
            if (model, task) == ("spectral", "graph"):  # it can't carry over to other graphs, so another stands in
                yield case(name, "gin", task, met)
                task = tasks[0]
            if (model, task) != ("spectral", "graph"):
                yield case(name, model, task, met)


def case(name, model, task, met):
    # A graph whose features are what is odd is trained on those.
    ruled_out = {"given"} if name == "no features" else set(CHOICES["features"][1:] if "features" in name else ())
    ruled_out |= {"inductive"} if task == "graph" or model == "spectral" else set()
    settings, names = {}, setting_names(model, TASK_VARIANTS[task]["task"])
    for key in filter(names.__contains__, CHOICES):
        if task == "graph" or settings.get("split") == "inductive":
            ruled_out.add("learned")
        # The value that this graph, this model and this task have met least.
        values = [value for value in CHOICES[key] if value not in ruled_out]
        settings[key] = min(values, key=lambda value: sum(met[part, key, value] for part in (name, model, task)))
        met.update((part, key, settings[key]) for part in (name, model, task))
    return name, model, task, settings


CASES = list(cases())


def test_the_cases_have_every_pair():
    assert {(name, task) for name, _, task, _ in CASES} == {(n, task) for n in TINY for task in possible_tasks(n)}
    assert len({(model, task) for _, model, task, _ in CASES}) == len(MODELS) * len(TASK_VARIANTS) - 1
    met = {setting for *_, settings in CASES for setting in settings.items()}
    assert met == {(key, value) for key, values in CHOICES.items() for value in values}


@pytest.mark.parametrize(("name", "model", "task", "settings"), CASES, ids=["-".join(each[:3]) for each in CASES])
def test_it_trains_and_predicts(name, model, task, settings):
    """The seed decides whether the graph is directed or weighted, so each model meets another mix."""
    dataset = odd_dataset(name, task, list(MODELS).index(model))
    run = gnnviz.train(dataset, model, epochs=1, width=4, **TASK_VARIANTS[task], **settings)
    assert_finite(run)
    table, nodes = gnnviz.predict(run, dataset), dataset.graph.num_nodes
    unjoined = nodes * (nodes - 1) // 2 - len(dataset.graph.pair_keys)
    unjoined = 2 * unjoined + len(dataset.graph.pair_keys) if dataset.graph.directed else unjoined  # none is mutual
    assert len(table) == {"graph": 4, "link": min(100, unjoined)}.get(task, nodes) and not table.isna().any(axis=None)


@pytest.mark.parametrize(("name", "task"), [(name, task) for name in REFUSALS for task in REFUSALS[name]])
def test_a_task_that_the_graph_does_not_allow_is_refused_for_every_model(name, task):
    for model in MODELS:
        with pytest.raises(RecipeError, match=rf"(?=[A-Z'].*\.$).*{REFUSALS[name][task]}"):
            gnnviz.train(odd_dataset(name, task), model, **TASK_VARIANTS[task])


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("no features", {"features": "given"}, "no features of its own"),
        ("few edges", {"features": "learned", "split": "inductive"}, "Ids say nothing"),
    ],
)
def test_features_that_are_not_there_are_refused(name, settings, reason):
    with pytest.raises(RecipeError, match=reason):
        gnnviz.train(odd_dataset(name), **settings)


@pytest.mark.parametrize("name", [name for name in TINY if "node" in possible_tasks(name)])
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
