"""``gnnviz train``"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from statistics import fmean, pstdev
from typing import Any

import click
from tqdm import tqdm

from gnnviz.cli.checks import check_training, checking
from gnnviz.cli.options import cluster_option, given, graph_argument, json_option, planning_device, recipe_options
from gnnviz.cli.output import print_notes
from gnnviz.cli.progress import showing
from gnnviz.errors import GnnvizError
from gnnviz.graphs import Dataset
from gnnviz.hardware import DEVICES
from gnnviz.jobs import Pool
from gnnviz.recipes import MODELS, TASKS, Recipe, check_compatibility, make_recipe, remarks
from gnnviz.recipes.models import DEFAULT_MODEL
from gnnviz.runs import Activity, Run, Store
from gnnviz.runs.scores import METRIC_NAMES, format_score

MakeBar = Callable[[Recipe], AbstractContextManager[tqdm]]
_STOP_SECONDS = 5


@click.command()
@checking(lambda **flags: check_training([flags["model"]], flags))
@graph_argument
@click.option(
    "--model", type=click.Choice(list(MODELS), case_sensitive=False), default=DEFAULT_MODEL, show_default=True
)
@click.option("--task", type=click.Choice(list(TASKS), case_sensitive=False), help="By default chosen from the data.")
@click.option("--seeds", type=click.IntRange(1), default=1, metavar="COUNT", help="Train this many, from --seed up.")
@click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
@cluster_option
@json_option
@recipe_options
def train(
    dataset: Dataset,
    model: str,
    task: str | None,
    seeds: int,
    device: str,
    cluster: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a model on GRAPH, a name or a path, and report its test score.

    Settings that aren't given take the model's published set-up, or a sound one for this graph.
    """
    if not cluster:  # with torch at hand, a GPU is found without a second process
        import gnnviz.training.loop  # noqa: F401
    planned = planning_device(device, cluster)
    recipe = partial(make_recipe, dataset, model, task, device=planned, **given(settings))
    check_compatibility(dataset, first := recipe(), device=planned)
    recipes = [recipe(seed=first.training.seed + n) for n in range(seeds)]
    print_notes(dataset, only_warnings=as_json)
    for remark in () if as_json else remarks(dataset, first):
        click.echo(remark, err=True)
    runs, bar = [], partial(_bar, quiet=as_json)
    with closing(Pool(cluster)) if cluster else nullcontext() as pool:
        for run in _on_cluster(pool, dataset, recipes, device, bar) if pool else _here(dataset, recipes, device, bar):
            runs.append(run)
            if not as_json:
                click.echo(_line(run))
    for note in {run.status.device_note for run in runs} - {""}:
        click.echo(note, err=True)
    report = _report(runs)
    if as_json:
        click.echo(json.dumps(report))
    elif len(runs) > 1 and report["test_mean"] is not None:
        mean, spread = (format_score(report["metric"], report[key]) for key in ("test_mean", "test_std"))
        click.echo(f"Test {METRIC_NAMES[report['metric']]} over {len(runs)} seeds: {mean} ± {spread}")


def _bar(recipe: Recipe, *, quiet: bool) -> AbstractContextManager[tqdm]:
    label = f"{recipe.model.label}, seed {recipe.training.seed}"
    line = "{desc}: epoch {n}/{total}|{bar}| [{elapsed}<{remaining}{postfix}]"
    return showing(line, logged=not quiet, total=recipe.training.epochs, desc=label)


def _advance(bar: tqdm, epoch: int, figures: dict[str, float]) -> None:
    if "loss" in figures:
        bar.set_postfix_str(f"loss {figures['loss']:.3f}", refresh=False)
    bar.update(epoch - bar.n)


def _tell(bar: tqdm, activity: Activity) -> None:
    bar.set_postfix_str(str(activity), refresh=False)


def _here(dataset: Dataset, recipes: list[Recipe], device: str, make_bar: MakeBar) -> Iterator[Run]:
    from gnnviz.training import loop

    for recipe in recipes:
        run = Store().create(dataset, recipe)
        with make_bar(recipe) as bar:
            loop.train(run, device, on_epoch=partial(_advance, bar), on_activity=partial(_tell, bar))
        yield run


def _on_cluster(pool: Pool, dataset: Dataset, recipes: list[Recipe], device: str, make_bar: MakeBar) -> Iterator[Run]:
    """All the seeds are handed in at once. Ctrl-C stops them, and keeps what they have learned."""
    runs = [Store().create(dataset, recipe) for recipe in recipes]
    jobs = [pool.train(run, device, background=True) for run in runs]
    try:
        for run, job in zip(runs, jobs, strict=True):
            with make_bar(run.recipe) as bar:
                while not job.wait(0.2):
                    bar.set_postfix_str(job.message, refresh=False)
                    for row in run.history[-1:]:
                        _advance(bar, int(row["epoch"]), row)
            if job.state == "failed":
                raise GnnvizError(job.message)
            yield run
    finally:
        for run in runs:
            if run.status.active:
                pool.stop_run(run)
        for job in jobs:
            job.wait(_STOP_SECONDS)


def _line(run: Run) -> str:
    status = run.status
    scores = [f"{METRIC_NAMES[name]} {format_score(name, v)}" for name, v in status.scores.items() if v is not None]
    result = f"test {', '.join(scores)}" if scores else "nothing held out to test on"
    when = f"best epoch {status.best_epoch} of {status.epochs}, {status.device}"
    return f"{run.id}  seed {run.recipe.training.seed}: {result} ({when})"


def _report(runs: list[Run]) -> dict[str, Any]:
    tests = [run.test for run in runs if run.test is not None]
    return {
        "metric": runs[0].metric,
        "test_mean": fmean(tests) if tests else None,
        "test_std": pstdev(tests) if tests else None,
        "runs": [
            {
                "id": run.id,
                "seed": run.recipe.training.seed,
                "test": run.test,
                "epochs": run.status.epochs,
                "device": run.status.device,
            }
            for run in runs
        ],
    }
