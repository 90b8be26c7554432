"""The tour's pictures, prepared as the app prepares them."""

from contextlib import closing, suppress

import pytest

from gnnviz.decks import Pending, tour
from gnnviz.decks.preparing import Preparer, dataset_of
from gnnviz.jobs import Pool
from gnnviz.ui.present.views import VIEWS
from tests.waiting import wait_for

SLIDES = {slide.id: slide for slide in tour().slides}


@pytest.fixture(scope="module")
def show():
    """``show(id, **settings)`` is a slide's picture. Runs that the suite's store already holds aren't trained again."""
    with closing(Pool()) as pool:
        preparer = Preparer(pool, VIEWS)
        preparer.open(tour(), 0)

        def picture(name, **settings):
            def ready():
                with suppress(Pending):
                    return preparer.picture(SLIDES[name], SLIDES[name].settings | settings)

            return wait_for(ready)

        yield picture
        wait_for(lambda: not preparer.preparing)


def graph_of(name, subject="graph"):
    return dataset_of(SLIDES[name].subjects[subject]).graph


def stops(name, control):
    return next(one.stops for one in SLIDES[name].controls if one.name == control)


def readings(picture):
    """Its numbers, from left to right."""
    return [reading.value for panel in picture.panels for reading in panel.readings]


def values(panel):
    return panel.scene["fill"]["values"]
