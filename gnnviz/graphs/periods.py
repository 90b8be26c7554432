"""The edges' times in periods that a person can step through: days, months, or plain numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gnnviz.caching import while_alive
from gnnviz.graphs.edge_table import EdgeTable

MOST_PERIODS = 1000
# NumPy's units from coarse to fine, each with the unit that it is written in.
_CALENDAR = {"Y": "Y", "M": "M", "D": "D", "h": "m", "m": "m", "s": "s"}


@dataclass(frozen=True, eq=False)
class Periods:
    """Those that hold an edge, in order."""

    names: list[str]  # dates are in UTC
    firsts: np.ndarray  # the earliest time in each
    lasts: np.ndarray

    def within(self, times: tuple[float, float] | None) -> tuple[int, int]:
        """The first and the last period of a range of times, or of them all."""
        last = len(self.names) - 1
        if times is None:
            return 0, last
        low = min(int(np.searchsorted(self.lasts, times[0])), last)
        return low, max(low, int(np.searchsorted(self.firsts, times[1], "right")) - 1)

    def written(self, times: tuple[float, float] | None = None) -> str:
        """A range of times in words: '2016-03 to 2016-09'."""
        return " to ".join(dict.fromkeys(self.names[place] for place in self.within(times)))


@while_alive
def periods(table: EdgeTable) -> Periods | None:
    """As fine as ``MOST_PERIODS`` allows. ``None`` if no edge has a time."""
    if table.times is None or np.isnan(table.times).all():
        return None
    times = np.unique(table.times[~np.isnan(table.times)])
    starts, names = _of_dates(times) if table.dated else _of_numbers(times)
    return Periods(names, times[starts], times[np.r_[starts[1:], len(times)] - 1])


def _starts(ascending: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])


def _of_dates(times: np.ndarray) -> tuple[np.ndarray, list[str]]:
    dates, unit = np.floor(times).astype("datetime64[s]"), "Y"
    for finer in _CALENDAR:
        if (count := len(_starts(dates.astype(f"datetime64[{finer}]")))) > MOST_PERIODS:
            break
        unit = finer
        if finer not in "YM" and count == len(times):  # a finer unit would only add digits
            break
    rounded = dates.astype(f"datetime64[{unit}]")
    starts = _starts(rounded)
    return starts, [str(date).replace("T", " ") for date in rounded[starts].astype(f"datetime64[{_CALENDAR[unit]}]")]


def _of_numbers(times: np.ndarray) -> tuple[np.ndarray, list[str]]:
    if len(times) > MOST_PERIODS:
        power = int(np.ceil(np.log10(np.ptp(times) / (MOST_PERIODS - 1))))
        times = np.round(np.floor(times / 10.0**power) * 10.0**power, -power)
    starts = _starts(times)
    return starts, [np.format_float_positional(time, trim="-") for time in times[starts]]
