"""``gnnviz compare``"""

from __future__ import annotations

from typing import Any

import click

from gnnviz.cli.checks import check_training, checking
from gnnviz.cli.layers import TrainingCommand, model_name
from gnnviz.cli.options import given, graph_argument, planning_device
from gnnviz.cli.studies import carry_out, study_options
from gnnviz.graphs import Dataset
from gnnviz.recipes import MODELS
from gnnviz.recipes.models import BASELINE
from gnnviz.studies import plan_comparison
from gnnviz.studies.ranges import listed


def _check(models: str | None, **flags: Any) -> None:
    named = [model_name(name) for name in listed(models)] or list(MODELS)
    check_training(list(dict.fromkeys([*named, BASELINE])), flags)


@click.command(cls=TrainingCommand)
@checking(_check)
@graph_argument
@click.option("--models", metavar="gcn,mlp,...", help="By default every one that fits. The MLP is always among them.")
@click.option("--seeds", type=click.IntRange(1), default=5, show_default=True, metavar="COUNT", help="From --seed up.")
@study_options
def compare(
    dataset: Dataset,
    models: str | None,
    seeds: int,
    task: str | None,
    device: str,
    cluster: str | None,
    fresh: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Does GRAPH help? Compare graph models with the MLP, and the best of them with itself on shuffled edges.

    A setting applies to every model that has it. Run the same command again to resume.
    """
    names = [model_name(name) for name in listed(models)]
    plan = plan_comparison(
        dataset, names, task, seeds=seeds, device=planning_device(device, cluster), **given(settings)
    )
    carry_out(dataset, plan, device, cluster, fresh=fresh, as_json=as_json)
