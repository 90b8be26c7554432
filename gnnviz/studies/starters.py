"""Where the search for the best model sets out from, and how far it may go."""

from __future__ import annotations

from collections.abc import Sequence

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset
from gnnviz.recipes import MODELS, Recipe, incompatibility, make_recipe
from gnnviz.recipes.models.strong import STRONG
from gnnviz.recipes.presets import default_model, setting_names
from gnnviz.recipes.tasks import default_task
from gnnviz.settings import SettingValue, Values
from gnnviz.studies.best import FINAL_SEEDS, Best, described
from gnnviz.studies.plan import check_scored, seeds_from
from gnnviz.studies.proposals import SearchRange
from gnnviz.studies.results import Arm

DEFAULT_MINUTES, MOST_MINUTES = 5, 24 * 60

_SPANS = {
    "depth": SearchRange(low=1, high=24, whole=True, log=True),
    "width": SearchRange(low=16, high=128, whole=True, log=True),
    "dropout": SearchRange(high=0.8, step=0.05),
    "input_dropout": SearchRange(options=(False, True)),
    "learning_rate": SearchRange(low=1e-3, high=0.03, log=True),
    "weight_decay": SearchRange(low=1e-6, high=1e-2, log=True),
}


def plan_best(
    dataset: Dataset,
    models: Sequence[str] = (),
    task: str | None = None,
    *,
    minutes: float = DEFAULT_MINUTES,
    device: str = "auto",
    **settings: SettingValue,
) -> Best:
    """Plan a search among these models, by default all that fit. ``settings`` hold for every model that has them."""
    if not 0 < minutes <= MOST_MINUTES:
        raise RecipeError(f"The search takes more than 0 and at most {MOST_MINUTES} minutes, not {minutes:g}.")
    task = task or default_task(dataset, settings)
    names = list(dict.fromkeys(models or [default_model(dataset, task, settings), *MODELS]))
    own = {name: {key: value for key, value in settings.items() if key in setting_names(name, task)} for name in names}
    if unused := sorted(set(settings).difference(*own.values())):
        raise RecipeError(f"'{unused[0]}' is not a setting of the task {task} or of any model being tried.")
    first = make_recipe(dataset, names[0], task, device=device, **own[names[0]])
    check_scored(dataset, first, Best.needs, device)
    seed = seeds_from(first, 1 + FINAL_SEEDS)[0]
    shared = {"split_seed": first.split_seed}

    def fitting(wanted: Sequence[tuple[str, Values]]) -> list[Recipe]:
        made = (
            make_recipe(dataset, name, task, device=device, **values | shared | own[name]) for name, values in wanted
        )
        return list(dict.fromkeys(one for one in made if not incompatibility(dataset, one, device=device)))

    bases = fitting([(name, {"network": network}) for name in names for network in ("textbook", "modern")])
    fit = tuple(dict.fromkeys(recipe.model.name for recipe in bases))
    if unfit := [name for name in models if name not in fit]:
        check_scored(dataset, make_recipe(dataset, unfit[0], task, device=device, **own[unfit[0]]), Best.needs, device)
    # A model that was asked for, or that is the user's own, is sure of a trial.
    sure: list[tuple[str, Values]] = [(name, {}) for name in fit if models or "own_layer" in MODELS[name].model_fields]
    default, *starters = fitting([(names[0], {}), *sure, *(one for one in STRONG if one[0] in fit)])
    seen = [described(recipe)["network"] for recipe in (*bases, *starters)]
    normed = ("layer norm", "batch norm") * ("norm" not in settings and seen != ["textbook"] * len(seen))
    space = {"model": SearchRange(options=fit), "network": SearchRange(options=tuple(dict.fromkeys([*seen, *normed])))}
    return Best(
        seeds=(seed,),
        arms=(Arm.of("0", default, described(default)),),
        minutes=minutes,
        starters=tuple(starters),
        bases=tuple(bases),
        space=space | {name: span for name, span in _SPANS.items() if name not in settings},
    )
