"""A board as plain data, which ``assets/canvas/notebook/elements.js`` draws."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import singledispatch
from typing import Any

import numpy as np

from gnnviz.analysis.assessment import written_test
from gnnviz.exports.mathml import mathml
from gnnviz.figures import charts, tables
from gnnviz.figures.types import Fixed
from gnnviz.scoring.metrics import METRIC_NAMES, format_score
from gnnviz.views import board, controls
from gnnviz.views.board import Element
from gnnviz.views.listing import plain_columns

Node = dict[str, Any]

# A cell is as tall as a window of this height.
_WINDOW = "660px"


def tree_of(elements: Iterable[Element]) -> list[Node]:
    """What only makes sense on a page is left out."""
    return [node for node in map(_node, elements) if node]


@singledispatch
def _node(element: Element) -> Node:
    return {}


def _words(words: str, style: str) -> Node:
    return {"type": "words", "style": style, "spans": [words]} if words else {}


def _picture(name: str, scene: object, height: str, ids: np.ndarray | None = None) -> Node:
    found = {"type": "canvas", "name": name, "scene": scene, "height": height.replace("100vh", _WINDOW)}
    return found | {"ids": None if ids is None else Fixed(ids)}


@_node.register
def _canvas(element: board.Canvas) -> Node:
    return _picture(element.name, element.scene, element.height, element.ids)


@_node.register
def _timeline(element: board.Timeline) -> Node:
    scene = {name: getattr(element, name) for name in ("epochs", "place", "live", "best", "brisk")}
    return _picture("timeline", scene | {"kind": "timeline", "identity": element.run.id, "playing": False}, "32px")


@_node.register
def _plot(element: board.Plot) -> Node:
    layout, traces = element.figure.layout, element.figure.data
    lines = [charts.series("", each.x, each.y, style="points" if each.mode == "markers" else "line") for each in traces]
    axes = (charts.axis(axis.title.text or "") for axis in (layout.xaxis, layout.yaxis))
    return _picture(element.name, charts.chart(next(axes), next(axes), lines, legend=False), "360px")


@_node.register
def _table(element: board.DataTable) -> Node:
    page = {
        str(name): each.to_numpy(None if each.dtype.kind in "iuf" else object) for name, each in element.rows.items()
    }
    return _picture("table", tables.table("", plain_columns(page)), f"{element.height}px")


@_node.register
def _text(element: board.Text) -> Node:
    return _words(element.words, element.style)


@_node.register
def _markdown(element: board.Markdown) -> Node:
    """Every second span is bold. Views write no other Markdown but headings, lists, badges and lines of formulas."""
    if element.source.startswith("$"):
        formulas = [{"type": "equation", "tree": mathml(latex)} for latex in element.source.split("$")[1::2]]
        return {"type": "box", "style": "", "children": formulas}
    source = re.sub(r"^:\w+-badge\[(.*)\]$", r"**\1**", element.source)
    spans = re.split(r"(?<!\\)\*\*", source.removeprefix("#### "))
    style = "heading" if element.source.startswith("#### ") else element.align
    return {"type": "words", "style": style, "spans": [re.sub(r"\\(.)", r"\1", span) for span in spans]}


@_node.register
def _equation(element: board.Equation) -> Node:
    return {"type": "equation", "tree": mathml(element.latex)}


@_node.register
def _metric(element: board.Metric) -> Node:
    return {"type": "words", "style": "metric", "spans": [element.label, element.value, element.under]}


@_node.register
def _status(element: board.RunStatus) -> Node:
    run, status = element.run, element.run.status
    if status.active:
        score = run.history[-1].get("validation_score") if run.history else None
        scored = (
            "" if score is None else f" · validation {METRIC_NAMES[status.metric]} {format_score(status.metric, score)}"
        )
        return _words(f"Epoch {len(run.history)}{scored}", "right")
    if run.test is None:
        return _words(status.error or "Nothing was held out that can be scored.", "right")
    return _words(f"Test {METRIC_NAMES[status.metric]} {written_test(run)} at epoch {status.best_epoch}", "right")


@_node.register
def _progress(element: board.Progress) -> Node:
    return _words(f"{element.label}: {element.answer.job.message}", "error")


@_node.register
def _bar(element: board.Bar) -> Node:
    return _words(element.words, "info")


@_node.register
def _space(element: board.Space) -> Node:
    return {"type": "box", "style": "space", "children": []}


@_node.register
def _box(element: board.Box) -> Node:
    return {"type": "box", "style": "row" if isinstance(element, board.Row) else "", "children": tree_of(element.items)}


@_node.register
def _columns(element: board.Columns) -> Node:
    cells = [{"type": "box", "style": "", "children": tree_of(cell)} for cell in element.cells]
    return {"type": "box", "style": "columns", "shares": list(element.shares), "children": cells}


@_node.register
def _folded(element: board.Expander | controls.Popover) -> Node:
    label = element.label or getattr(element, "help", "") or "More"
    return {"type": "folded", "label": label, "children": tree_of(element.items)}


def _control(kind: str, element: Any, /, **more: object) -> Node:
    return {"type": kind, "name": element.name, "label": element.label, **more}


@_node.register
def _choice(element: controls.Choice) -> Node:
    labels, place = list(element.labels.values()), list(element.labels).index(element.value)
    if element.style == "slider":
        return _control("slider", element, value=place, low=0, high=len(labels) - 1, step=1, labels=labels)
    return _control("buttons" if element.style in ("buttons", "radio") else "menu", element, value=place, labels=labels)


@_node.register
def _slider(element: controls.Slider) -> Node:
    single = not isinstance(element.value, tuple)
    return (
        _control("slider", element, value=element.value, low=element.low, high=element.high, step=element.stride)
        if single
        else {}
    )


@_node.register
def _toggle(element: controls.Toggle) -> Node:
    return _control("input", element, kind="checkbox", value=element.value)


@_node.register
def _number(element: controls.Number | controls.Pagination) -> Node:
    label = {"label": f"Page, of {element.count}"} if isinstance(element, controls.Pagination) else {}
    return _control("input", element, kind="number", value=element.value) | label


@_node.register
def _search(element: controls.Search) -> Node:
    return _control("input", element, kind="search", value=element.value)


@_node.register
def _picker(element: controls.Picker) -> Node:
    return _control(
        "input", element, kind="search", value="", labels=Fixed(np.array(list(element.labels.values()), object))
    )


@_node.register
def _button(element: controls.Button | controls.Download) -> Node:
    return _control("button", element, disabled=getattr(element, "disabled", False))
