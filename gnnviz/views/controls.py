"""A board's controls. Each shows the value that is in force, and says which options a new value changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Generic, Literal, TypeVar

from gnnviz.views.board import Changes, Element

T = TypeVar("T")

Width = int | Literal["stretch"]
# A "menu" has entries that speak for themselves, so its label is only for screen readers. A "list" shows its label.
Style = Literal["menu", "list", "radio", "buttons", "slider"]


@dataclass(frozen=True)
class Control(Element, Generic[T]):
    """It sets the option ``name``, unless it has ``on_change``. That may refuse a value by raising a ``GnnvizError``."""

    name: str
    label: str
    value: T
    _: KW_ONLY
    on_change: Callable[[T], Changes] | None = field(default=None, compare=False)

    def changes(self, value: T) -> Changes:
        return self.on_change(value) if self.on_change else {self.name: value}


@dataclass(frozen=True)
class Choice(Control[T]):
    labels: Mapping[T, str]
    style: Style = "menu"
    width: Width = "stretch"
    searchable: bool = True


def choice(
    name: str,
    label: str,
    labels: Mapping[T, str],
    wanted: T | None,
    default: T | None = None,
    *,
    style: Style = "menu",
    width: Width = "stretch",
) -> Choice[T]:
    """A choice that stands at ``wanted`` if this graph or run offers that, and else at ``default`` or the first."""
    value = next(one for one in (wanted, default, *labels) if one is not None and one in labels)
    return Choice(name, label, value, labels, style, width)


@dataclass(frozen=True)
class Choices(Control[tuple[str, ...]]):
    """Any number of some values."""

    labels: Mapping[str, str]
    placeholder: str  # what choosing none means


@dataclass(frozen=True)
class Span(Control[tuple[int, int]]):
    """A slider for the first and the last of some stops, by their places."""

    stops: Sequence[str]


@dataclass(frozen=True)
class Slider(Control[T]):
    """Of a number, or of a pair for a range."""

    low: float
    high: float
    step: float | None = None
    format: str | None = None

    @property
    def stride(self) -> float:
        """Its ``step``, or the usual one for its kind of number."""
        return self.step or (1 if isinstance(self.value, int) else 0.01)


@dataclass(frozen=True)
class Toggle(Control[bool]):
    pass


@dataclass(frozen=True)
class Number(Control[float | None]):
    width: Width = "stretch"


@dataclass(frozen=True)
class Search(Control[str]):
    help: str = ""


@dataclass(frozen=True)
class Download(Element):
    """A button for a file, which is made when it is pressed."""

    name: str
    label: str
    file: str
    content: Callable[[], bytes] = field(compare=False)


@dataclass(frozen=True)
class Pagination(Control[int]):
    count: int  # of pages, numbered from 1


@dataclass(frozen=True)
class Picker(Element, Generic[T]):
    """A list that acts on what is picked, and is then empty again. ``on_pick`` may refuse, as ``on_change`` may."""

    name: str
    label: str
    labels: Mapping[T, str]
    on_pick: Callable[[T], Changes] = field(compare=False)
    width: Width = "stretch"
    search: bool = False
    # With this, words that aren't listed may be typed. It gives all that they match, with their labels.
    matches: Callable[[str], Mapping[T, str]] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Button(Element):
    name: str
    label: str
    changes: Changes
    icon: str | None = None  # the name of a Material symbol
    disabled: bool = False
    quiet: bool = False


@dataclass(frozen=True)
class Popover(Element):
    """Controls that are folded away behind a button."""

    name: str
    label: str
    icon: str
    items: Sequence[Element]
    help: str | None = None

    @property
    def children(self) -> Iterable[Element]:
        return self.items


def layer_choice(labels: Mapping[int, str], wanted: int | None, default: int | None = None) -> Choice[int]:
    """The option ``layer``: buttons while they fit, and a menu for a deep network."""
    return choice("layer", "Layer", labels, wanted, default, style="buttons" if len(labels) <= 4 else "menu", width=130)
