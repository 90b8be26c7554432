"""For tests in which other processes do the work."""

import time

import psutil

import gnnviz
from gnnviz.recipes import make_recipe
from gnnviz.runs import Store


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def karate_run(control=None, maker="", **settings):
    """A queued run."""
    dataset = gnnviz.load("karate")
    return Store().create(dataset, make_recipe(dataset, **settings), control, maker=maker)
