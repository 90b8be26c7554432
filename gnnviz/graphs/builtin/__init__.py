"""Graphs that need no download. Each is a group of settings that can build its dataset."""

from __future__ import annotations

from gnnviz.caching import cached
from gnnviz.graphs.builtin.base import Builtin
from gnnviz.graphs.builtin.classic import (
    Barbell,
    Communities,
    Digits,
    GridGraph,
    Huge,
    Informants,
    Karate,
    Large,
    LesMiserables,
    PathGraph,
    Ring,
    Shapes,
    TreeGraph,
)
from gnnviz.graphs.builtin.questions import Atlas, Clubs, Films, Molecules, Trust
from gnnviz.graphs.dataset import Dataset

_SMALL = (
    Karate,
    LesMiserables,
    Informants,
    Digits,
    Communities,
    Ring,
    PathGraph,
    GridGraph,
    Barbell,
    TreeGraph,
    Shapes,
    Molecules,
    Films,
    Atlas,
    Trust,
    Clubs,
)
BUILTINS: dict[str, type[Builtin]] = {kind.name: kind for kind in (*_SMALL, Large, Huge)}


def parse(reference: str) -> Builtin | None:
    """The settings that text such as ``grid:rows=4,columns=6`` stands for, or ``None`` if it names no built-in."""
    name, _, options = reference.partition(":")
    kind = BUILTINS.get(name.strip().lower())
    pairs = (option.partition("=") for option in options.split(",") if option.strip())
    return kind.checked({key.strip(): value.strip() for key, _, value in pairs}) if kind else None


@cached(8)
def build(settings: Builtin) -> Dataset:
    """The dataset that these settings describe."""
    return settings.dataset()
