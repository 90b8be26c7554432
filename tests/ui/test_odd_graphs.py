"""Tiny and degenerate graphs through every page and section: a picture or a known reason, never a fault or a NaN.

The seed draws the graph, the model and the choices made on each page. ``ODD_SEEDS=4 ODD_STEPS=100`` goes
through four seeds, and through every choice.
"""

import os
import re
from contextlib import nullcontext

import numpy as np
import pytest

import gnnviz
from gnnviz import studies
from gnnviz.exceptions import RecipeError
from gnnviz.recipes import MODELS
from gnnviz.runs import Store
from tests.inline import InlinePool
from tests.odd import HUB, ODD, TINY, odd_dataset
from tests.samples import TASK_VARIANTS
from tests.ui.wandering import PAGES, strings

SEEDS, STEPS = range(int(os.environ.get("ODD_SEEDS", 1))), int(os.environ.get("ODD_STEPS", 1))
NOT_A_NUMBER = re.compile(r"(?i:(?<![\w-])(nan|inf)\b)|\bNone\b(?!:| of)")
# Each graph's task and kind of study, with words from the study's refusal where there has to be one.
CASES = {
    "one node": ("graph", "comparison", "No edge joins two nodes"),
    "a pair": ("regression", "comparison", "no test set"),
    "no edges": ("node", "search", "no validation set"),
    "all lone nodes": ("infomax", "sweep", None),
    "only loops": ("walk", "search", None),
    "few edges": ("link", "sweep", None),
    "complete": ("graph", "comparison", None),
    "outward star": ("regression", "search", None),
    "one class": ("link", "comparison", None),
    "a class of one": ("node", "comparison", None),
    "no labels": ("infomax", "search", "scored by the nodes' labels"),
    "constant features": ("walk", "comparison", None),
    "missing features": ("node", "sweep", None),
    "all features missing": ("regression", "comparison", None),
    "no features": ("node", "search", None),
    HUB: ("node", None, None),
}
# All that a view may say in place of a picture, by its page.
INSTEAD = {"compare": "No edge joins two nodes|scored by the nodes|This split leaves no", "draw": "too large"}


def assert_sound(view):
    shown = [*strings(view.scenes), *(found for kind, message in view.elements for found in strings(message, (kind,)))]
    assert [(view.path, where, text) for where, text in shown if NOT_A_NUMBER.search(text) and "id" not in where] == []
    said = [(kind, message["body"]) for kind, message in view.elements if kind in ("info", "warning", "error")]
    if any(choice.startswith("role-") for choice in view.path):  # a column chosen at random may not suit its role
        assert view.scenes or said, view.path
    else:
        assert (view.scenes and "error" not in dict(said)) or re.search(INSTEAD[view.path[0]], str(said)), view.path


def plan(kind, dataset, model, task):
    brief = {"epochs": 1, "width": 4, "train_share": 0.5, "validation_share": 0.25, **TASK_VARIANTS[task]}
    task = brief.pop("task")
    if kind == "comparison":
        return studies.plan_comparison(dataset, ["gcn"], task, seeds=2, **brief)
    if kind == "sweep":
        return studies.plan_sweep(dataset, "depth", [1, 2], model, task, seeds=2, **brief)
    return studies.plan_search(dataset, ["dropout"], model, task, trials=2, **brief)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [*TINY, HUB])
def test_every_page_shows_a_picture_or_the_reason_why_not(name, seed, wanderer, home, few_trees):
    rng, (task, kind, refusal) = np.random.default_rng([seed, *name.encode()]), CASES[name]
    dataset = odd_dataset(name, task, seed)
    allowed = [model for model in MODELS if (model, task) != ("spectral", "graph")]
    models = [allowed[(ODD.index(name) + seed) % len(allowed)], "gat"]
    runs = [gnnviz.train(dataset, model, epochs=2, width=4, device="cpu", **TASK_VARIANTS[task]) for model in models]
    if kind:
        with pytest.raises(RecipeError, match=refusal) if refusal else nullcontext():
            studies.drive(studies.create(Store(), dataset, plan(kind, dataset, models[0], task)), InlinePool())
    selection = tuple(rng.permutation(dataset.graph.ids)[: rng.integers(3)])
    wanderer.arrive(dataset, runs[0], selection)
    for page in PAGES:
        for view in wanderer.wander(page, rng, STEPS):
            assert_sound(view)
