"""Tiny and degenerate graphs through every page and section: a result or a message, never a fault or a NaN.

The seed draws the graph, the model, the task and the choices made on each page. ``ODD_SEEDS=4 ODD_STEPS=100`` goes
through four seeds, and through every choice.
"""

import os
import re
from contextlib import suppress

import numpy as np
import pytest

import gnnviz
from gnnviz import studies
from gnnviz.recipes import MODELS, make_recipe, misfit
from gnnviz.runs import Store
from tests.inline import InlinePool
from tests.odd import HUB, TINY, odd_dataset
from tests.samples import TASK_VARIANTS
from tests.ui.wandering import PAGES, strings

SEEDS, STEPS = range(int(os.environ.get("ODD_SEEDS", 1))), int(os.environ.get("ODD_STEPS", 1))
NOT_A_NUMBER = re.compile(r"(?i:(?<![\w-])(nan|inf)\b)|\bNone\b(?!:| of)")


def assert_sound(view):
    shown = [*strings(view.scenes), *(found for kind, message in view.elements for found in strings(message, (kind,)))]
    assert [(view.path, where, text) for where, text in shown if NOT_A_NUMBER.search(text) and "id" not in where] == []
    said = [kind for kind, _ in view.elements if kind in ("info", "warning", "error")]
    assert view.scenes or said, view.path


def trained(name, seed, rng):
    """The graph for the first task that fits, in a random order, and runs of two models on it."""
    for task in rng.permutation([*TASK_VARIANTS]):
        dataset, runs = odd_dataset(name, task, seed), []
        for model in rng.permutation(["gat", *MODELS]):
            settings = {"epochs": 2, "width": 4, **TASK_VARIANTS[task]}
            if not misfit(dataset, make_recipe(dataset, str(model), **settings)):
                with suppress(gnnviz.GnnvizError):
                    runs.append(gnnviz.train(dataset, str(model), device="cpu", **settings))
            if len(runs) == 2:
                return dataset, runs
    return odd_dataset(name, "node", seed), []


def study(dataset, recipe, rng):
    """One of the three kinds, for the Compare page to show."""
    model, task, brief = recipe.model.name, recipe.task.name, {"epochs": 1, "width": 4}
    brief |= {name: value for name, value in recipe.flat().items() if name in ("folds", "objective")}
    plans = (
        lambda: studies.plan_comparison(dataset, ["gcn"], task, seeds=2, **brief),
        lambda: studies.plan_sweep(dataset, "depth", [1, 2], model, task, seeds=2, **brief),
        lambda: studies.plan_search(dataset, ["dropout"], model, task, trials=2, **brief),
    )
    with suppress(gnnviz.GnnvizError):
        studies.drive(studies.create(Store(), dataset, plans[rng.integers(3)]()), InlinePool())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [*TINY, pytest.param(HUB, marks=pytest.mark.slow)])
def test_every_page_shows_a_result_or_a_message(name, seed, wanderer, home):
    rng = np.random.default_rng([seed, *name.encode()])
    dataset, runs = trained(name, seed, rng)
    if runs and name != HUB:
        study(dataset, runs[0].recipe, rng)
    selection = tuple(rng.permutation(dataset.graph.ids)[: rng.integers(3)])
    wanderer.arrive(dataset, runs[0] if runs else None, selection)
    for page in PAGES:
        for view in wanderer.wander(page, rng, STEPS):
            assert_sound(view)
