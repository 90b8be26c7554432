"""``gnnviz train``"""

from __future__ import annotations

import json
from statistics import fmean, pstdev
from typing import Any

import click
from tqdm import tqdm

from gnnviz.cli.options import given, graph_argument, json_option, recipe_options
from gnnviz.graphs import Dataset
from gnnviz.recipes import MODELS, TASKS, check_fit, make_recipe, remarks
from gnnviz.runs import Run, Store
from gnnviz.runs.scores import METRIC_NAMES, format_score


@click.command()
@graph_argument
@click.option("--model", type=click.Choice(list(MODELS), case_sensitive=False), default="gcn", show_default=True)
@click.option("--task", type=click.Choice(list(TASKS), case_sensitive=False), help="By default chosen from the data.")
@click.option("--seeds", type=click.IntRange(1), default=1, metavar="COUNT", help="Train this many, from --seed up.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)
@json_option
@recipe_options
def train(
    dataset: Dataset, model: str, task: str | None, seeds: int, device: str, as_json: bool, **settings: Any
) -> None:
    """Train a model on GRAPH, a name or a path, and report its test score.

    Settings that aren't given take the model's published set-up, or a sound one for this graph.
    """
    settings = given(settings)
    first = make_recipe(dataset, model, task, **settings)
    check_fit(dataset, first)
    recipes = [make_recipe(dataset, model, task, **settings | {"seed": first.training.seed + n}) for n in range(seeds)]

    from gnnviz.training import loop
    from gnnviz.training.device import choose_device

    choose_device(device)
    for note in (*dataset.notes, *remarks(dataset, first)):
        if not as_json or note.startswith("Warning"):
            click.echo(note, err=True)
    runs = []
    for recipe in recipes:
        runs.append(Store().create(dataset, recipe))
        label = f"{recipe.model.label}, seed {recipe.training.seed}"
        with tqdm(total=recipe.training.epochs, desc=label, unit="epoch", leave=False, disable=as_json and None) as bar:

            def advance(epoch: int, figures: dict[str, float], bar: Any = bar) -> None:
                bar.set_postfix_str(f"loss {figures['loss']:.3f}", refresh=False)
                bar.update()

            loop.train(runs[-1], device, on_epoch=advance)
        if not as_json:
            click.echo(_line(runs[-1]))
    report = _report(runs)
    if as_json:
        click.echo(json.dumps(report))
    elif len(runs) > 1 and report["test_mean"] is not None:
        mean, spread = (format_score(report["metric"], report[key]) for key in ("test_mean", "test_std"))
        click.echo(f"Test {METRIC_NAMES[report['metric']]} over {len(runs)} seeds: {mean} ± {spread}")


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
