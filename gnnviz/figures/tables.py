"""Small tables for the canvas: those that move, or that are clicked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from gnnviz.figures import palette
from gnnviz.figures.types import ColumnOptions, ColumnStyle, Fill, TableColumn, TableOptions, TableScene

MOST_CHANNELS = 64


def table(title: str, columns: Sequence[TableColumn], **more: Unpack[TableOptions]) -> TableScene:
    signs = [palette.DIVERGING[1], palette.DIVERGING[-2]]
    return {"kind": "table", "title": title, "columns": list(columns), "signs": signs, **more}


def words(heading: str, values: Iterable[object], colors: Sequence[str] | None = None) -> TableColumn:
    return {"heading": heading, "style": "text", "values": [str(value) for value in values], "colors": colors}


def numbers(
    heading: str,
    values: ArrayLike,
    style: ColumnStyle = "number",
    full: float | None = None,
    **more: Unpack[ColumnOptions],
) -> TableColumn:
    """NaN leaves a cell empty."""
    return {"heading": heading, "style": style, "values": np.asarray(values, dtype=float), "full": full, **more}


def bars(heading: str, values: ArrayLike, full: float | None = None, **more: Unpack[ColumnOptions]) -> TableColumn:
    return numbers(
        heading, values, "bar", full=full or float(np.nanmax(np.asarray(values, dtype=float), initial=0)) or 1, **more
    )


def vectors(heading: str, rows: Sequence[np.ndarray]) -> TableColumn:
    """Shaded on one scale. The heading says so where only the first channels are shown."""
    widest, shown = max(map(len, rows)), [np.asarray(row[:MOST_CHANNELS], dtype=float) for row in rows]
    heading += f" (the first {MOST_CHANNELS} of {widest:,} channels)" * (widest > MOST_CHANNELS)
    full = max(float(np.abs(row).max(initial=0)) for row in shown) or 1
    return {"heading": heading, "style": "vector", "values": shown, "full": full}


def colors_of(fill: Fill, rows: Iterable[int]) -> list[str]:
    return [fill["colors"][fill["index"][row]] for row in rows]
