import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from gnnviz.cli import gnnviz
from gnnviz.runs import Store


def printed(*arguments):
    result = CliRunner().invoke(gnnviz, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_info_gives_every_file_its_expected_counts(data):
    expected, found = {}, {}
    for name, facts in json.loads((data / "files/expected.json").read_text()).items():
        nodes = ["--nodes", data / "files" / facts["node_file"]] if facts["node_file"] else []
        info = printed("info", data / "files" / name, *nodes)
        assert {"features", "components"} <= set(info)
        expected[name] = {"nodes": facts["nodes"], "edges": facts["distinct_edges"], "self_loops": facts["self_loops"]}
        expected[name] |= {} if facts["directed"] is None else {"directed": facts["directed"]}
        found[name] = {key: info[key] for key in expected[name]}
    assert found == expected


def test_flags_choose_the_direction_and_the_target(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,a\nb,c\nc,c\nd,e\n")
    (tmp_path / "nodes.csv").write_text("id,age,label\na,31,x\nb,45,y\nc,28,x\nd,52,y\ne,19,x\n")
    files = [tmp_path / "edges.csv", "--nodes", tmp_path / "nodes.csv"]
    directed, undirected = (
        printed("info", *files, "--directed"),
        printed("info", *files, "--undirected", "--target", "age"),
    )
    assert [directed[key] for key in ("edges", "self_loops", "components", "target")] == [5, 1, 2, "label"]
    assert [undirected[key] for key in ("edges", "directed", "target")] == [4, False, "age"]


def test_info_does_not_import_torch(tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\nb,c\n")
    command = [sys.executable, "-X", "importtime", "-m", "gnnviz", "info", tmp_path / "edges.csv", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["edges"] == 2
    assert "numpy" in imported
    assert "torch" not in imported


@pytest.mark.parametrize(
    ("folder", "target", "metric", "beaten"),
    [
        ("cora_linqs", None, "accuracy", 0.6),
        ("facebook_page_page", "page_type", "accuracy", 0.6),
        ("us_counties", "gop_margin_2016", "r2", 0.1),
    ],
)
def test_each_folder_of_tables_trains(data, folder, target, metric, beaten):
    report = printed("train", data / "tables" / folder, "--epochs", 20, "--device", "cpu")
    assert report["metric"] == metric
    assert report["test_mean"] > beaten
    assert target in (None, Store().open(report["runs"][0]["id"]).dataset.target.name)


def test_info_says_how_self_loops_count(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,b\n")
    assert "gives a mean degree of 2.00." in CliRunner().invoke(gnnviz, ["info", str(tmp_path / "edges.csv")]).stdout
