"""What commands share: the GRAPH argument, and flags derived from a recipe's settings."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from gnnviz.cli.progress import progress_bar
from gnnviz.graphs.edge_table import REPEATS
from gnnviz.graphs.loading import load_any, roles_of, without_columns
from gnnviz.recipes import MODELS, TASKS
from gnnviz.recipes.recipe import Inputs, Split, Training
from gnnviz.settings import Settings, choices

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Train on the Dask cluster whose scheduler has this address."
)


def _column(flag: str, meaning: str, **more: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"metavar": "COLUMN", "help": meaning, **more}


_ROLE_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "target": _column("--target", "What to predict, of the nodes or the edges. May repeat.", multiple=True),
    "keep": _column("--keep", "Keep a feature though it gives the target away. May repeat.", multiple=True),
    "from_": _column("--from", "Where each edge starts."),
    "to": _column("--to", "Where each edge ends."),
    "weight": _column("--weight", "The edges' weights. --weight= means none, and so for the next three."),
    "edge_type": _column("--edge-type", "The edges' types."),
    "time": _column("--time", "The edges' times."),
    "id": _column("--id", "The ids in the node table."),
    "repeats": (
        "--repeats",
        {"type": click.Choice(REPEATS), "help": "How repeated edges' weights merge. By default, sum."},
    ),
    "join_on": (
        "--join-on",
        {"type": click.Choice(["id", "label"]), "help": "Whether a node table has a graph file's ids or its labels."},
    ),
    "encoding": ("--encoding", {"metavar": "NAME", "help": "Of the text, such as cp1252. By default it is detected."}),
    "two_kinds": ("--two-kinds/--one-kind", {"default": None, "help": "Whether the two ends have ids of their own."}),
    "day_first": ("--day-first/--month-first", {"default": None, "help": "How to read a date such as 03/04/2020."}),
    "directed": ("--directed/--undirected", {"default": None, "help": "Override what the file says or implies."}),
}


def graph_argument(command: Command) -> Command:
    """Adds GRAPH and its flags, and hands the command the loaded ``dataset``."""

    @functools.wraps(command)
    def loading(graph: str, nodes: tuple[Path, ...], drop: tuple[str, ...], **rest: Any) -> None:
        roles = roles_of(**{name: rest.pop(name) for name in _ROLE_FLAGS})
        with progress_bar(f"Reading {graph}") as progress:
            dataset = load_any(graph, nodes=nodes, roles=roles, progress=progress)
        command(dataset=without_columns(dataset, drop), **rest)

    decorators = [
        click.argument("graph"),
        click.option(
            "--nodes",
            multiple=True,
            type=Path,
            metavar="FILE",
            help="A table of node features, labels and split. May repeat.",
        ),
        *(click.option(flag, name, **more) for name, (flag, more) in _ROLE_FLAGS.items()),
        click.option("--drop", multiple=True, metavar="COLUMN", help="Leave a column out of the features. May repeat."),
    ]
    return functools.reduce(lambda decorated, decorator: decorator(decorated), reversed(decorators), loading)


def setting_groups() -> dict[str, type[Settings]]:
    return {"training": Training, **MODELS, **TASKS, "split": Split, "inputs": Inputs}


def setting_flags(without: Collection[str] = ()) -> list[click.Option]:
    """A flag for every setting. One that isn't given arrives as ``None``; the recipe validates the rest."""
    groups, flags = setting_groups(), []
    for name in dict.fromkeys(name for group in groups.values() for name in group.settings() if name not in without):
        owners = {key: group.settings()[name] for key, group in groups.items() if name in group.settings()}
        field, flag = next(iter(owners.values())), name.replace("_", "-")
        only = f"[{', '.join(owners)}] " if len(owners) <= 2 and owners.keys() <= {*MODELS, *TASKS} else ""
        described = f"{only}{field.description}"
        if field.annotation is bool:
            flags.append(click.Option([f"--{flag}/--no-{flag}", name], default=None, help=described))
        else:
            kinds: dict[Any, str] = {int: "N", float: "X"}
            offered = dict.fromkeys(value for each in owners.values() for value in choices(each))
            metavar = "|".join(offered) or kinds.get(field.annotation, "TEXT")
            flags.append(click.Option([f"--{flag}", name], metavar=metavar, help=described))
    return flags


def planning_device(device: str, cluster: str | None) -> str:
    """The device that recipes are made for. A cluster's GPUs aren't known here."""
    return "cpu" if cluster else device


def given(settings: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given a value."""
    return {name: value for name, value in settings.items() if value is not None}
