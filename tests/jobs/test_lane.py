"""Whose job comes next. The workers here do nothing until they are told to finish."""

import os
import threading
from types import SimpleNamespace

import pytest

from gnnviz.jobs import lane as lane_module
from gnnviz.jobs.job import Job
from gnnviz.jobs.lane import Lane
from gnnviz.runs import RunControl
from tests.waiting import karate_run, wait_for


class Waiter:
    alive = True

    def perform(self, job):
        job.request.finish.wait()
        return "done", ""

    def close(self):
        pass


@pytest.fixture
def lane():
    started = Lane(Waiter, lambda: 1, spare=1)
    yield started
    for job in started.running():
        finish(job)
    started.close()


def put(lane, key, **more):
    job = Job(SimpleNamespace(key=key, finish=threading.Event()), maker=key[0], **more)
    lane.put(job)
    return job


def finish(job):
    job.request.finish.set()
    job.wait()


def test_makers_take_turns_and_studies_come_last(lane):
    first = put(lane, "a1")
    wait_for(lane.running)
    put(lane, "s1", background=True)
    for key in ("a2", "a3", "b1", "b2", "c1"):
        put(lane, key)
    assert [job.request.key for job in lane.queue()] == ["b1", "c1", "a2", "b2", "a3", "s1"]
    finish(first)
    order = []
    for _ in range(6):
        (job,) = wait_for(lane.running)
        order.append(job.request.key)
        finish(job)
    assert order == ["b1", "c1", "a2", "b2", "a3", "s1"]


def test_a_watched_run_does_not_wait_for_a_study(lane):
    study = put(lane, "s1", background=True)
    wait_for(lane.running)
    waiting, watched = put(lane, "s2", background=True), put(lane, "a1")
    wait_for(lambda: watched.state == "running")
    assert (study.state, lane.queue()) == ("running", [waiting])


def test_runs_left_paused_cannot_hold_every_worker(lane):
    runs = [karate_run(RunControl(until=0)) for _ in range(2)]
    for run in runs:
        run.update(state="paused")
        job = put(lane, "a", run=run)
        wait_for(lambda job=job: job.state == "running")
    long_ago = (runs[1].folder / "control.json").stat().st_mtime - 2 * lane_module.PAUSED_SECONDS
    os.utime(runs[1].folder / "control.json", (long_ago, long_ago))
    assert not any(run.control.stop for run in runs)  # while nobody waits
    put(lane, "b1")
    wait_for(lambda: runs[1].control.stop)
    assert not runs[0].control.stop


def test_closing_stops_every_run_and_waits_for_those_that_began():
    class Trainer(Waiter):
        def perform(self, job):
            wait_for(lambda: job.run.control.stop)
            job.run.update(state="stopped", best_epoch=1)
            return "done", ""

    lane, runs = Lane(Trainer, lambda: 1), [karate_run(), karate_run()]
    jobs = [put(lane, "a", run=run) for run in runs]
    wait_for(lane.running)
    lane.close()
    assert [(run.status.state, run.status.best_epoch) for run in runs] == [("stopped", 1), ("stopped", None)]
    assert all(job.lost for job in jobs)  # so a study doesn't take them for its results
