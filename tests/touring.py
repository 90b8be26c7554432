"""The tour's boards, prepared as the app prepares them."""

import pytest

from gnnviz.decks import tour
from gnnviz.decks.preparer import Preparer, dataset_of
from tests.inline import InlinePool
from tests.waiting import wait_for

SLIDES = {slide.id: slide for slide in tour().slides}


@pytest.fixture(scope="module")
def show():
    """``show(id, **options)`` is a slide's board. Runs that the suite's store already holds aren't trained again."""
    preparer = Preparer(InlinePool())
    preparer.open(tour(), 0)
    while left := preparer.preparing:
        wait_for(lambda: preparer.preparing < left)
    return lambda name, **options: preparer.board(SLIDES[name], SLIDES[name].options | options)


def graph_of(name, subject="graph"):
    return dataset_of(SLIDES[name].subjects[subject]).graph


def stops(name, control):
    return next(one.stops for one in SLIDES[name].controls if one.name == control)


def readings(board):
    """Its numbers, from left to right."""
    return [reading.value for panel in board.panels for reading in panel.readings]


def values(panel):
    return panel.scene["fill"]["values"]
