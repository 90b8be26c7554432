"""Running a page with no browser, to learn what it would draw. A saved slide is drawn by its own page in this way.

In a thread of its own, Streamlit's calls do nothing and no button is pressed. What remains asks ``current``: the state
is the pass's, canvases are collected, a fragment is called once, and jobs are noted.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from types import CodeType
from typing import TYPE_CHECKING, Any

from gnnviz.figures.types import Scene
from gnnviz.files import app_folder

if TYPE_CHECKING:
    from gnnviz.jobs import Job
    from gnnviz.ui.state import Session

Handler = Callable[[dict[str, Any]], None]


class _Enough(BaseException):
    """Every figure that is wanted has been drawn. No page may take this for an error."""


@dataclass
class Pass:
    session: Session
    wanted: Collection[str] = ()  # the page ends once it has drawn these; with none, it runs to its end
    scenes: dict[str, Scene] = field(default_factory=dict)
    handlers: dict[str, Handler] = field(default_factory=dict)  # of the canvases' events
    controls: dict[str, Any] = field(default_factory=dict)  # the value of each widget, by its key
    asked: dict[str, Any] = field(default_factory=dict)  # each remembered name that the page read, with its default
    jobs: list[Job] = field(default_factory=list)  # whose results the page had to do without
    errors: list[str] = field(default_factory=list)

    def draw(self, name: str, scene: Scene, handler: Handler | None) -> None:
        self.scenes[name] = scene
        if handler:
            self.handlers[name] = handler
        if self.wanted and all(name in self.scenes for name in self.wanted):
            raise _Enough


_current: ContextVar[Pass | None] = ContextVar("pass", default=None)
current: Callable[[], Pass | None] = _current.get

# Streamlit would log each call that has no browser to go to.
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").addFilter(lambda record: not current())


@cache
def _script(page: str) -> CodeType:
    path = app_folder() / "pages" / f"{page}.py"
    return compile(path.read_bytes(), path, "exec")


def run(page: str, session: Session, wanted: Collection[str] = ()) -> Pass:
    return call(lambda: exec(_script(page), {}), session, wanted)


def call(act: Callable[[], object], session: Session, wanted: Collection[str] = ()) -> Pass:
    made = Pass(session, wanted)

    def play() -> None:
        _current.set(made)
        with suppress(_Enough):
            act()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(play).result()
    return made


def waits_for(job: Job) -> None:
    if unseen := current():
        unseen.jobs.append(job)
