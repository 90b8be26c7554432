"""Cheap methods beside a network: their scores on its split, and the labels that they doubt."""

from __future__ import annotations

from pathlib import Path

from gnnviz.baselines import Baseline, score_baselines
from gnnviz.baselines.cross_fit import cross_fitted
from gnnviz.files import Arrays
from gnnviz.graphs import Dataset
from gnnviz.heartbeat import listening
from gnnviz.jobs.codecs import ARRAYS, as_json
from gnnviz.jobs.request import JobProgress, Request, job
from gnnviz.recipes import MODELS, Recipe
from gnnviz.recipes.models import BASELINE
from gnnviz.recipes.recipe import Inputs, Training
from gnnviz.runs import Run, Store

Baselines = list[Baseline]
_CODEC = as_json(Baselines)


def of_recipe(store: Store, dataset: Dataset, recipe: Recipe) -> Request[Baselines]:
    """The baselines for a recipe on a stored dataset. All recipes with its task and its split share the one request."""
    seed, split, splits = recipe.split_seed, recipe.split.split, dataset.graph.splits
    seed = (
        0
        if split == "column"
        else seed
        if recipe.task.on_edges
        else seed % len(splits)
        if split == "public" and splits is not None
        else seed
    )
    following = recipe.split.model_copy(update={"split_seed": -1})
    plain = {"model": MODELS[BASELINE].checked({}), "inputs": Inputs(features=recipe.inputs.features)}
    question = recipe.model_copy(update=plain | {"training": Training(seed=seed), "split": following})
    return _on_split(str(store.root), dataset.digest, question.model_dump_json())


def of_run(run: Run) -> Request[Baselines]:
    if run.recipe.own:  # whose split is only in its folder
        return _on_parts(str(run.folder))
    return of_recipe(Store(run.folder.parents[1]), run.dataset, run.recipe)


@job(_CODEC)
def _on_split(progress: JobProgress, root: str, dataset: str, recipe: str) -> Baselines:
    with listening(lambda share, doing: progress(share or 0, doing or "Scoring the baselines")):
        return score_baselines(Store(Path(root)).dataset(dataset), Recipe.model_validate_json(recipe))


@job(_CODEC)
def _on_parts(progress: JobProgress, folder: str) -> Baselines:
    run = Run(Path(folder))
    with listening(lambda share, doing: progress(share or 0, doing or "Scoring the baselines")):
        return score_baselines(run.dataset, run.recipe, run.parts) if run.recipe.task.supervised else []


@job(ARRAYS)
def second_opinion(progress: JobProgress, dataset: str) -> Arrays:
    """``rows`` that have a label, and for each an ``output`` from models that never saw that label."""
    with listening(lambda share, doing: progress(share or 0, "Predicting each label from the others")):
        rows, output = cross_fitted(Store().dataset(dataset))
    return {"rows": rows, "output": output}
