"""A table of any length on a board: searched over all its rows, shown a page at a time, and downloaded whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from gnnviz.analysis import tables
from gnnviz.analysis.tables import Table
from gnnviz.figures import tables as figures
from gnnviz.figures.types import TableColumn
from gnnviz.views.board import Canvas, Changes, Element, Event, Row, Space
from gnnviz.views.controls import Download, Pagination, Search

PAGE_ROWS = 50
_SHARES = ("probability", "confidence", "doubt")
_HELP = "Search words, or column>5"


def plain_columns(page: Table) -> list[TableColumn]:
    def column(heading: str, values: np.ndarray) -> TableColumn:
        if values.dtype == object or heading == "id":
            return figures.words(heading, values)
        if heading in _SHARES and (values <= 1).all():
            return figures.bars(heading, values, 1, unit="percent")
        return figures.numbers(heading, values)

    return [column(*each) for each in page.items()]


def listing(
    name: str,
    table: Table,
    query: str,
    page: int,
    height: str,
    *,
    on_row: Callable[[int], Changes] | None = None,
    columns: Callable[[Table], list[TableColumn]] = plain_columns,
    marked: np.ndarray | None = None,
    controls: Sequence[Element] = (),
    note: str = "",
) -> list[Element]:
    """Its options are ``<name>_search`` and ``<name>_page``. ``on_row`` and ``marked`` go by the rows of the whole table."""
    found, total = tables.matching(table, query), tables.length(table)
    pages = max(-(-len(found) // PAGE_ROWS), 1)
    turner = Pagination(f"{name}_page", "Page", min(page, pages), pages)
    rows = found[(turner.value - 1) * PAGE_ROWS :][:PAGE_ROWS]
    said = (
        f"{len(found):,} of {total:,} rows match." if query.strip() else f"{total:,} rows." * (pages > 1 or not total)
    )
    scene = figures.table(
        "",
        columns(tables.taken(table, rows)),
        keys=[str(row) for row in rows] if on_row else None,
        strong=[] if marked is None else np.flatnonzero(marked[rows]).tolist(),
        note=f"{said} {note}".strip(),
    )

    def clicked(event: Event) -> Changes:
        return on_row(row) if on_row and 0 <= (row := int(event["key"])) < total else {}

    search = Search(
        f"{name}_search", "Search", query, _HELP, on_change=lambda words: {f"{name}_search": words, turner.name: 1}
    )
    downloads = [
        Download(f"{name}-csv", "CSV", f"{name}.csv", lambda: tables.as_csv(tables.taken(table, found))),
        Download(f"{name}-latex", "LaTeX", f"{name}.tex", lambda: tables.as_latex(tables.taken(table, found))),
    ]
    head = Row([*controls, search, Space(), *downloads], f"{name}-head", gap="xsmall")
    return [head, Canvas(name, scene, height, clicked), *[turner] * (pages > 1)]
