"""What commands share: the GRAPH argument, and flags derived from a recipe's settings."""

from __future__ import annotations

import functools
from collections.abc import Callable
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
SETTING_GROUPS: dict[str, type[Settings]] = {"training": Training, **MODELS, **TASKS, "split": Split, "inputs": Inputs}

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
            offered = (value for key in owners for value in choices(SETTING_GROUPS[key].settings()[name]))
            kinds: dict[Any, str] = {int: "N", float: "X"}
            metavar = "|".join(dict.fromkeys(offered)) or kinds.get(field.annotation, "TEXT")
            command = click.option(f"--{flag}", name, metavar=metavar, help=described)(command)
    return command


def planning_device(device: str, cluster: str | None) -> str:
    """The device that recipes are made for. A cluster's GPUs aren't known here."""
    return "cpu" if cluster else device


def given(settings: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given a value."""
    return {name: value for name, value in settings.items() if value is not None}
