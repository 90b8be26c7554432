"""``gnnviz sweep``"""

from __future__ import annotations

from typing import Any

import click

from gnnviz.cli.checks import check_setting, check_training, checking
from gnnviz.cli.layers import TrainingCommand, asked_models, model_option
from gnnviz.cli.options import given, graph_argument, planning_device
from gnnviz.cli.studies import carry_out, study_options
from gnnviz.graphs import Dataset
from gnnviz.studies import Plan, plan_search, plan_sweep
from gnnviz.studies.ranges import listed

_USUAL = "depth"


def _varied(setting: str | None) -> list[str]:
    return [name.replace("-", "_") for name in listed(setting)]


def _check(model: str | None, setting: str | None, values: str | None, **flags: Any) -> None:
    names = _varied(setting)
    if flags["search"] or flags["trials"] or flags["at_once"]:
        if values:
            raise click.UsageError("A search chooses its own values. Leave out --values, or sweep one setting.")
        for name in names:
            check_setting(name, [], asked_models(model), flags["task"])
    elif len(names) > 1:
        raise click.UsageError("A sweep varies one setting. Add --search to vary several.")
    else:
        name = names[0] if names else _USUAL
        check_setting(name, listed(values), asked_models(model), flags["task"])
        if flags[name] is not None:
            raise click.UsageError(f"'{name}' is being swept, so give its values with --values, or choose a --setting.")
    check_training(asked_models(model), flags)


@click.command(cls=TrainingCommand)
@checking(_check)
@graph_argument
@model_option()
@click.option("--setting", metavar="NAME", help="What to vary; by default depth. With --search, a list: width,dropout.")
@click.option("--values", metavar="A,B,...", help="The values to try. By default a usual range.")
@click.option("--search", is_flag=True, help="Search several settings at once, with Optuna.")
@click.option("--trials", type=click.IntRange(2), metavar="COUNT", help="The length of a search; by default 30.")
@click.option("--at-once", type=click.IntRange(1), metavar="COUNT", help="A search's trials at a time; by default 4.")
@click.option(
    "--seeds", type=click.IntRange(1), metavar="COUNT", help="For each value; by default 3, or 1 in a search."
)
@study_options
def sweep(
    dataset: Dataset,
    model: str | None,
    setting: str | None,
    values: str | None,
    search: bool,
    trials: int | None,
    at_once: int | None,
    task: str | None,
    device: str,
    cluster: str | None,
    fresh: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train on GRAPH with each value of one setting, or search several, and choose on validation.

    Run the same command again to resume.
    """
    names, settings = _varied(setting), given(settings) | {"device": planning_device(device, cluster)}
    length = given({"trials": trials, "at_once": at_once})
    plan: Plan
    if search or length:
        plan = plan_search(dataset, names, model, task, **length, **settings)
    else:
        plan = plan_sweep(dataset, names[0] if names else _USUAL, listed(values), model, task, **settings)
    carry_out(dataset, plan, device, cluster, fresh=fresh, as_json=as_json)
