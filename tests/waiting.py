"""For tests in which other processes do the work."""

import os
import subprocess
import time
from contextlib import contextmanager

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


@contextmanager
def read_only(folder):
    """Yields the start of a command that can't write in the folder. Root could, so it gives up that privilege."""
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        yield ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") * (os.geteuid() == 0)
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
