"""Mistakes in flags that show without the graph, and so needn't wait for a large one to be read."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from gnnviz.cli.options import Command, setting_groups
from gnnviz.exceptions import RecipeError
from gnnviz.jobs.cluster import Cluster
from gnnviz.recipes import MODELS, TASKS


def checking(check: Callable[..., None]) -> Callable[[Command], Command]:
    """Have ``check`` called with a command's flags before the graph is read. It goes above ``graph_argument``."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def checked(**flags: Any) -> None:
            check(**flags)
            command(**flags)

        return checked

    return decorate


def check_setting(name: str, values: Sequence[Any], models: Sequence[str], task: str | None) -> None:
    """Refuse a setting that none of these models has, or a value that none takes. Without a ``task``, any may be meant."""
    others = (set(MODELS) - set(models)) | (set(TASKS) - {task} if task else set())
    groups = [group for key, group in setting_groups().items() if key not in others]
    if not (owners := [group for group in groups if name in group.settings()]):
        known = dict.fromkeys(setting for group in groups for setting in group.settings())
        whose = f"the model {' or '.join(models)}, or of {f'the task {task}' if task else 'any task'}"
        raise RecipeError(f"'{name}' is not a setting of {whose}. The settings are: {', '.join(known)}.")
    for value in values:
        for group in owners[1:]:
            with suppress(RecipeError):
                group.checked({name: value})
                break
        else:
            owners[0].checked({name: value})


def check_training(models: Sequence[str], flags: Mapping[str, Any]) -> None:
    """Check the settings, and the device or the cluster, of a command that trains these models."""
    settings = {name for group in setting_groups().values() for name in group.settings()}
    for name, value in flags.items():
        if name in settings and value is not None:
            check_setting(name, [value], models, flags["task"])
    if flags["cluster"]:
        Cluster(flags["cluster"]).close()
    elif flags["device"] not in ("auto", "cpu"):
        from gnnviz.training.device import choose_device

        choose_device(flags["device"])
