"""A view in a notebook's cell. The kernel builds its board anew for each change, and does any job itself."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from pydantic import ValidationError

from gnnviz import files
from gnnviz.exceptions import GnnvizError
from gnnviz.exports.modules import ASSETS, modules, styles
from gnnviz.figures.encoding import encode
from gnnviz.graphs import Dataset
from gnnviz.jobs import Job, Request
from gnnviz.notebook.tree import tree_of
from gnnviz.phrases import listed
from gnnviz.runs import Run
from gnnviz.studies import Study
from gnnviz.views import controls
from gnnviz.views.board import Board, Changes, Element, R, Text
from gnnviz.views.registry import VIEWS
from gnnviz.views.results import RESULTS
from gnnviz.views.view import Context, View

_BY_PAGE = {"train": "training", "inspect": "inspection"}
_OFFERED = {name: view for name, view in VIEWS.items() if view.page not in ("present", "compare") and name != "preview"}
_OFFERED |= {RESULTS.name: RESULTS}


class _Kernel:
    """Does each job at once."""

    def compute(self, request: Request[R]) -> Job[R]:
        try:
            if not request.done:
                request.compute()
        except GnnvizError as error:
            return Job(request, state="failed", message=str(error))
        return Job(request, state="done")


@cache
def _script() -> str:
    packed = {"sources": modules("notebook/elements.js"), "style": styles("notebook/notebook.css")}
    return f"const packed = {json.dumps(packed)};\n" + (ASSETS / "notebook.js").read_text(encoding="utf-8")


def _view_of(subject: Dataset | Run | Study, name: str | None) -> View:
    if isinstance(subject, Study):
        return VIEWS[subject.plan.kind]
    name = name or ("training" if isinstance(subject, Run) else "graph")
    if (view := _OFFERED.get(_BY_PAGE.get(name, name))) is None:
        raise GnnvizError(f"There is no view called '{name}'. Choose one of: {', '.join(_OFFERED)}.")
    return view


class BoardWidget(anywidget.AnyWidget):
    """``selection`` has the ids of the selected nodes, and can be set or observed."""

    selection = traitlets.List(traitlets.CUnicode())
    _board = traitlets.Dict().tag(sync=True)
    _arrays = traitlets.Dict().tag(sync=True)  # by hash. They change seldom, and so are sent apart

    def __init__(self, subject: Dataset | Run | Study, view: str | None = None, **options: object) -> None:
        self._view, self._answered, self._files = _view_of(subject, view), 0, list[Path]()
        dataset = subject if isinstance(subject, Dataset) else subject.dataset
        run, study = (subject if isinstance(subject, kind) else None for kind in (Run, Study))
        self._context = Context(_Kernel(), dataset, run, study=study)  # type: ignore[arg-type]
        self._options = self._changed(self._view.options(), options)
        self._built = self._view.board(self._context, self._options)
        self._esm = _script()
        super().__init__(selection=list(self._options.selection))
        self._draw()
        self.observe(lambda change: self._select(tuple(change["new"])), "selection")
        self.on_msg(lambda _, message, buffers: self._hear(message, buffers))

    def __repr__(self) -> str:
        return f"<gnnviz view {self._view.name!r} of {self._context.run or self._context.dataset!r}>"

    @property
    def options(self) -> dict[str, Any]:
        """What has been chosen, such as the ``epoch`` and the ``layer``."""
        return dict(self._options.as_shown(self._built))

    @property
    def figures(self) -> list[str]:
        """The names that ``save`` takes."""
        return list(self._built.canvases)

    def set(self, **options: object) -> None:
        """Change some ``options``."""
        changed = self._changed(self._options, options)
        self._built, self._options = self._view.board(self._context, changed), changed
        self.selection = list(changed.selection)
        self._draw()

    def save(self, path: str | Path, figure: str | None = None) -> None:
        """Have a figure, by default the first, written as SVG or PNG. The browser draws it, so that happens after the cell."""
        path, name = Path(path).resolve(), figure or next(iter(self.figures), "")
        if path.suffix.lower() not in (".svg", ".png") or not path.parent.is_dir():
            raise GnnvizError(f"Can't write {path}. Name an .svg or a .png file in a folder that exists.")
        if name not in self.figures:
            raise GnnvizError(f"This view has no figure '{name}'. Choose one of: {listed(self.figures, 12)}.")
        self._files.append(path)
        asked = {"number": len(self._files) - 1, "name": name, "format": path.suffix[1:].upper()}
        self._board = self._board | {"saving": [*self._board.get("saving", ()), asked]}

    def _changed(self, options: Any, changes: Changes) -> Any:
        if isinstance(wanted := changes.get("selection"), str | int | list | tuple):
            changes = {
                **changes,
                "selection": tuple(map(str, wanted if isinstance(wanted, list | tuple) else [wanted])),
            }
        try:
            return options.changed(changes)
        except ValidationError as error:
            fault, known = error.errors()[0], ", ".join(type(options).model_fields)
            raise GnnvizError(
                f"The option '{fault['loc'][0]}' can't be {fault['input']!r}. The options are: {known}."
            ) from None

    def _select(self, selection: tuple[str, ...]) -> None:
        if selection != self._options.selection:
            self.set(selection=selection)

    def _draw(self, notice: str = "") -> None:
        arrays: dict[str, bytes] = {}

        def publish(content: bytes) -> str:
            arrays[key := hashlib.sha256(content).hexdigest()[:32]] = content
            return key

        shown = [*[Text(notice, "error")] * bool(notice), *self._built.body]
        content = encode({"toolbar": tree_of(self._built.toolbar), "body": tree_of(shown)}, publish)
        with self.hold_sync():
            self._arrays = self._arrays if arrays.keys() <= self._arrays.keys() else arrays
            saving = self._board.get("saving", [])
            self._board = content | {
                "answered": self._answered,
                "subject": self._context.dataset.name,
                "saving": saving,
            }

    def _hear(self, message: Mapping[str, Any], buffers: list[bytes]) -> None:
        if "saved" in message:
            waiting = self._board["saving"]
            if any(each["number"] == message["saved"] for each in waiting):
                with files.replacing(self._files[message["saved"]]) as file:
                    file.write(buffers[0])
                self._board = self._board | {"saving": [each for each in waiting if each["number"] != message["saved"]]}
            return
        self._answered = message["number"]
        try:
            self.set(**_changes(self._built, message, self))
        except GnnvizError as error:
            self._draw(str(error))


def _changes(board: Board, message: Mapping[str, Any], widget: BoardWidget) -> Changes:
    """What a click in the cell changes."""
    name, value = message["name"], message.get("value")
    if "event" in message:
        if name == "timeline":
            return {"epoch": message["event"].get("epoch")} if "playing" in message["event"] else {}
        canvas = board.canvases.get(name)
        return canvas.on_event(message["event"]) if canvas and canvas.on_event else {}
    kinds = (controls.Control, controls.Picker, controls.Button, controls.Download)
    found = next((each for each in board.find(Element) if isinstance(each, kinds) and each.name == name), None)
    if isinstance(found, controls.Choice):
        return found.changes(list(found.labels)[int(message["value"])])
    if isinstance(found, controls.Picker):
        return _picked(found, str(value)) if value else {}
    if isinstance(found, controls.Download):
        widget.send({"file": found.file}, [found.content()])
    if isinstance(found, controls.Control):
        return found.changes(value)
    return found.changes if isinstance(found, controls.Button) else {}


def _picked(picker: controls.Picker[Any], words: str) -> Changes:
    exact = {one: label for one, label in picker.labels.items() if words in (label, one)}
    near = {one: label for one, label in picker.labels.items() if words.casefold() in label.casefold()}
    if len(found := exact or (picker.matches(words) if picker.matches else near)) != 1:
        raise GnnvizError(f"{len(found):,} match '{words}'. {listed(list(found.values()), 5)}")
    return picker.on_pick(next(iter(found)))
