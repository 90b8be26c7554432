"""Which view a page shows, so that it can be saved as a slide."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic

from gnnviz.ui import state
from gnnviz.ui.boards import options
from gnnviz.views.view import Context, O, View

_SHOWN, _AWAITED = "board-shown", "board-awaited"


@dataclass(frozen=True)
class Shown(Generic[O]):
    view: View[O]
    context: Context
    page: str

    @property
    def options(self) -> O:
        return options.recall(self.view.options, self.context.dataset, self.context.run)


@contextmanager
def drawing_page() -> Iterator[None]:
    """The view of the drawing before stands until this one shows its own, or ends without any."""
    state.remember(_AWAITED, True)
    yield
    if state.remembered(_AWAITED, False):
        state.remember(_SHOWN, None)


def note(shown: Shown) -> None:
    """Only a page's first view counts."""
    before = current()
    if state.remembered(_AWAITED, False) or (before and before.view.name == shown.view.name):
        state.remember(_SHOWN, shown)
        state.remember(_AWAITED, False)


def current() -> Shown | None:
    shown: Shown | None = state.remembered(_SHOWN, None)
    return shown if shown and shown.page == state.session().page else None
