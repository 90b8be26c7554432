"""A column of times as numbers: seconds since 1970 for dates, and otherwise as they stand, such as steps or years."""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.cells import NO_NUMBER, empty, matches, numbers
from gnnviz.graphs.readers.questions import Question, Reading
from gnnviz.graphs.readers.roles import Roles

_SAMPLE = 1_000
_PLAIN_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9:]+)?$"
_YEAR_FIRST = r"^[0-9]{4}[-/.][0-9]{1,2}([-/.][0-9]{1,2}([ T].*)?)?$"
_YEAR_LAST = r"^[0-9]{1,2}([-/][0-9]{1,2}[-/]|\.[0-9]{1,2}\.)([0-9]{4}|[0-9]{2})([ ,T].*)?$"
_WITH_MONTH = r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ ,-]+([0-9]{1,2}[ ,].*)?[0-9]{2,4}\b"
_SERIAL_1970 = 25_569  # spreadsheets count days, and save that count where a date has lost its format
_EPOCH = (5e8, 4e9)  # 1985 to 2096, in seconds


@dataclass(frozen=True, eq=False)
class Times:
    values: np.ndarray  # NaN where there is none
    bad: np.ndarray  # which cells hold something else
    dated: bool


def ticks_of(values: np.ndarray) -> float | None:
    """How many of these make a second, if they all count from 1970 in seconds, milliseconds or finer."""
    known = values[~np.isnan(values)]
    fits = (t for t in (1, 1e3, 1e6, 1e9) if len(known) and _EPOCH[0] * t < known.min() <= known.max() < _EPOCH[1] * t)
    return next(fits, None)


def look_like_times(cells: pa.Array) -> bool:
    """Whether the content alone says so: written dates, or timestamps that seldom repeat, as long ids would."""
    sample = cells[:_SAMPLE].filter(~empty(cells[:_SAMPLE]))
    if len(sample) and matches(sample, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_WITH_MONTH}").mean() > 0.9:
        return True
    values, bad = numbers(sample)
    return not bad.any() and ticks_of(values) is not None and np.ptp(values[~np.isnan(values)]) < np.nanmin(values)


def read_times(name: str, cells: pa.Array, decimal: str, day_first: bool | None) -> Times:
    """Dates without a zone are taken as UTC. Asks if days and months could be either way round."""
    if len(cells) and matches(cells[:_SAMPLE], _PLAIN_ISO).all():
        with suppress(pa.ArrowInvalid):  # for a cell further down; the general way below is several times slower
            seconds = cells.cast(pa.timestamp("s")).cast(pa.int64()).to_numpy().astype(float)
            return Times(seconds, np.zeros(len(cells), dtype=bool), dated=True)
    values, bad = numbers(cells, decimal)
    if bad.sum() <= np.isfinite(values).sum() and not matches(cells[:_SAMPLE], _YEAR_LAST).any():
        if ticks := ticks_of(values):
            return Times(values / ticks, bad, dated=True)
        known = values[~np.isnan(values)]
        if "date" in words.tokens(name) and ((known > _SERIAL_1970) & (known < 3 * _SERIAL_1970)).all():
            return Times((values - _SERIAL_1970) * 86_400, bad, dated=True)
        if not matches(cells.filter(~empty(cells)), r"^(19|20)[0-9]{2}[01][0-9][0-3][0-9]$").all():
            return Times(values, bad, dated=False)
    encoded = cells.dictionary_encode()
    distinct, rows = encoded.dictionary, encoded.indices.to_numpy()
    if day_first is None and matches(distinct, _YEAR_LAST).any():
        day_first = _day_first(name, distinct.filter(matches(distinct, _YEAR_LAST)))
    seconds = np.empty(len(distinct))
    for chosen, order in ((year_last := matches(distinct, _YEAR_LAST), bool(day_first)), (~year_last, False)):
        seconds[chosen] = _seconds(distinct.filter(chosen), day_first=order)
    blank = np.array([distinct[row].as_py().casefold() in NO_NUMBER for row in np.flatnonzero(np.isnan(seconds))], bool)
    bad = np.isnan(seconds)
    bad[bad] = ~blank
    return Times(seconds[rows], bad[rows], dated=True)


def _seconds(dates: pa.Array, *, day_first: bool) -> np.ndarray:
    import pandas as pd

    form = "ISO8601" if matches(dates, r"^$|^[0-9]{4}-[0-9]{2}").all() else "mixed"
    with warnings.catch_warnings(action="ignore"):
        parsed = pd.to_datetime(dates.to_pandas(), format=form, dayfirst=day_first, utc=True, errors="coerce")
    return ((parsed - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy(dtype=float)


def _day_first(name: str, dates: pa.Array) -> bool:
    over_twelve = r"(1[3-9]|[23][0-9])[-/.]"
    if matches(dates, rf"^{over_twelve}|^[0-9]+\.").any():
        return True
    if matches(dates, rf"^[0-9]+[-/]{over_twelve}").any():
        return False
    readings = [Reading(f"the {part} first", Roles(day_first=part == "day")) for part in ("day", "month")]
    raise Question(f"The dates in '{name}', such as '{dates[0]}', could have the day or the month first.", readings)
