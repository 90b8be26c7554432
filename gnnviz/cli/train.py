"""``gnnviz train``"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import asdict
from functools import partial
from statistics import fmean, pstdev
from typing import Any

import click
from tqdm import tqdm

from gnnviz.analysis.assessment import Assessment, assess, better_baseline, written_test
from gnnviz.baselines import LABELS, Baseline
from gnnviz.cli.checks import check_training, checking
from gnnviz.cli.layers import TrainingCommand, asked_models, model_option
from gnnviz.cli.options import cluster_option, given, graph_argument, json_option, planning_device
from gnnviz.cli.output import print_notes
from gnnviz.cli.progress import showing
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Dataset
from gnnviz.hardware import DEVICES
from gnnviz.jobs import Job, Pool
from gnnviz.jobs.work.baselines import of_run
from gnnviz.recipes import TASKS, Recipe, check_compatibility, make_recipe, remarks
from gnnviz.recipes.presets import network_reason
from gnnviz.runs import Activity, Run, Store
from gnnviz.scoring.metrics import METRIC_NAMES, format_score

MakeBar = Callable[[Recipe], AbstractContextManager[tqdm]]
_STOP_SECONDS = 5


@click.command(cls=TrainingCommand)
@checking(lambda **flags: check_training(asked_models(flags["model"]), flags))
@graph_argument
@model_option()
@click.option("--task", type=click.Choice(list(TASKS), case_sensitive=False), help="By default chosen from the data.")
@click.option("--seeds", type=click.IntRange(1), default=1, metavar="COUNT", help="Train this many, from --seed up.")
@click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True)
@cluster_option
@json_option
def train(
    dataset: Dataset,
    model: str | None,
    task: str | None,
    seeds: int,
    device: str,
    cluster: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a model on GRAPH, a name or a path, and report its test score beside cheap baselines.

    Settings that aren't given take the model's published set-up, or a sound one for this graph.
    """
    if not cluster:  # with torch at hand, a GPU is found without a second process
        import gnnviz.training.loop  # noqa: F401
    planned = planning_device(device, cluster)
    recipe = partial(make_recipe, dataset, model, task, device=planned, **given(settings))
    check_compatibility(dataset, first := recipe(), device=planned)
    recipes = [recipe(seed=first.training.seed + n) for n in range(seeds)]
    print_notes(dataset, only_warnings=as_json)
    for remark in () if as_json else filter(None, [network_reason(dataset, first), *remarks(dataset, first)]):
        click.echo(remark, err=True)
    runs, bar = [], partial(_bar, quiet=as_json)
    with closing(Pool(cluster)) as pool:
        beside = _Baselines(pool)
        trained = (
            _on_cluster(pool, dataset, recipes, device, bar)
            if cluster
            else _here(dataset, recipes, device, bar, beside)
        )
        for run in trained:
            runs.append(run)
            if seeds > 1 and not as_json:
                click.echo(_line(run))
        found = assess(runs, map(beside.result, runs))
    for note in {run.status.device_note for run in runs} - {""}:
        click.echo(note, err=True)
    for caution in () if as_json else found.cautions:
        if caution not in dataset.notes:  # which have been printed
            click.echo(caution, err=True)
    click.echo(json.dumps(_report(runs, found)) if as_json else "\n".join(_summary(runs, found)))


class _Baselines:
    """Scores the baselines in another process while a run trains. Those without trees are quicker than starting one."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._jobs: dict[Run, Job] = {}

    def start(self, run: Run) -> None:
        slow = run.recipe.inputs.features in ("given", "structure") and run.recipe.task.level != "pair"
        slow |= run.recipe.task.level == "query"
        if slow and not any(job.active for job in self._jobs.values()):
            self._jobs[run] = self._pool.compute(of_run(run))

    def result(self, run: Run) -> list[Baseline]:
        while run in self._jobs and not self._jobs[run].wait(0.2):
            pass
        return of_run(run).compute()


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


def _here(dataset: Dataset, recipes: list[Recipe], device: str, make_bar: MakeBar, beside: _Baselines) -> Iterator[Run]:
    from gnnviz.training import loop

    def advance(run: Run, bar: tqdm, epoch: int, figures: dict[str, float]) -> None:
        _advance(bar, epoch, figures)
        if epoch == 1:
            beside.start(run)

    for recipe in recipes:
        run = Store().create(dataset, recipe)
        with make_bar(recipe) as bar:
            loop.train(run, device, on_epoch=partial(advance, run, bar), on_activity=partial(_tell, bar))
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


def _line(run: Run, first: str = "") -> str:
    status = run.status
    scores = [f"{METRIC_NAMES[name]} {written_test(run, name)}" for name, v in status.scores.items() if v is not None]
    result = f"test {', '.join(scores)}" if scores else "no test score"
    when = f"best epoch {status.best_epoch} of {status.epochs}, {status.device}"
    return f"{run.id}  seed {run.recipe.training.seed}: {first}{result} ({when})"


def _summary(runs: list[Run], found: Assessment) -> Iterator[str]:
    rival = better_baseline(found.metric, found.scores.get(found.metric), found.baselines)
    tests = [run.test for run in runs if run.test is not None]
    if len(runs) == 1:
        yield _line(runs[0], f"no better than {LABELS[rival]}; " if rival else "")
    elif tests:
        mean, spread = (format_score(found.metric, figure(tests)) for figure in (fmean, pstdev))
        behind = f"No better than {LABELS[rival]}. " if rival else ""
        yield f"{behind}Test {METRIC_NAMES[found.metric]} over {len(runs)} seeds: {mean} ± {spread}"
    if found.baselines:
        scores = (f"{LABELS[name]} {format_score(found.metric, score)}" for name, score in found.baselines.items())
        yield f"Baselines: {', '.join(scores)}"


def _report(runs: list[Run], found: Assessment) -> dict[str, Any]:
    tests = [run.test for run in runs if run.test is not None]
    return {
        "metric": found.metric,
        "test_mean": fmean(tests) if tests else None,
        "test_std": pstdev(tests) if tests else None,
        **{key: value for key, value in asdict(found).items() if key != "metric"},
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
