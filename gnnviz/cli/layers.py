"""Commands that have a flag for every setting, those of any layer of the user's own that ``--model`` names included."""

from __future__ import annotations

import re
from collections.abc import Callable

import click

from gnnviz.cli.options import Command, setting_flags
from gnnviz.exceptions import RecipeError
from gnnviz.recipes import MODELS
from gnnviz.recipes.layer_files import is_reference, offer_files
from gnnviz.recipes.models import DEFAULT_MODEL, MOLECULE_MODEL

_FLAG = re.compile(r"(--models?=)(.*)", re.DOTALL)


class TrainingCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Each reference to code is registered, and gives way to the names of its layers."""

        def named(text: str) -> str:
            pieces = (offer_files([each.strip()]) if is_reference(each.strip()) else [each] for each in text.split(","))
            return ",".join(name for piece in pieces for name in piece)

        plain = []
        for before, argument in zip(["", *args], args, strict=False):
            if found := _FLAG.fullmatch(argument):
                argument = found[1] + named(found[2])
            plain.append(named(argument) if before in ("--model", "--models") else argument)
        ctx.meta["setting flags"] = setting_flags(without={parameter.name or "" for parameter in self.params})
        return super().parse_args(ctx, plain)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("setting flags", ())]


def model_name(text: str) -> str:
    """A model's name as it is registered, from one in any case."""
    if name := text if text in MODELS else next((name for name in MODELS if name.lower() == text.lower()), None):
        return name
    raise RecipeError(f"There is no model called '{text}'. Choose one of: {', '.join(MODELS)}.")


def asked_models(name: str | None) -> list[str]:
    """The model that ``--model`` names, or else those that a graph may get by default."""
    return [name] if name else [DEFAULT_MODEL, MOLECULE_MODEL]


def model_option() -> Callable[[Command], Command]:
    return click.option(
        "--model",
        metavar="NAME",
        callback=lambda context, parameter, text: text and model_name(text),
        help=f"One of {', '.join(MODELS)}; or a layer of your own, as my_layers.py:MyConv. "
        f"By default {DEFAULT_MODEL}, or {MOLECULE_MODEL} for molecules.",
    )
