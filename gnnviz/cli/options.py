"""What commands share: the GRAPH argument, and flags derived from a recipe's settings."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gnnviz.cli.progress import progress_bar
from gnnviz.graphs.loading import load_any, without_columns
from gnnviz.recipes import MODELS, TASKS
from gnnviz.recipes.recipe import Inputs, Split, Training
from gnnviz.settings import Settings, choices

Command = Callable[..., None]
SETTING_GROUPS: dict[str, type[Settings]] = {"training": Training, **MODELS, **TASKS, "split": Split, "inputs": Inputs}

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Train on the Dask cluster whose scheduler has this address."
)


def graph_argument(command: Command) -> Command:
    """Adds GRAPH and its flags, and hands the command the loaded ``dataset``."""

    @click.argument("graph")
    @click.option(
        "--nodes",
        multiple=True,
        type=Path,
        metavar="FILE",
        help="A table of node features, labels and split. May repeat.",
    )
    @click.option("--target", metavar="COLUMN", help="The node column to predict. By default it is guessed.")
    @click.option("--directed/--undirected", default=None, help="Override what the file says or implies.")
    @click.option("--drop", multiple=True, metavar="COLUMN", help="Leave a column out of the features. May repeat.")
    @functools.wraps(command)
    def loading(
        graph: str,
        nodes: tuple[Path, ...],
        target: str | None,
        directed: bool | None,
        drop: tuple[str, ...],
        **rest: Any,
    ) -> None:
        with progress_bar(f"Reading {graph}") as progress:
            dataset = load_any(graph, nodes=nodes, target=target, directed=directed, progress=progress)
        command(dataset=without_columns(dataset, drop), **rest)

    return loading


def recipe_options(command: Command) -> Command:
    """Adds a flag for every setting. One that isn't given arrives as ``None``; the recipe validates the rest."""
    fields = {name: field for group in SETTING_GROUPS.values() for name, field in group.settings().items()}
    for name, field in reversed(fields.items()):
        owners = [key for key, group in SETTING_GROUPS.items() if name in group.settings()]
        only = f"[{owners[0]}] " if len(owners) == 1 and owners[0] in (*MODELS, *TASKS) else ""
        flag, described = name.replace("_", "-"), f"{only}{field.description}"
        if field.annotation is bool:
            command = click.option(f"--{flag}/--no-{flag}", name, default=None, help=described)(command)
        else:
            kinds: dict[Any, str] = {int: "N", float: "X"}
            metavar = "|".join(choices(field)) or kinds.get(field.annotation, "TEXT")
            command = click.option(f"--{flag}", name, metavar=metavar, help=described)(command)
    return command


def planning_device(device: str, cluster: str | None) -> str:
    """The device that recipes are made for. A cluster's GPUs aren't known here."""
    return "cpu" if cluster else device


def given(settings: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given a value."""
    return {name: value for name, value in settings.items() if value is not None}
