import copy
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gnnviz import spectral
from gnnviz.exceptions import GraphError
from gnnviz.graphs import Graph, Part, Target, drafts, drawing, edits
from gnnviz.graphs.drawing import Drawing, from_graph, to_graph
from gnnviz.graphs.named import load_named


@pytest.fixture
def path():
    """a – b – c, and a lone d."""
    drawn = Drawing()
    for place, name in enumerate("abcd"):
        drawn = edits.add(drawn, name, name, place, 0)
    return edits.connect(edits.connect(drawn, "b", "a"), "b", "c", 2.5)


def random_graph(seed):
    rng = np.random.default_rng(seed)
    count, width = rng.integers(1, 12), rng.choice([0, 3, 40])
    features = rng.normal(size=(count, width)) * (rng.random((count, width)) < rng.choice([0.05, 1]))
    features[rng.random(features.shape) < 0.02] = np.nan
    targets = [None, Target("y", rng.normal(size=count)), Target.of_labels("kind", rng.choice([" x", "y"], count))]
    return Graph(
        ids=np.array([f"00{row} <b>" for row in range(count)]),
        edges=rng.integers(count, size=(2, 15)),
        weights=rng.normal(size=15) if seed % 2 else None,
        directed=seed % 3 == 0,
        features=features,
        target=targets[rng.integers(3)],
        positions=rng.normal(size=(count, 2)) + 1e7,
        splits=rng.integers(4, size=(2, count)) if seed % 4 == 0 else None,
        names=np.array(["节点"] * count) if seed % 5 == 0 else None,
        columns={"town": rng.choice(["", "Oslo"], count), "size": rng.random(count)},
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_graph_comes_back_from_the_editor_unchanged(seed):
    graph = random_graph(seed)
    assert to_graph(from_graph(graph)).digest == graph.digest


def test_edits_leave_their_input_alone(path):
    before = copy.deepcopy(path)
    changed = edits.apply(
        path,
        [
            {"op": "add_feature", "name": "age"},
            {"op": "set_feature", "keys": ["a"], "name": "age", "value": "3"},
            {"op": "move", "positions": {"a": [5, 6]}},
            {"op": "paint", "keys": ["a", "b"], "label": "B"},
            {"op": "remove", "keys": ["c"]},
        ],
    )
    assert path == before
    graph = to_graph(changed)
    assert (graph.ids.tolist(), graph.edges.tolist()) == (["a", "b", "d"], [[0], [1]])
    assert (graph.features.tolist(), graph.positions[0].tolist()) == ([[3], [0], [0]], [5, 6])
    assert graph.target.labels().tolist() == ["B", "B", ""]


def test_an_undirected_edge_is_the_same_from_either_end(path):
    assert edits.connect(path, "c", "b") == path
    assert edits.connect(path, "c", "b", "4").edges == {("b", "a"): 1, ("b", "c"): 4}
    assert edits.disconnect(path, "a", "b").edges == {("b", "c"): 2.5}


def test_edges_point_the_way_they_were_drawn_and_merge_without_direction(path):
    directed = edits.connect(edits.direct(path, True), "c", "b", 7)
    assert to_graph(directed).edges.T.tolist() == [[1, 0], [1, 2], [2, 1]]
    assert edits.direct(directed, False) == path


def test_renaming_keeps_the_edges_and_refuses_a_taken_id(path):
    graph = to_graph(edits.rename(path, "b", " 007 "))
    assert graph.ids[graph.edges].T.tolist() == [["a", "007"], ["007", "c"]]
    with pytest.raises(GraphError, match="already called 'a'"):
        edits.rename(path, "b", "a")
    assert edits.add(path, "new", "a", 0, 0).nodes["new"].id == "1"


def test_a_class_keeps_its_place_and_so_its_colour(path):
    painted = edits.rename_class(edits.paint(edits.paint(path, ["a"], "B"), ["d"], "fish"), "B", "bird")
    target = to_graph(painted).target
    assert (target.classes, target.values.tolist()) == (("A", "bird", "fish"), [1, -1, -1, 2])
    assert to_graph(edits.paint(painted, ["a", "d"], "")).target is None


def test_a_feature_that_is_removed_and_added_again_starts_at_zero(path):
    drawn = edits.set_feature(edits.add_feature(path, "age"), ["a", "b"], "age", "")
    assert np.isnan(to_graph(drawn).features[:, 0]).tolist() == [True, True, False, False]
    assert to_graph(edits.add_feature(edits.remove_feature(drawn, "age"), "age")).features.sum() == 0


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"op": "connect", "source": "a", "target": "d", "weight": "heavy"}, "not 'heavy'"),
        ({"op": "connect", "source": "a", "target": "d", "weight": "inf"}, "must be a number"),
        ({"op": "rename", "key": "a", "name": " "}, "needs a name"),
        ({"op": "rename_class", "old": "A", "new": "B"}, "already called 'B'"),
        ({"op": "apply"}, "could not be understood"),
        ({"op": "move", "positions": {"a": 3}}, "could not be understood"),
    ],
)
def test_a_bad_edit_names_its_cause(path, edit, cause):
    with pytest.raises(GraphError, match=cause):
        edits.apply(path, [edit])


def test_an_edit_of_a_node_that_is_gone_does_nothing(path):
    late = [{"op": "connect", "source": "a", "target": "z"}, {"op": "paint", "keys": ["z"], "label": "A"}]
    assert edits.apply(path, late) == path


def test_what_the_editor_does_not_show_is_carried_over():
    wide = sp.random_array((3, 100), density=0.1, rng=0, format="csr", dtype=np.float32)
    graph = Graph(
        ["a", "b", "c"], [[0], [2]], features=wide, positions=np.eye(3, 2), splits=[1, 2, 3], columns={"n": [4, 5, 6]}
    )
    edited = to_graph(edits.add(edits.remove(from_graph(graph), ["0"]), "new", "d", 0, 0))
    np.testing.assert_array_equal(
        sp.csr_array(edited.features).toarray(), np.vstack([wide.toarray()[1:], np.zeros(100)])
    )
    np.testing.assert_array_equal(edited.columns["n"], [5, 6, np.nan])
    assert edited.splits.tolist() == [[Part.VALIDATION, Part.TEST, Part.TRAIN]]


def test_a_graph_past_the_limit_is_refused(monkeypatch, path):
    monkeypatch.setattr(drawing, "MOST_NODES", 4)
    with pytest.raises(GraphError, match="up to 4 nodes"):
        edits.apply(path, [{"op": "add", "key": "e", "id": "e", "x": 0, "y": 0}])
    with pytest.raises(GraphError, match="has 34 and 78"):
        from_graph(replace(load_named("karate").graph, positions=np.zeros((34, 2))))


def test_joining_the_starter_lifts_a_zero_eigenvalue():
    apart = from_graph(drafts.starter())
    before, after = (spectral.spectrum(to_graph(one)).eigenvalues for one in (apart, edits.connect(apart, "5", "11")))
    assert (before[1], after[0]) == (0, 0)
    assert after[1] > 0.05
