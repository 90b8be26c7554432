"""Against a real scheduler and two workers, none of which can see the store."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from distributed import Client

import gnnviz
from gnnviz.cli import gnnviz as command
from gnnviz.exceptions import ClusterError
from gnnviz.jobs import Pool
from gnnviz.jobs import cluster as cluster_module
from gnnviz.runs import RunControl, Store
from tests.browser.driver import free_port
from tests.waiting import karate_run, wait_for


class Lab:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}
        self.address = f"tcp://127.0.0.1:{free_port()}"
        self.start("scheduler", "--port", self.address.rpartition(":")[2])
        for _ in range(2):
            self.add_worker()
        self.client = Client(self.address, timeout=120, set_as_default=False)
        self.client.wait_for_workers(2, timeout=120)

    def start(self, *arguments):
        here = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        env = os.environ | {"GNNVIZ_HOME": str(self.folder / "unused"), "OMP_NUM_THREADS": "1"}
        env["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "8s"  # how long a killed worker is still called
        dask = Path(sys.executable).with_name("dask")
        self.processes.append(subprocess.Popen([dask, *arguments, *here], cwd=self.folder, env=env))
        return self.processes[-1]

    def add_worker(self):
        port = str(free_port())
        flags = ["--no-nanny", "--nthreads", "2", "--worker-port", port, "--local-directory", str(self.folder)]
        self.workers[port] = self.start("worker", self.address, *flags)

    def kill_worker_of(self, run):
        self.workers.pop(run.status.device_name.rpartition(":")[2]).kill()

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    started = Lab(tmp_path_factory.mktemp("lab"))
    yield started
    started.close()
    assert not (started.folder / "unused").exists()


@pytest.fixture
def pool(lab):
    started = Pool(lab.address)
    yield started
    started.close()


def test_results_equal_local_ones_and_the_dataset_is_sent_once(lab, pool, monkeypatch):
    sent, submit = [], Client.submit

    def counting(client, function, *arguments, **options):
        sent.extend(argument for argument in arguments if isinstance(argument, bytes))
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(Client, "submit", counting)
    runs = [karate_run(model="gat", epochs=12, seed=seed) for seed in range(4)]
    assert all(job.wait(120) and job.state == "done" for job in [pool.train(run, "cpu") for run in runs])
    assert sent == [runs[0].dataset_path.read_bytes()]
    assert len({run.status.device_name for run in runs}) == 2
    for seed, run in enumerate(runs):
        local = gnnviz.train("karate", "gat", epochs=12, seed=seed, device="cpu")
        assert (run.history, run.test, run.snapshot_epochs) == (local.history, local.test, local.snapshot_epochs)
        np.testing.assert_allclose(run.snapshot().output, local.snapshot().output, atol=1e-6)
        assert gnnviz.predict(run, "karate").equals(gnnviz.predict(local, "karate"))
    wait_for(lambda: not list(lab.folder.rglob("run.json")))


def test_a_run_is_live_and_can_be_stepped_and_stopped(pool):
    run = karate_run(RunControl(until=3), epochs=500)
    job = pool.train(run, "cpu")
    wait_for(lambda: run.status.state == "paused")
    assert (len(run.history), run.snapshot().epoch) == (3, 3)
    run.steer(until=4)
    wait_for(lambda: len(run.history) == run.snapshot().epoch == 4)
    pool.stop_run(run)
    assert job.wait(60) and (run.status.state, run.status.epochs) == ("stopped", 4) and run.test is not None


def test_a_worker_takes_one_run_at_a_time_whoever_sends_it(lab, pool):
    held = [karate_run(RunControl(until=1)) for _ in range(2)]
    for run in held:
        pool.train(run, "cpu")
    wait_for(lambda: all(run.status.state == "paused" for run in held))
    other, third = Pool(lab.address), karate_run(epochs=2)
    job = other.train(third, "cpu")
    assert not job.wait(1) and (third.status.state, third.history) == ("queued", [])
    for run in held:
        pool.stop_run(run)
    assert job.wait(60) and third.status.state == "finished"
    wait_for(lambda: not any(run.status.active for run in held))
    other.close()


def test_a_failure_there_is_a_sentence_here(pool):
    run = karate_run()
    if gnnviz.train("karate", epochs=1).status.device == "cuda":
        pytest.skip("needs a machine without a GPU")
    job = pool.train(run, "cuda")
    assert job.wait(60) and run.status.state == "failed" and "CUDA" in run.status.error == job.message


def test_the_command_line_trains_there(lab):
    arguments = ["train", "karate", "--epochs", "5", "--seeds", "2", "--device", "cpu", "--json"]
    there, here = (
        json.loads(CliRunner().invoke(command, arguments + more, catch_exceptions=False).stdout)
        for more in (["--cluster", lab.address], [])
    )
    assert [run["test"] for run in there["runs"]] == [run["test"] for run in here["runs"]]
    assert all("127.0.0.1" in gnnviz.open_run(run["id"]).status.device_name for run in there["runs"])


def test_killing_a_worker_in_mid_sweep_loses_no_run(lab, home):
    arguments = ["sweep", "karate", "--values", "1,2,3", "--seeds", "2", "--epochs", "150", "--patience", "0"]
    arguments += ["--device", "cpu", "--json", "--fresh"]
    sweep = subprocess.Popen(
        [sys.executable, "-m", "gnnviz", *arguments, "--cluster", lab.address], stdout=subprocess.PIPE
    )

    def held():
        """A run is paused, so that it can't finish before its worker is killed."""
        for run in Store().runs():
            if run.status.active:
                run.steer(until=5)
        return next((run for run in Store().runs() if run.status.state == "paused"), None)

    victim = wait_for(held)
    lost = victim.status.device_name
    lab.kill_worker_of(victim)
    for run in Store().runs():
        run.steer(until=None)
    report = json.loads(sweep.communicate(timeout=240)[0])
    lab.add_worker()
    assert [(run.status.state, len(run.history)) for run in Store().runs()] == [("finished", 150)] * 6
    assert victim.status.device_name != lost
    for row, depth in zip(report["results"], (1, 2, 3), strict=True):
        local = [
            gnnviz.train("karate", depth=depth, epochs=150, patience=0, seed=seed, device="cpu") for seed in (0, 1)
        ]
        assert row["validation_mean"] == pytest.approx(np.mean([run.status.validation for run in local]))


def test_an_address_with_no_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with pytest.raises(ClusterError, match=r"No Dask scheduler answers at 'tcp://127\.0\.0\.1"):
        Pool(f"tcp://127.0.0.1:{free_port()}")
