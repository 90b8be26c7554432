"""The settings of the network that a model's layers sit in, which are the same for every model."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import ClassVar, Literal

from gnnviz.settings import Settings, later_setting, setting

_ACTIVATIONS = {
    "relu": "ReLU",
    "gelu": "GELU",
    "elu": "ELU",
    "prelu": "PReLU",
    "leaky-relu": "LeakyReLU",
    "tanh": "tanh",
    "none": "none",
}
# The settings that only a modern network has.
PARTS = ("norm", "skip", "own_state", "feed_forward", "jumping")


@dataclass(frozen=True)
class Diagram:
    """A network as boxes in a row. Those of the ``block`` repeat."""

    before: tuple[str, ...]
    block: tuple[str, ...]
    repeats: int
    skip: bool
    after: tuple[str, ...]


class NetworkSettings(Settings):
    label: ClassVar[str]
    needs_ends: ClassVar[bool] = False  # even its textbook form has an input and an output layer

    depth: int = setting(
        2, "Layers", "How many layers; each passes messages once more.", usual=(1, 2, 3, 4, 6, 8, 12, 16), ge=1, le=64
    )
    width: int = setting(
        16, "Width", "Channels in a hidden layer, for each head in GAT.", usual=(4, 8, 16, 32, 64, 128), ge=1, le=4096
    )
    activation: Literal["relu", "gelu", "elu", "prelu", "leaky-relu", "tanh", "none"] = setting(
        "relu", "Activation", "The function σ applied between layers.", labels=_ACTIVATIONS
    )
    dropout: float = setting(
        0.5,
        "Dropout",
        "The share of a layer's inputs zeroed at each step.",
        usual=(0, 0.2, 0.4, 0.6, 0.8),
        ge=0,
        le=0.95,
    )
    input_dropout: bool = setting(
        True, "Drop features too", "Apply dropout to the input features. Suits many redundant ones, such as words."
    )
    network: Literal["textbook", "modern"] = later_setting(
        "textbook",
        "Network",
        "Bare layers, as in the papers; or input and output layers, with normalisation and skip connections between.",
    )
    norm: Literal["none", "layer", "batch"] = later_setting(
        "none", "Normalisation", "Standardise what each layer reads: each node's state, or each channel over the nodes."
    )
    skip: bool = later_setting(
        False, "Skip connections", "Add each layer's result to the state, in place of replacing it."
    )
    own_state: bool = later_setting(
        False, "Own state apart", "Give a node's own state weights of its own, so that its neighbours can't drown it."
    )
    feed_forward: bool = later_setting(False, "Feed-forward step", "One more linear step after each activation.")
    jumping: Literal["none", "concat", "max"] = later_setting(
        "none",
        "Jumping knowledge",
        "Let the output layer read every layer's state, and not only the last.",
        labels={"concat": "side by side", "max": "the largest"},
    )

    @property
    def modern(self) -> bool:
        return self.network == "modern"

    @property
    def has_ends(self) -> bool:
        """Whether linear layers lead into and out of the stack, so that all its layers are hidden ones."""
        return self.modern or self.needs_ends

    @property
    def hidden_width(self) -> int:
        """The channels that a hidden layer gives."""
        return self.width

    def network_refusal(self) -> str | None:
        """Why these settings make no network, if they don't."""
        fields = type(self).model_fields
        part = next((name for name in PARTS if getattr(self, name) != fields[name].default), None)
        if part and not self.modern:
            return f"'{fields[part].title}' is a part of the modern network. Choose that network, or turn this off."
        return None

    def equation(self) -> str:
        """The layer in LaTeX, as these settings make it."""
        raise NotImplementedError

    def activated(self, inner: str) -> str:
        """The new state in LaTeX, from a layer's own formula: inside the activation, and whatever wraps that."""
        state = "h_v" if "h_" in inner else "H"
        inner = self.as_read(inner + (r" + B\, h_v" if state == "h_v" else " + H B") * self.own_state)
        if self.activation != "none":
            inner = rf"\mathrm{{{_ACTIVATIONS[self.activation]}}}\big({inner}\big)"
        if self.feed_forward:
            inner = inner if self.activation != "none" else rf"\big({inner}\big)"
            inner = rf"F\, {inner}" if state == "h_v" else f"{inner} F"
        return f"{state} + {inner}" if self.skip else inner

    def as_read(self, formula: str) -> str:
        """With a hat on each state, if the layer reads them normalised."""
        return formula if self.norm == "none" else re.sub(r"\b(H\b(?!\^)|h(?=_))", r"\\hat \1", formula)

    def diagram(self) -> Diagram:
        norm = (f"{self.norm} norm",) * (self.norm != "none")
        activation = (_ACTIVATIONS[self.activation],) * (self.activation != "none")
        block = (*norm, self.label + " + own" * self.own_state, *activation, *("linear",) * self.feed_forward)
        ends = ("linear",) * self.has_ends
        return Diagram(ends, block, self.depth, self.skip, (*("jump",) * (self.jumping != "none"), *norm, *ends))
