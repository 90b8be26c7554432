"""``compare``, ``sweep`` and ``runs``, with real training."""

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz import studies
from gnnviz.cli import gnnviz as command
from gnnviz.jobs import Pool
from gnnviz.runs import Store
from tests.inline import InlinePool
from tests.waiting import wait_for


@pytest.fixture
def printed(monkeypatch):
    """A command's standard output. Runs train in this process, which spares the start of workers."""

    def output(line):
        result = CliRunner().invoke(command, line, catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout) if "--json" in line else result.stdout

    monkeypatch.setattr(Pool, "train", InlinePool.train)
    return output


def test_on_cora_the_graph_helps(data, printed, few_trees):
    report = printed("compare cora --models gcn,mlp --seeds 3 --epochs 60 --json")
    mlp, gcn, control = report["results"]
    assert [row["model"] for row in report["results"]] == ["mlp", "gcn", "gcn-shuffled"]
    assert report["verdict"].startswith("The graph helps.")
    assert gcn["test_mean"] > 0.75 and max(mlp["test_mean"], control["test_mean"]) < 0.65
    tests = [gnnviz.open_run(run).test for run in gcn["runs"]]
    assert (gcn["test_mean"], gcn["test_std"]) == pytest.approx((np.mean(tests), np.std(tests)))


def test_on_texas_gcn_does_worse_than_the_mlp_on_the_same_splits(data, printed, few_trees):
    report = printed("compare texas --models gcn --epochs 100 --json")
    assert "GCN does worse than the MLP." in report["verdict"]
    splits = [[gnnviz.open_run(run).parts.tobytes() for run in row["runs"]] for row in report["results"]]
    assert splits[0] == splits[1] == splits[2] and len(set(splits[0])) == 5


def test_a_sweep_of_depth_shows_over_smoothing(printed):
    table = printed("sweep informants --values 2,16 --seeds 3 --epochs 40").splitlines()
    assert table[1].startswith("depth 2 ") and table[1].endswith("chosen")
    assert any("over-smoothing" in line for line in table)


def test_a_search_reports_its_best_trial(home, printed):
    report = printed("sweep karate --search --setting learning-rate,width --trials 3 --epochs 5 --json")
    assert [row["trial"] for row in report["results"]] == [0, 1, 2]
    assert report["best"]["validation_mean"] == max(row["validation_mean"] for row in report["results"])
    for row in report["results"]:
        assert row["settings"].items() <= gnnviz.open_run(row["runs"][0]).recipe.flat().items()


def test_a_sweep_that_was_killed_resumes_without_redoing_finished_runs(home, printed):
    line = "sweep karate --setting epochs --values 2,3,4,400,401 --seeds 1 --patience 1000 --device cpu --json"
    with subprocess.Popen([sys.executable, "-m", "gnnviz", *line.split()], stderr=subprocess.DEVNULL) as process:
        (study,) = wait_for(lambda: studies.listed(Store()))
        wait_for(lambda: study.results().trials)
        process.kill()
    assert study.progress.state == "interrupted"
    finished = {trial.run for trial in study.results().trials}
    report = printed(line)
    runs = {run for row in report["results"] for run in row["runs"]}
    assert finished < runs == {run.id for run in Store().runs()} and len(runs) == 5


def test_runs_are_listed_filtered_and_deleted(home, printed):
    assert printed("runs") == "No runs.\n"
    gcn, gat = (gnnviz.train("karate", model, epochs=1, device="cpu") for model in ("gcn", "gat"))
    gcn.rename("my \x1b[2Jbest")
    printed("sweep karate --values 1,2 --seeds 1 --epochs 1")
    assert [(row["id"], row["test"]) for row in printed("runs --json")] == [(gat.id, gat.test), (gcn.id, gcn.test)]
    assert len(printed("runs --all --json")) == 4
    _, row = printed("runs BEST karate").splitlines()
    assert row.startswith(gcn.id) and row.isprintable()
    with pytest.raises(gnnviz.GnnvizError, match="There is no run"):
        printed(f"runs --delete {gcn.id} --delete nothing")
    assert printed(f"runs --delete {gcn.id} --json") == {"deleted": [gcn.id]} and not gcn.exists and gat.exists
