import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gnnviz
from gnnviz.__main__ import main


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gnnviz", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_json_is_all_that_is_printed(command):
    code, out, err = command(
        "train", "karate", "--model", "gat", "--seed", "5", "--seeds", "2", "--epochs", "7", "--device", "cpu", "--json"
    )
    report = json.loads(out)
    tests = [run["test"] for run in report["runs"]]
    assert (code, err, " ".join(report)) == (
        0,
        "",
        "metric test_mean test_std scores intervals baselines cautions runs",
    )
    assert (report["metric"], report["test_mean"], report["test_std"]) == (
        "accuracy",
        np.mean(tests),
        pytest.approx(np.std(tests)),
    )
    for seed, run in enumerate(report["runs"], 5):
        assert run == {
            "id": run["id"],
            "seed": seed,
            "test": gnnviz.open_run(run["id"]).test,
            "epochs": 7,
            "device": "cpu",
        }


def test_flags_reach_the_recipe_and_progress_is_shown(command):
    code, out, err = command(
        "train", "ring:nodes=12", "--model", "sage", "--samples", "3,2", "--no-l2-normalize", "--epochs", "3"
    )
    recipe = gnnviz.open_run(out.split()[0]).recipe
    assert (code, recipe.model.samples, recipe.model.l2_normalize) == (0, (3, 2), False)
    assert "test accuracy" in out and "0/3" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["karatee"], "Did you mean 'karate'?"),
        (["missing.csv"], "missing.csv"),
        (["karate", "--epochs", "many"], "'epochs' can't be 'many'"),
        (["karate", "--heads", "2"], "not a setting of the model gcn"),
        (["karate", "--task", "regression"], "Classify nodes instead"),
        (["karate", "--target", "age"], "no column 'age'"),
    ],
)
def test_a_mistake_is_one_message(command, arguments, message):
    code, out, _ = command("train", *arguments)
    assert out == "" and message in code and "\n" not in code


def test_cuda_without_a_gpu_is_refused_before_anything_is_stored(command, home, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert "no CUDA device" in command("train", "karate", "--device", "cuda")[0]
    assert not home.exists()


def test_a_recipe_that_cannot_fit_is_refused_before_anything_is_stored(command, home, monkeypatch):
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", "8")
    refusal = command("train", "karate", "--model", "gat", "--width", "4096", "--heads", "32", "--depth", "4")[0]
    assert "there is only 8.0 GB. It would fit with a width of" in refusal
    assert not home.exists()


def test_text_labels_train_alike_under_any_hash_seed_and_without_streamlit():
    code = (
        "import sys, gnnviz, networkx as nx\n"
        "graph = nx.les_miserables_graph()\n"
        "nx.set_node_attributes(graph, {name: name[-1] if name[-1] in 'en' else 'other' for name in graph}, 'kind')\n"
        "for source in (gnnviz.load(graph, target='kind'), 'les-miserables'):\n"
        "    print(gnnviz.train(source, epochs=3, device='cpu').history)\n"
        "assert not {'streamlit', 'plotly', 'openTSNE'} & set(sys.modules)"
    )
    root = Path(__file__).parents[2]
    children = [
        subprocess.Popen([sys.executable, "-c", code], stdout=-1, cwd=root, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    ]
    first, second = (child.communicate()[0] for child in children)
    assert [child.returncode for child in children] == [0, 0] and b"loss" in first and first == second


def test_a_negative_weight_is_refused_with_its_line(command, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,weight\na,b,1\nb,c,-2\n")
    (tmp_path / "nodes.csv").write_text("id,label\na,x\nb,y\nc,x\n")
    refusal = command("train", str(tmp_path / "edges.csv"), "--nodes", str(tmp_path / "nodes.csv"))[0]
    assert "edges.csv, line 3. Set the edge weights to 'absolute' or 'ignore'." in refusal


def test_a_column_that_gives_the_target_away_is_left_out_unless_it_is_kept(command, data):
    media = [str(data / "files/csv/Media-EDGES.csv"), "--nodes", str(data / "files/csv/Media-NODES.csv"), "--json"]
    for flags, said, features in [
        ((), '--keep "media.type"', ("audience.size",)),
        (("--drop", "media.type"), "", ("audience.size",)),
        (("--keep", "media.type"), "'media.type' gives away", ("media.type", "audience.size")),
    ]:
        _, out, err = command("train", *media, "--epochs", "1", *flags)
        assert said in err and gnnviz.open_run(json.loads(out)["runs"][0]["id"]).dataset.graph.feature_names == features
    assert "not among the features" in command("info", *media, "--drop", "size")[0]
