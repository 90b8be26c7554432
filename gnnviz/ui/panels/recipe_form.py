"""The recipe that the visitor is putting together."""

from __future__ import annotations

import platform
from functools import partial
from typing import Any

import streamlit as st

from gnnviz import hardware
from gnnviz.exceptions import RecipeError
from gnnviz.figures.diagram import diagram_html
from gnnviz.graphs import Dataset
from gnnviz.recipes import MODELS, TASKS, Recipe, incompatibility, make_recipe, remarks
from gnnviz.recipes.compatibility import split_columns
from gnnviz.recipes.models.network import PARTS
from gnnviz.recipes.presets import default_model, network_reason, setting_names
from gnnviz.recipes.tasks import default_task
from gnnviz.settings import Values, choices
from gnnviz.ui import actions, forms, state, text


def _with(settings: Values, changes: Values) -> Values:
    """The textbook network has none of the parts that were chosen for a modern one."""
    plain = changes.get("network") == "textbook"
    return {name: value for name, value in settings.items() if not (plain and name in PARTS)} | changes


def draft(dataset: Dataset, **changes: Any) -> Recipe:
    """The visitor's recipe, or what it would be with ``changes``. Their settings for other models and tasks wait."""
    current = state.session()
    task = changes.pop("task", current.task or default_task(dataset))
    model = changes.pop("model", current.model) or default_model(dataset, task)
    names = setting_names(model, task)
    settings = {name: value for name, value in _with(current.settings, changes).items() if name in names}
    if settings.get("metric") not in choices(TASKS[task].settings()["metric"]):  # it was chosen for another task
        settings.pop("metric", None)
    return make_recipe(dataset, model, task, device=current.sizing_device, **settings)


def refusal(dataset: Dataset, recipe: Recipe) -> str | None:
    """Why the recipe can't be trained on this dataset with the visitor's device, or ``None`` if it can."""
    return incompatibility(dataset, recipe, device=state.session().sizing_device)


def _objection(dataset: Dataset, name: str, value: Any) -> str | None:
    """Why a choice can't work, unless the recipe is already held up for that same reason.

    Size is no objection, because other settings can make up for it. The page says which.
    """
    reason = incompatibility(dataset, draft(dataset, **{name: value}), here=False)
    return None if reason is None or reason == incompatibility(dataset, draft(dataset), here=False) else reason


def _change(dataset: Dataset, **fields: Any) -> None:
    """Set these fields of the session. A run is shown only with the recipe that made it, so the open one is set aside."""
    current = state.session()
    vars(current).update(fields)
    run = current.run or current.set_aside
    fits = run is not None and run.exists and run.recipe == draft(dataset)
    current.run, current.set_aside = (run, None) if fits else (None, run)


def model_and_task(dataset: Dataset, recipe: Recipe) -> None:
    for name, kinds, width in (("model", MODELS, 150), ("task", TASKS, 175)):
        value = getattr(recipe, name).name

        def choose(option: str, name: str = name) -> None:
            _change(dataset, **{name: option})

        reasons = {option: why for option in kinds if option != value and (why := _objection(dataset, name, option))}
        labels = {option: kind.label for option, kind in kinds.items()}
        forms.select(name.capitalize(), name, value, labels, choose, reasons, label_visibility="collapsed", width=width)


def _device(dataset: Dataset) -> None:
    """The list of devices, and why a card that this machine has can't be used."""
    labels = {"auto": "GPU if there is one", "cpu": "CPU", "cuda": "GPU (CUDA)"}
    if platform.system() == "Darwin":
        labels |= {"auto": "Automatic", "mps": "Apple GPU"}  # which "auto" passes over
    current = state.session()
    forms.select("Device", "device", current.device, labels, lambda name: _change(dataset, device=name), {}, width=200)
    if current.sizing_device != "cpu" and (gpu := hardware.gpu_if_known()) and gpu.problem:
        text.warning(gpu.problem)


def settings(dataset: Dataset, recipe: Recipe) -> None:
    current = state.session()

    def changed(name: str, value: Any) -> None:
        try:
            draft(dataset, **{name: value})
        except RecipeError as error:
            state.tell(str(error))
        else:
            _change(dataset, settings=_with(current.settings, {name: value}))

    def objection(name: str, value: Any) -> str | None:
        return _objection(dataset, name, value)

    popover = st.popover("Settings", icon=":material/settings:", key="recipe-settings", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=620):
        model, network, training, data = st.tabs([text.plain(recipe.model.label), "Network", "Training", "Data"])
        of_network = ("network", *PARTS)
        with model:
            st.latex(recipe.equation(dataset.graph))
            forms.fields(recipe.model, changed, objection, skip=of_network, columns=3)
        with network:
            st.html(diagram_html(recipe.model.diagram()))
            shown = of_network if recipe.model.modern else of_network[:1]
            others = tuple(name for name in recipe.model.settings() if name not in shown)
            forms.fields(recipe.model, changed, objection, skip=others, columns=3)
        with training:
            forms.fields(recipe.task, changed, objection, columns=3)
            forms.fields(recipe.training, changed, objection, columns=3)
            _device(dataset)
        with data:
            by_shares = recipe.split.split in ("random", "inductive", "scaffold", "time")
            skip = ("split_column", *(() if by_shares else ("train_share", "validation_share")))
            forms.fields(
                recipe.split, changed, objection, skip=(*skip, *["train_share"] * (recipe.task.networks > 1)), columns=3
            )
            if recipe.split.split == "column" and (names := split_columns(dataset.graph)):
                labels = {name: name for name in [*names, recipe.split.split_column]}
                forms.select(
                    "Split column",
                    "split-column",
                    recipe.split.split_column,
                    labels,
                    lambda n: changed("split_column", n),
                    {},
                )
            forms.fields(recipe.inputs, changed, objection)
        text.caption(network_reason(dataset, recipe), *remarks(dataset, recipe))
        reset = partial(_change, dataset, settings={})
        actions.button("Reset to the defaults", reset, "reset-recipe", disabled=not current.settings, type="tertiary")
