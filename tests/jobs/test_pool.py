import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import gnnviz
from gnnviz.jobs import Pool, cache
from gnnviz.jobs import pool as pool_module
from gnnviz.jobs.local import LocalWorker
from gnnviz.jobs.work.graphs import layout
from gnnviz.runs import RunControl, Store
from tests.waiting import ended, karate_run, read_only, wait_for

ROOT = Path(__file__).parents[2]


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
    held, cancelled, following = karate_run(RunControl(until=2)), karate_run(), karate_run(epochs=2)
    for run in (held, cancelled, following):
        pool.train(run)
    wait_for(lambda: held.status.state == "paused")
    pool.stop_run(cancelled)
    assert (cancelled.status.state, pool.place(following)) == ("stopped", 1)

    request = layout(Store().keep(gnnviz.load("communities:nodes=700")))
    wait_for(lambda: pool.compute(request).state == "done")  # while training is held up
    assert request.result().shape == (700, 2)

    psutil.Process(held.status.owner[0]).kill()
    wait_for(lambda: following.status.state == "finished")
    assert (held.status.state, len(held.history)) == ("failed", 2)


def test_a_job_can_be_stopped_and_a_failure_is_a_sentence(pool):
    job = pool.compute(layout(Store().keep(gnnviz.load("communities:nodes=6000"))))
    wait_for(lambda: job.message)
    pool.stop(job)
    assert pool.compute(job.request).state == "stopped"
    failing = pool.compute(layout("nothing"))
    wait_for(lambda: not failing.active)
    assert (failing.state, failing.message) == ("failed", "'nothing' is not the id of a stored graph.")


def test_workers_end_with_their_parent():
    code = "from gnnviz.jobs import Pool; Pool().warm(); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1, cwd=ROOT) as parent:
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


def test_a_paused_run_is_tested_when_its_server_is_killed(home):
    run = karate_run(RunControl(until=3))
    code = f"import gnnviz.jobs; gnnviz.jobs.Pool().train(gnnviz.open_run({run.id!r}), 'cpu'); input()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=-1, cwd=ROOT) as server:
        wait_for(lambda: run.status.state == "paused")
        worker = psutil.Process(run.status.owner[0])
        server.kill()
    wait_for(lambda: ended(worker))
    assert (run.status.state, run.status.epochs) == ("stopped", 3)
    assert run.test == gnnviz.train("karate", epochs=3, device="cpu").test


def test_deleting_a_paused_run_leaves_nothing_and_a_worker_told_to_end_keeps_its_run(pool):
    deleted, kept = karate_run(RunControl(until=1)), karate_run(RunControl(pace=20), epochs=10_000, patience=0)
    job, _ = (pool.train(run, "cpu") for run in (deleted, kept))
    wait_for(lambda: deleted.status.state == "paused")
    pool.stop_run(deleted)
    Store().delete(deleted)
    job.wait()
    assert not deleted.folder.exists()
    wait_for(lambda: kept.history)
    (worker := psutil.Process(kept.status.owner[0])).terminate()
    wait_for(lambda: ended(worker))
    assert kept.status.state == "stopped" and kept.test is not None


def test_jobs_work_on_a_read_only_store(home, tmp_path):
    karate_run()
    code = """
import os, gnnviz
from gnnviz import files
from gnnviz.jobs import Pool
from gnnviz.jobs.work.graphs import layout
from gnnviz.runs import Store
assert not os.access(files.home(), os.W_OK)
job = Pool().compute(layout(Store().keep(gnnviz.load("ring:nodes=40"))))
job.wait()
print(job.message or job.request.result().shape)
"""
    (temporary := tmp_path / "temporary").mkdir()
    with read_only(home) as unprivileged:
        command = [*unprivileged, sys.executable, "-c", code]
        printed = subprocess.check_output(command, cwd=ROOT, env=os.environ | {"TMPDIR": str(temporary)}, text=True)
    assert printed == "(40, 2)\n" and not list(temporary.iterdir())


@pytest.mark.parametrize(("chosen", "expected"), [(None, "PASSIVE"), ("ACTIVE", "ACTIVE")])
def test_a_workers_idle_threads_sleep_unless_the_user_says_otherwise(chosen, expected, monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", chosen) if chosen else monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    with closing(LocalWorker("analysis")) as worker:
        assert wait_for(psutil.Process(worker._process.pid).environ)["OMP_WAIT_POLICY"] == expected
