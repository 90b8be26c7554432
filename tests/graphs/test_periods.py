import numpy as np
import pytest

from gnnviz.graphs import EdgeTable
from gnnviz.graphs.periods import periods

DAY = 86_400


def periods_of(times, dated=False):
    return periods(EdgeTable(np.zeros((2, len(times))), times=np.array(times), dated=dated))


@pytest.mark.parametrize(
    ("times", "dated", "count", "written"),
    [
        ([2019, 2021, np.nan, 2019], False, 2, "2019 to 2021"),
        (np.arange(5000) / 1000, False, 500, "0 to 4.99"),
        ([-DAY, 0, 31 * DAY], True, 3, "1969-12-31 to 1970-02-01"),
        ([90, 95], True, 2, "1970-01-01 00:01:30 to 1970-01-01 00:01:35"),
        (np.arange(0, 3 * DAY, 7), True, 72, "1970-01-01 00:00 to 1970-01-03 23:00"),
        (np.arange(1461) * DAY, True, 48, "1970-01 to 1973-12"),
        ([0], True, 1, "1970-01-01"),
    ],
)
def test_periods_are_as_fine_as_a_slider_can_take(times, dated, count, written):
    found = periods_of(times, dated)
    assert (len(set(found.names)), len(found.firsts), found.written()) == (count, count, written)


def test_a_range_of_times_finds_its_periods_again():
    months = periods_of(np.arange(1461) * DAY, dated=True)
    assert (months.firsts[1], months.lasts[2]) == (31 * DAY, 89 * DAY)
    assert months.within((31 * DAY, 89 * DAY)) == (1, 2) and months.within((1e12, 2e12)) == (47, 47)
    assert periods_of([np.nan]) is None
