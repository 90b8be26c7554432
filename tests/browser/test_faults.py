"""Things that go wrong around a real server: its processes are killed, its disk fills, and a second one starts."""

import re
import resource
import subprocess
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.runs import Store
from tests.browser.driver import UNWARMED, Visitor, serving
from tests.waiting import ended, wait_for

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Its log goes nowhere, so that it isn't a file on the full disk."""
    home = tmp_path_factory.mktemp("faults")
    with pytest.MonkeyPatch.context() as patch, serving(home, UNWARMED, stderr=subprocess.DEVNULL) as server:
        patch.setenv("GNNVIZ_HOME", str(home))
        yield server


@pytest.fixture
def tab(browser):
    """Opens tabs. The test fails if any ends on a fault."""
    opened = []

    def opening(server, path):
        opened.append(Visitor(browser, server.url))
        opened[-1].open(path)
        return opened[-1]

    yield opening
    pages = [visitor.page for visitor in opened]
    faults = [page.get_by_text("hit a fault").or_(page.get_by_test_id("stException")).count() for page in pages]
    for page in pages:
        page.close()
    assert not any(faults)


def train(visitor, speed):
    """The new run, once it has done a few epochs."""
    before = Store().runs()
    visitor.choose("Speed", speed)
    visitor.button("Train").click()
    return wait_for(lambda: next((run for run in Store().runs() if run not in before and len(run.history) > 1), 0))


def trains_to_the_end(visitor):
    run = train(visitor, "Full speed")
    wait_for(lambda: run.status.state == "finished")
    visitor.text("Test accuracy").wait_for()


@contextmanager
def full_disk(server):
    """No file of the server or its workers may grow, which the system reports as it does a full disk."""

    def limit(size):
        for process in (parent := psutil.Process(server.pid), *parent.children()):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(0)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


def test_a_killed_worker_fails_its_run_and_the_next_one_starts(app, tab):
    visitor = tab(app, "/train")
    run = train(visitor, "2 epochs/s")
    history = run.history
    psutil.Process(run.status.owner[0]).kill()
    visitor.text("ended early").wait_for()
    assert run.status.state == "failed" and run.history[: len(history)] == history
    visitor.shows("loss", "view.scene.series[0].y.length", len(run.history))
    trains_to_the_end(visitor)


@pytest.mark.skipif(not psutil.LINUX, reason="limits another process's files")
def test_a_full_disk_is_named_and_loses_nothing(app, tab):
    earlier, visitor = gnnviz.train("karate", "gat", epochs=3), tab(app, "/train")
    run = train(visitor, "2 epochs/s")
    unfinished = set(Store().root.rglob("*.part"))  # a killed worker may have left one
    with full_disk(app):
        history = run.history
        visitor.text("Free some space").wait_for()
        assert run.status.state == "failed" and run.history == history
        runs = Store().runs()
        visitor.button("Train").click()
        visitor.text("Can't write").wait_for()
        assert Store().runs() == runs
        tab(app, "/draw").text("Can't write").wait_for()
        tab(app, f"/attention?run={earlier.id}").canvas("attention")
    trains_to_the_end(visitor)
    assert set(Store().root.rglob("*.part")) <= unfinished


def test_a_run_deleted_under_its_viewers(app, tab):
    owner = tab(app, "/train")
    run, finished = train(owner, "2 epochs/s"), gnnviz.train("karate", "gat", epochs=3)
    reader = tab(app, f"/attention?run={finished.id}")
    place = reader.node_at("attention", 0)
    for deleted in (run, finished):
        Store().delete(deleted)
    owner.text("has been deleted").wait_for()
    reader.page.mouse.click(*place)
    reader.text("has been deleted").wait_for()
    reader.button("Train GAT").wait_for()
    trains_to_the_end(owner)
    assert not {run, finished} & set(Store().runs())


def test_two_apps_share_a_store_and_a_killed_one_leaves_no_orphan(app, tab):
    with ExitStack() as stack:
        second = stack.enter_context(serving(Store().root, UNWARMED))
        there = tab(second, "/train")
        finished = train(there, "2 epochs/s")
        here = tab(app, f"/train?run={finished.id}")
        here.choose("Speed", "Full speed")
        for visitor in (here, there):
            visitor.text("Test accuracy").wait_for()
        cut = train(there, "2 epochs/s")
        here.open(f"/train?run={cut.id}")
        here.text(re.compile(r"Epoch \d+ of")).wait_for()

        workers = psutil.Process(second.pid).children(recursive=True)
        assert cut.status.owner[0] in [worker.pid for worker in workers]
        second.kill()
        wait_for(lambda: all(map(ended, workers)))
    here.text("Test accuracy").wait_for()
    assert cut.status.state == "stopped" and cut.status.epochs == len(cut.history) > 1
    here.open(f"/train?run={finished.id}")
    expect(here.text("Test accuracy")).to_contain_text(f"{finished.test:.1%}")
