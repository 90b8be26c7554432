"""Each kind of a board's elements, drawn with Streamlit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial, singledispatch
from itertools import islice
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.exceptions import GnnvizError
from gnnviz.figures.diagram import diagram_html
from gnnviz.phrases import listed
from gnnviz.ui import actions, canvas, downloads, state, text, work
from gnnviz.ui.boards.status import status_line
from gnnviz.views import board, controls
from gnnviz.views.board import Changes, Element, Event

_MOST_MATCHES = 3000


@dataclass
class Rendering:
    """One drawing of a board."""

    view: str  # its name, which keeps its widgets' keys apart from others'
    change: Callable[[Changes], None]
    events: Mapping[str, Callable[[Event], None]]  # the page's own handlers, by the name of a canvas
    stamp: canvas.Stamp | None = None
    linked: bool = False  # the board has several canvases of nodes
    timelines: list[tuple[board.Timeline, DeltaGenerator]] = field(default_factory=list)  # with the room left for each
    bars: int = 0  # of progress, so far

    def all(self, elements: Iterable[Element]) -> None:
        for element in elements:
            draw(element, self)

    def applying(self, changes: Callable[[Any], Changes]) -> Callable[[Any], None]:
        """A callback that changes the options by its value, or says why that is refused."""

        def apply(value: object) -> None:
            try:
                self.change(changes(value))
            except GnnvizError as error:
                state.tell(str(error))

        return apply

    def control(self, widget: Callable[..., object], control: controls.Control, **look: object) -> None:
        key = f"{self.view}-{control.name}"
        state.controlled(widget, control.label, key, control.value, self.applying(control.changes), **look)


@singledispatch
def draw(element: Element, drawing: Rendering) -> None:
    raise TypeError(f"The app can't draw a {type(element).__name__}.")


@draw.register
def _canvas(element: board.Canvas, drawing: Rendering) -> None:
    handler: Any = drawing.applying(element.on_event) if element.on_event else drawing.events.get(element.name)
    canvas.show(
        element.scene,
        element.name,
        element.height,
        handler,
        stamp=drawing.stamp,
        ids=element.ids if drawing.linked else None,
    )


@draw.register
def _timeline(element: board.Timeline, drawing: Rendering) -> None:
    drawing.timelines.append((element, st.container()))


@draw.register
def _plot(element: board.Plot, drawing: Rendering) -> None:
    canvas.plot(element.figure, element.name)


@draw.register
def _table(element: board.DataTable, drawing: Rendering) -> None:
    columns = {name: st.column_config.NumberColumn(format=form) for name, form in element.formats.items()}
    st.dataframe(element.rows, height=element.height, hide_index=True, column_config=columns)


@draw.register
def _text(element: board.Text, drawing: Rendering) -> None:
    if element.style == "heading":
        st.subheader(text.plain(element.words), anchor=False)
    elif element.style == "caption":
        text.caption(element.words)
    else:
        {"info": text.info, "warning": text.warning, "error": text.error}[element.style](element.words)


@draw.register
def _markdown(element: board.Markdown, drawing: Rendering) -> None:
    st.markdown(element.source, text_alignment=element.align, width=element.width, anchors=False)


@draw.register
def _equation(element: board.Equation, drawing: Rendering) -> None:
    with st.container(key="equation", width="content"):
        st.latex(element.latex, width="content")


@draw.register
def _diagram(element: board.NetworkDiagram, drawing: Rendering) -> None:
    st.container(key="diagram").html(diagram_html(element.diagram))


@draw.register
def _metric(element: board.Metric, drawing: Rendering) -> None:
    under: dict[str, Any] = {"delta": element.under or None, "delta_color": "off", "delta_arrow": "off"}
    st.metric(element.label, element.value, help=text.plain(element.help) or None, width=element.width, **under)


@draw.register
def _status(element: board.RunStatus, drawing: Rendering) -> None:
    st.markdown(status_line(element.run), text_alignment=element.align, width=element.width)


@draw.register
def _progress(element: board.Progress, drawing: Rendering) -> None:
    drawing.bars += 1
    show = work.progress_line if element.compact else work.progress_bar
    show(element.answer.job, element.label, f"{drawing.view}-{drawing.bars}")


@draw.register
def _bar(element: board.Bar, drawing: Rendering) -> None:
    st.progress(element.fraction, text.plain(element.words))


@draw.register
def _space(element: board.Space, drawing: Rendering) -> None:
    st.space("stretch")


@draw.register
def _box(element: board.Box, drawing: Rendering) -> None:
    with st.container(key=element.key, gap=element.gap, border=element.border):
        drawing.all(element.items)


@draw.register
def _row(element: board.Row, drawing: Rendering) -> None:
    with st.container(
        key=element.key,
        gap=element.gap,
        horizontal=True,
        vertical_alignment=element.align,
        horizontal_alignment="distribute" if element.spread else "left",
    ):
        drawing.all(element.items)


@draw.register
def _expander(element: board.Expander, drawing: Rendering) -> None:
    with st.expander(element.label, expanded=element.expanded, icon=f":material/{element.icon}:"):
        drawing.all(element.items)


@draw.register
def _columns(element: board.Columns, drawing: Rendering) -> None:
    columns = st.columns(element.shares, gap=element.gap, vertical_alignment=element.align)
    for column, cell in zip(columns, element.cells, strict=True):
        with column:
            drawing.all(cell)


@draw.register
def _popover(element: controls.Popover, drawing: Rendering) -> None:
    key, icon = f"{drawing.view}-{element.name}", f":material/{element.icon}:"
    label = element.label or text.unseen(element.help or "More")
    with st.popover(label, icon=icon, help=element.help, key=key), st.container(width=320):
        drawing.all(element.items)


@draw.register
def _choice(element: controls.Choice, drawing: Rendering) -> None:
    show = partial(drawing.control, control=element, options=list(element.labels), format_func=element.labels.get)
    if element.style == "buttons":
        show(st.segmented_control, required=True, label_visibility="collapsed")
    elif element.style == "radio":
        show(st.radio)
    elif element.style == "slider":
        show(st.select_slider)
    else:
        label = "collapsed" if element.style == "menu" else "visible"
        show(
            st.selectbox,
            label_visibility=label,
            width=element.width,
            filter_mode="fuzzy" if element.searchable else None,
        )


@draw.register
def _choices(element: controls.Choices, drawing: Rendering) -> None:
    labels = element.labels
    drawing.control(
        st.multiselect, element, options=list(labels), format_func=labels.get, placeholder=element.placeholder
    )


@draw.register
def _span(element: controls.Span, drawing: Rendering) -> None:
    stops = element.stops
    drawing.control(st.select_slider, element, options=range(len(stops)), format_func=stops.__getitem__)


@draw.register
def _slider(element: controls.Slider, drawing: Rendering) -> None:
    drawing.control(
        st.slider, element, min_value=element.low, max_value=element.high, step=element.step, format=element.format
    )


@draw.register
def _toggle(element: controls.Toggle, drawing: Rendering) -> None:
    drawing.control(st.toggle, element)


@draw.register
def _number(element: controls.Number, drawing: Rendering) -> None:
    drawing.control(
        st.number_input, element, min_value=-1e30, max_value=1e30, step=1.0, format="%g", width=element.width
    )


def _pages(label: str, *, count: int, default: int, key: str, on_change: Callable[[], None]) -> None:
    st.pagination(count, default=default, key=key, on_change=on_change)


@draw.register
def _pagination(element: controls.Pagination, drawing: Rendering) -> None:
    drawing.control(_pages, element, count=element.count)


@draw.register
def _search(element: controls.Search, drawing: Rendering) -> None:
    look = {"icon": ":material/search:", "label_visibility": "collapsed", "placeholder": element.help, "width": 200}
    drawing.control(st.text_input, element, **look)


@draw.register
def _download(element: controls.Download, drawing: Rendering) -> None:
    downloads.button(element.label, element.content, element.file, f"{drawing.view}-{element.name}", type="tertiary")


@draw.register
def _picker(element: controls.Picker, drawing: Rendering) -> None:
    """Words that match several things narrow the list to those, and pick none."""
    name = f"{drawing.view}-{element.name}-typed"
    typed = state.remembered(name, "")
    narrowed = element.matches(typed) if element.matches and typed else {}
    labels = narrowed or element.labels

    def pick(one: Any) -> Changes:
        state.remember(name, "")
        if one and one not in labels and element.matches:
            if not (found := element.matches(one)):
                raise GnnvizError(f"Nothing is called '{one}'. Try a part of its name.")
            if len(found) > 1:
                state.remember(name, one)
                raise GnnvizError(
                    f"{len(found):,} match '{one}': {listed(list(found.values()), 5)}. Choose one in the list."
                )
            one = next(iter(found))
        return element.on_pick(one) if one else {}

    drawing.control(
        st.selectbox,
        controls.Control(element.name, element.label, None, on_change=pick),
        options=list(islice(labels, _MOST_MATCHES if narrowed else None)),
        format_func=lambda one: labels.get(one, one),
        accept_new_options=element.matches is not None,
        filter_mode="contains" if element.search else "fuzzy",
        icon=":material/search:" if element.search else None,
        placeholder=f"{len(narrowed):,} matches" if narrowed else element.label,
        label_visibility="collapsed",
        width=element.width,
    )


@draw.register
def _button(element: controls.Button, drawing: Rendering) -> None:
    actions.button(
        element.label,
        partial(drawing.change, element.changes),
        f"{drawing.view}-{element.name}",
        repeatable=True,
        icon=element.icon and f":material/{element.icon}:",
        disabled=element.disabled,
        type="tertiary" if element.quiet else "secondary",
    )
