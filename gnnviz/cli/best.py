"""``gnnviz best``"""

from __future__ import annotations

from typing import Any

import click

from gnnviz.cli.checks import check_training, checking
from gnnviz.cli.layers import TrainingCommand, model_name
from gnnviz.cli.options import given, graph_argument, planning_device
from gnnviz.cli.studies import carry_out, study_options
from gnnviz.graphs import Dataset
from gnnviz.recipes import MODELS
from gnnviz.studies import plan_best
from gnnviz.studies.ranges import listed
from gnnviz.studies.starters import DEFAULT_MINUTES, MOST_MINUTES


def _check(models: str | None, **flags: Any) -> None:
    check_training([model_name(name) for name in listed(models)] or list(MODELS), flags)


@click.command(cls=TrainingCommand)
@checking(_check)
@graph_argument
@click.option(
    "--minutes",
    type=click.FloatRange(0, MOST_MINUTES, min_open=True),
    default=DEFAULT_MINUTES,
    show_default=True,
    metavar="N",
    help="The time budget.",
)
@click.option("--models", metavar="gcn,gpr,...", help="By default every one that fits.")
@study_options
def best(
    dataset: Dataset,
    minutes: float,
    models: str | None,
    task: str | None,
    device: str,
    cluster: str | None,
    fresh: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the best model for GRAPH: search models, networks and settings, and retrain the winner on fresh seeds.

    A setting that is given isn't searched. Run the same command again to resume.
    """
    names, sized_for = [model_name(name) for name in listed(models)], planning_device(device, cluster)
    plan = plan_best(dataset, names, task, minutes=minutes, device=sized_for, **given(settings))
    carry_out(dataset, plan, device, cluster, fresh=fresh, as_json=as_json)
