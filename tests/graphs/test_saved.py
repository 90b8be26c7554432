import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from gnnviz.exceptions import GraphError, StoreError
from gnnviz.graphs import Dataset, Graph, notes, saved

FIXTURES = Path(__file__).parents[1] / "fixtures"


def lone(count):
    return Dataset("upload", Graph(ids=np.arange(count), edges=[]), notes=(notes.self_loops(1),))


def test_any_text_is_a_name(home):
    names = ["../up", "a/b", "C:\\con", ".", "我的图", "Graph", "graph", "x" * 400, "nul\0"]
    for count, name in enumerate(names, 1):
        saved.save(lone(count), name)
    assert sorted(saved.names()) == sorted(names)
    assert [(saved.load(name).name, saved.load(name).graph.num_nodes) for name in names] == [
        (name, count) for count, name in enumerate(names, 1)
    ]
    assert {path.parent for path in home.parent.rglob("*") if path.is_file()} == {home / "graphs"}
    assert len({path.name.lower() for path in (home / "graphs").glob("*.npz")}) == len(names)


def test_nothing_is_overwritten_unasked(home):
    saved.save(lone(1), "café")
    with pytest.raises(GraphError, match="already saved as 'café'"):
        saved.save(lone(2), " cafe\u0301 ")
    assert saved.load("café").graph.num_nodes == 1
    saved.save(lone(2), "café", overwrite=True)
    assert (saved.load("café").graph.num_nodes, saved.load("café").notes) == (2, ("Kept 1 self-loop.",))


def test_one_of_several_saves_at_once_wins(home):
    with ThreadPoolExecutor(6) as pool:
        saves = [pool.submit(saved.save, lone(count), "same") for count in range(1, 7)]
    (winner,) = (save.result() for save in saves if save.exception() is None)
    assert saved.load("same").digest == winner.digest


def test_delete_and_missing_names(home):
    assert (saved.names(), saved.exists("a")) == ([], False)
    for name in "ab":
        saved.save(lone(1), name)
    saved.delete("a")
    assert (saved.names(), saved.exists("a"), saved.exists("b")) == (["b"], False, True)
    for action in (saved.load, saved.delete):
        with pytest.raises(GraphError, match=r"No graph is saved as 'a'\. Saved graphs: 'b'"):
            action("a")
    with pytest.raises(GraphError, match="needs a name"):
        saved.save(lone(1), "  ")


def test_a_damaged_file_hides_no_other(home):
    saved.save(lone(1), "bad")
    next((home / "graphs").glob("*.npz")).write_bytes(b"PK\x03\x04 cut short")
    saved.save(lone(1), "good")
    assert saved.names() == ["good"]
    with pytest.raises(StoreError, match="damaged"):
        saved.load("bad")
    saved.delete("bad")
    assert not saved.exists("bad")


def test_a_graph_saved_in_the_first_format_still_loads(home):
    shutil.copytree(FIXTURES / "saved-graph-v1", home / "graphs")
    assert saved.names() == ["我的 graph"]
    graph = saved.load("我的 graph").graph
    assert (graph.ids.tolist(), graph.weights.tolist(), graph.directed) == (["007", "7", "NA"], [2, 0.5], True)
    assert (graph.target.labels().tolist(), graph.positions[2].tolist()) == (["red", "blue", ""], [4, 5])
    np.testing.assert_array_equal(graph.features[:, 0], [31, np.nan, 28])
