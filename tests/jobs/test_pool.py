import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import gnnviz
from gnnviz import files
from gnnviz.jobs import Pool, cache
from gnnviz.jobs import pool as pool_module
from gnnviz.runs import Control, Store
from tests.waiting import ended, karate_run, wait_for


@pytest.fixture(scope="module")
def pool():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(pool_module.WORKERS, "training", 1)
        patch.setattr(pool_module, "SPARE_WORKERS", 0)
        started = Pool()
        yield started
        started.close()


def test_a_worker_trains_exactly_as_the_api_does(pool):
    run = karate_run(epochs=15)
    job = pool.train(run, "cpu")
    wait_for(lambda: not job.active)
    assert run.history == gnnviz.train("karate", epochs=15, device="cpu").history


def test_queue_analysis_and_a_killed_worker(pool):
    held, cancelled, following = karate_run(Control(until=2)), karate_run(), karate_run(epochs=2)
    for run in (held, cancelled, following):
        pool.train(run)
    wait_for(lambda: held.status.state == "paused")
    pool.stop_run(cancelled)
    assert (cancelled.status.state, pool.place(following)) == ("stopped", 1)

    arguments = {"dataset": Store().keep(gnnviz.load("communities:nodes=700"))}
    wait_for(lambda: pool.compute("graphs.layout", **arguments).state == "done")  # while training is held up
    assert files.read_arrays(cache.result_path(cache.key_of("graphs.layout", arguments)))["positions"].shape == (700, 2)

    psutil.Process(held.status.owner[0]).kill()
    wait_for(lambda: following.status.state == "finished")
    assert (held.status.state, len(held.history)) == ("failed", 2)


def test_a_job_can_be_stopped_and_a_failure_is_a_sentence(pool):
    job = pool.compute("graphs.layout", dataset=Store().keep(gnnviz.load("communities:nodes=6000")))
    wait_for(lambda: job.message)
    pool.stop(job)
    assert pool.compute(job.work, **job.arguments).state == "stopped"
    failing = pool.compute("graphs.layout", dataset="nothing")
    wait_for(lambda: not failing.active)
    assert (failing.state, failing.message) == ("failed", "'nothing' is not the id of a stored graph.")


def test_workers_end_with_their_parent():
    code = "from gnnviz.jobs import Pool; Pool().warm(); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1, cwd=Path(__file__).parents[2]) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(workers) == 2

    wait_for(lambda: all(map(ended, workers)))


def test_the_cache_is_bounded(home, monkeypatch):
    import numpy as np

    monkeypatch.setattr(cache, "CACHE_BYTES", 25_000)
    for key in "abcde":
        cache.store(key, {"x": np.zeros(1000)})
    assert len(list((home / "cache").iterdir())) == 3 and cache.result_path("e").exists()
