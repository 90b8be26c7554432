"""Putting a study's question together, and asking it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz import studies
from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.recipes import MODELS, TASKS, Recipe
from gnnviz.recipes.models import BASELINE
from gnnviz.runs import Store
from gnnviz.studies import Plan, ranges, search
from gnnviz.studies.plan import MOST_SEEDS
from gnnviz.studies.starters import DEFAULT_MINUTES
from gnnviz.ui import access, actions, forms, state, text
from gnnviz.ui.panels import graph_picker, recipe_form
from gnnviz.ui.panels.compare import SECTIONS, study_panel
from gnnviz.ui.server import pool

QUESTION = "Does the graph help?"
_BUTTONS = {"comparison": QUESTION, "best": "Find the best model", "sweep": "Sweep", "search": "Search"}
_SEEDS = {"comparison": 5, "sweep": 3, "search": 1}
_MINUTES = (1, 2, 5, 15, 30, 60, 240)
_ASKED = "compare-asked"


def shortcut() -> None:
    """The page's main question, from another section."""

    def ask() -> None:
        SECTIONS.go("comparison")
        state.remember(_ASKED, state.session().graph)

    about = "Train every model and the MLP on the current graph, over several seeds"
    actions.button(QUESTION, ask, "ask", type="primary", icon=":material/balance:", help=about)


def go_to_best() -> None:
    SECTIONS.go("best")
    state.go("compare")


def show(kind: str, toolbar: DeltaGenerator) -> None:
    study_panel.follow_address(kind)
    with toolbar:
        graph_picker.picker()
        st.space("stretch")
    if not (dataset := graph_picker.current()):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="question"):
        planning = {"comparison": _comparison, "best": _best, "sweep": _sweep, "search": _search}[kind](dataset)
        try:
            plan, refusal = planning(), ""
        except RecipeError as error:
            plan, refusal = None, str(error)
        start = partial(_start, dataset, plan)
        actions.button(
            _BUTTONS[kind], start, "start-study", type="primary", icon=":material/play_arrow:", disabled=not plan
        )
        asked = kind == "comparison" and state.remembered(_ASKED, None) == state.session().graph
        state.remember(_ASKED, None)
        if asked:
            start()
        controls = st.container(horizontal=True, vertical_alignment="center", key="study-controls")
    if refusal:
        text.warning(refusal)
    with toolbar:
        study = study_panel.picker(kind, dataset)
    if study:
        study_panel.show(study, controls)
    elif plan:
        study_panel.preview(dataset, plan)


def _start(dataset: Dataset, plan: Plan | None) -> None:
    if not plan:
        return
    study = studies.create(Store(), dataset, plan, maker=access.visitor(), owned=access.owns)
    study_panel.choose(study)
    studies.start(study, pool(), state.session().device)


def _seeds(kind: str) -> int:
    return state.kept(
        st.number_input, "Seeds", f"{kind}-seeds", _SEEDS[kind], min_value=1, max_value=MOST_SEEDS, step=1
    )


def _several(label: str, name: str, labels: dict[str, str], default: list[str]) -> list[str]:
    """A remembered choice of any number, among options that may differ from one graph or model to the next."""
    chosen = [option for option in state.remembered(name, default) if option in labels]
    more: dict[str, Any] = {"options": list(labels), "format_func": labels.get, "selection_mode": "multi"}
    return state.controlled(st.pills, label, name, chosen, lambda new: state.remember(name, new), **more)


def _own_settings(recipe: Recipe) -> dict[str, Any]:
    return {name: value for name, value in state.session().settings.items() if name in recipe.flat()}


def _task(dataset: Dataset) -> Recipe:
    """Choose the task, for a study of many models. Returns the MLP's recipe for it."""
    recipe, current = recipe_form.draft(dataset, model=BASELINE), state.session()
    task = recipe.task.name
    unfit = {
        name: why
        for name in TASKS
        if name != task and (why := recipe_form.refusal(dataset, recipe_form.draft(dataset, model=BASELINE, task=name)))
    }
    labels = {name: kind.label for name, kind in TASKS.items()}
    forms.select(
        "Task",
        "task",
        task,
        labels,
        lambda name: setattr(current, "task", name),
        unfit,
        label_visibility="collapsed",
        width=175,
    )
    return recipe


def _shared_settings(recipe: Recipe) -> dict[str, Any]:
    """Settings of the data and the task are the same for every model. Those of a model or its optimiser suit only it."""
    shared = {"epochs", "seed", *recipe.task.settings(), *recipe.split.settings(), *recipe.inputs.settings()}
    return {name: value for name, value in state.session().settings.items() if name in shared}


def _best(dataset: Dataset) -> Callable[[], Plan]:
    recipe = _task(dataset)
    quiet: dict[str, Any] = {"label_visibility": "collapsed", "width": 130, "format_func": "{} min".format}
    minutes = state.kept(st.selectbox, "Time budget", "best-minutes", DEFAULT_MINUTES, options=_MINUTES, **quiet)
    task, settings, device = recipe.task.name, _shared_settings(recipe), state.session().sizing_device
    return lambda: studies.plan_best(dataset, (), task, minutes=minutes, device=device, **settings)


def _comparison(dataset: Dataset) -> Callable[[], Plan]:
    recipe = _task(dataset)
    task, settings = recipe.task.name, _shared_settings(recipe)
    fitting = {
        name: kind.label
        for name, kind in MODELS.items()
        if name != BASELINE and not recipe_form.refusal(dataset, recipe_form.draft(dataset, model=name))
    }
    with st.popover("Models and seeds", icon=":material/tune:"), st.container(width=430):
        models = _several("Against the MLP", "comparison-models", fitting, list(MODELS))
        seeds = _seeds("comparison")
        changed = ", ".join(f"{name.replace('_', ' ')} {ranges.written(value)}" for name, value in settings.items())
        text.caption(
            "Each model has its own defaults. The split, the features and the epochs follow the Train page"
            + f": {changed}" * bool(changed)
            + "."
        )
    named = [] if set(models) == set(fitting) else [BASELINE, *(name for name in fitting if name in models)]
    return lambda: studies.plan_comparison(
        dataset, named, task, seeds=seeds, device=state.session().sizing_device, **settings
    )


def _recipe(dataset: Dataset) -> Recipe:
    recipe = recipe_form.draft(dataset)
    recipe_form.model_and_task(dataset, recipe)
    recipe_form.settings(dataset, recipe)
    return recipe


def _sweep(dataset: Dataset) -> Callable[[], Plan]:
    recipe = _recipe(dataset)
    fields = ranges.variable(recipe)
    quiet: dict[str, Any] = {"label_visibility": "collapsed", "width": 175}
    name = state.choice(
        st.selectbox,
        "Setting",
        "sweep-setting",
        list(fields),
        format_func=lambda n: f"Vary: {fields[n].title}",
        **quiet,
    )
    with text.icon_menu("Values and seeds", "tune", "sweep-options"), st.container(width=360):
        usual = ", ".join(map(ranges.written, ranges.usual_values(recipe, name)))
        typed = state.kept(st.text_input, "Values, with commas between", f"sweep-values-{name}", "", placeholder=usual)
        seeds = _seeds("sweep")
    model, task, settings = recipe.model.name, recipe.task.name, _own_settings(recipe)
    return lambda: studies.plan_sweep(
        dataset, name, ranges.listed(typed), model, task, seeds=seeds, device=state.session().sizing_device, **settings
    )


def _search(dataset: Dataset) -> Callable[[], Plan]:
    recipe = _recipe(dataset)
    fields, spans = ranges.variable(recipe), search.searchable(dataset, recipe, state.session().sizing_device)
    with (
        text.icon_menu("What to search, and for how long", "tune", "search-options"),
        st.container(width=520),
    ):
        names = _several(
            "Search", "search-settings", {name: fields[name].title or name for name in spans}, list(search.SEARCHED)
        )
        text.caption("; ".join(f"{fields[name].title}: {spans[name]}" for name in names))
        left, right = st.columns(2)
        with left:
            trials = state.kept(
                st.number_input, "Trials", "search-trials", 30, min_value=2, max_value=search.MOST_TRIALS, step=5
            )
        with right:
            seeds = _seeds("search")

    def plan() -> Plan:
        if not names:
            raise RecipeError("Choose at least one setting to search.")
        model, task, settings = recipe.model.name, recipe.task.name, _own_settings(recipe)
        return studies.plan_search(
            dataset, names, model, task, trials=trials, seeds=seeds, device=state.session().sizing_device, **settings
        )

    return plan
