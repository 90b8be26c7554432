"""A user's own layer class as a model, whose settings are its typed keyword arguments.

Only the person who starts the program names code. A stored recipe has the class's name and its arguments' values, which
are looked up among the registered models and never imported.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar, Literal

from pydantic import ConfigDict, create_model

from gnnviz.recipes.models.base import GraphSize, LayerSize, ModelSettings
from gnnviz.settings import Settings, setting

NAME = re.compile(r"[^\W\d]\w{0,63}")
_TYPES = {"bool": bool, "int": int, "float": float, "str": str}
# An argument that is called like one of gnnviz's own settings gets this before its name.
PREFIX = "layer_"


class Argument(Settings):
    name: str
    kind: Literal["bool", "int", "float", "str"]
    default: bool | int | float | str
    options: tuple[str, ...] = ()


class LayerDescription(Settings):
    """All that a process needs of a class to offer it, without importing it."""

    name: str
    source: str  # a file's path or a module's name; empty for a class that was handed over as it is
    about: str
    arguments: tuple[Argument, ...]


class OwnLayerSettings(ModelSettings):
    layer = "gnnviz.models.own_layer:OwnLayer"
    takes_sparse = False
    described: ClassVar[LayerDescription | None] = None  # None where its code isn't here
    given_class: ClassVar[type | None] = None
    keywords: ClassVar[Mapping[str, str]] = {}  # the name of each argument, by that of its setting

    own_layer: Literal[True] = True

    @property
    def uses_weights(self) -> bool:
        return False

    def absence(self) -> str | None:
        if self.described:
            return None
        return (
            f"This needs the code of the layer {self.name}, which a run never holds. Start gnnviz with --layers and the "
            f"file that defines {self.name}, or name that file in GNNVIZ_LAYERS."
        )

    def equation(self) -> str:
        name = re.sub(r"[^A-Za-z0-9]", "", self.name)
        return "H' = " + self.activated(rf"\texttt{{{name}}}\,(H,\, A)")

    def message_work(self) -> float:
        return 40 * self.width

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        """A guess: PyG's layers make a message for every edge, as wide as their input or their output."""
        return LayerSize(
            2 * in_width * width, width, width, edge=2 * max(min(in_width, 4 * self.width), width), states=2
        )

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=44)


def settings_of(described: LayerDescription, taken: set[str], given: type | None = None) -> type[OwnLayerSettings]:
    """The settings class of a layer. ``taken`` has the names that its arguments must not hide."""
    keywords = {
        (PREFIX + each.name if each.name in taken or hasattr(OwnLayerSettings, each.name) else each.name): each
        for each in described.arguments
    }
    fields: dict[str, Any] = {name: _field(described.name, each) for name, each in keywords.items()}
    made = create_model(f"{described.name}Settings", __base__=OwnLayerSettings, name=(str, described.name), **fields)
    made.label, made.about, made.described, made.given_class = described.name, described.about, described, given
    made.keywords = {name: each.name for name, each in keywords.items()}
    return made


def _field(layer: str, argument: Argument) -> tuple[Any, Any]:
    kind: Any = Literal.__getitem__(argument.options) if argument.options else _TYPES[argument.kind]
    usual: tuple[float, ...] = ()
    if not isinstance(value := argument.default, str | bool):
        usual = tuple(sorted({kind(value / 2) or value, value, kind(2 * value or (1 if kind is int else 0.5))}))
    return kind, setting(argument.default, argument.name, f"An argument of {layer}.", usual=usual)


class _Absent(OwnLayerSettings):
    model_config = ConfigDict(extra="allow")

    about = "A layer of your own, whose code is not here."
    __pydantic_extra__: dict[str, bool | int | float | str]


@lru_cache(maxsize=256)
def absent(name: str) -> type[OwnLayerSettings]:
    """The settings of a stored layer that isn't registered. They keep its arguments as they were stored."""
    if not NAME.fullmatch(name):
        raise ValueError("a layer's name must be that of a Python class")
    made = create_model("AbsentSettings", __base__=_Absent, name=(str, name))
    made.label = name
    return made
