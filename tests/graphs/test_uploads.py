import json
import os
from dataclasses import asdict

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from gnnviz.graphs import Dataset, Graph, readers, saved, uploads
from gnnviz.graphs.dataset import read_dataset
from gnnviz.graphs.named import load_named
from gnnviz.graphs.readers import Roles, Source
from tests.graphs.readers.test_edge_roles import table

pytestmark = pytest.mark.usefixtures("home")

EDGES = Source("calls.csv", b"from,to,minutes\nann,ben,2\nben,cy,5\n")
NODES = Source("people.csv", b"id,age,label\nann,31,x\nben,45,y\ncy,28,x\n")


def test_a_preview_has_the_guesses_and_a_change_of_role_does_not_parse_again(monkeypatch):
    upload = uploads.stage([NODES, EDGES])
    guessed = uploads.examine(upload, Roles())
    assert [guessed.roles[role] for role in ("edge_source", "weight", "target")] == ["from", "minutes", "label"]
    assert (guessed.name, [table["rows"] for table in guessed.tables]) == ("calls", [2, 3])
    monkeypatch.setattr(readers, "parse", None)
    changed = uploads.examine(upload, Roles(target="age", weight=""))
    graph = read_dataset(upload.folder / changed.dataset).graph
    assert (graph.target.name, graph.weights) == ("age", None)
    assert read_dataset(upload.folder / guessed.dataset).target.name == "label"
    assert json.loads(json.dumps(asdict(changed)))["counts"]["edges"] == 2


def test_a_bad_row_is_named_and_the_roles_can_still_be_changed():
    upload = uploads.stage([Source("calls.csv", b"from,to,weight\nann,ben,2\nben,cy,lots\n")])
    preview = uploads.examine(upload, Roles())
    assert "calls.csv, line 3" in preview.error
    assert (preview.edge_columns, preview.roles["weight"]) == (("from", "to", "weight"), "weight")
    assert uploads.examine(upload, Roles(weight="")).error == ""


def test_a_question_has_the_counts_of_each_reading_and_says_when_another_follows():
    rows = table(beeId="#60", flowerId="#25", date=["03/04/2020", "05/06/2020"])
    upload = uploads.stage([Source("visits.csv", rows.encode())])
    asked = uploads.examine(upload, Roles())
    assert (asked.error, asked.dataset, asked.roles["edge_source"]) == ("", "", "beeId")
    assert [(one["roles"], one["counts"]["nodes"], one["asks"]) for one in asked.readings] == [
        ({"two_kinds": True}, 85, True),
        ({"two_kinds": False}, 60, True),
    ]
    assert sorted(asked.readings[0]["counts"]["kinds"].values()) == [25, 60]
    times = [one["counts"]["times"] for one in uploads.examine(upload, Roles(two_kinds=True)).readings]
    assert times == ["2020-04-03 to 2020-06-05", "2020-03-04 to 2020-05-06"]


def test_a_chosen_encoding_applies_to_several_files():
    texts = {"edges.csv": "from,to\nЯна,Юра\n", "nodes.csv": "id,age\nЯна,3\nЮра,4\n"}
    upload = uploads.stage([Source(name, text.encode("cp1251")) for name, text in texts.items()])
    preview = uploads.examine(upload, Roles(encoding="cp1251"))
    assert read_dataset(upload.folder / preview.dataset).graph.ids.tolist() == ["Яна", "Юра"]


def test_a_name_is_never_a_path_and_old_uploads_are_cleared(home):
    old = uploads.stage([EDGES])
    os.utime(old.folder, (0, 0))
    new = uploads.stage([Source("../../out.csv", b"a,b\n")])
    assert [path for path in home.parent.rglob("*") if path.is_file()] == [new.folder / "0"]


def test_a_large_graph_is_pictured_by_a_connected_part():
    count = 2 * uploads.PICTURED_NODES
    order = np.random.default_rng(0).permutation(count)
    part = uploads.pictured(Dataset("ring", Graph(np.arange(count), [order, np.roll(order, 1)]))).graph
    assert (part.num_nodes, connected_components(part.adjacency())[0]) == (uploads.PART_NODES, 1)


def test_a_large_set_is_pictured_by_whole_graphs(monkeypatch):
    monkeypatch.setattr(uploads, "PICTURED_NODES", 100)
    whole = load_named("shapes")
    part = uploads.pictured(whole)
    last = part.num_graphs - 1
    assert 1 < part.num_graphs < whole.num_graphs
    assert part.member(last).digest == whole.member(last).digest


def test_a_saved_graph_is_read_from_disk_only_when_it_has_changed():
    saved.save(Dataset("", Graph(["a"], [])), "mine")
    assert saved.load("mine") is saved.load("mine")
    saved.save(Dataset("", Graph(["b"], [])), "mine", overwrite=True)
    assert saved.load("mine").graph.ids.tolist() == ["b"]
