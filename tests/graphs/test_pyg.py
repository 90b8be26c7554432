import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data, HeteroData, TemporalData
from torch_geometric.nn import GraphSAGE, to_hetero
from torch_geometric.transforms import RandomLinkSplit, ToUndirected
from torch_geometric.utils import is_undirected

import gnnviz
from benchmarks import accuracy
from tests.graphs.rich import rich_datasets

PATH = torch.tensor([[0, 1, 2], [1, 2, 3]])


def load(**attributes):
    return gnnviz.load(Data(**{"edge_index": PATH, "num_nodes": 4} | attributes))


def unused(dataset):
    return [name for note in dataset.notes if note.code == "unused_arrays" for name in note.arguments["names"]]


def test_node_order_masks_and_direction():
    masks = torch.eye(4, dtype=torch.bool)
    dataset = load(y=torch.tensor([5, -1, 2, 2]), train_mask=masks[0], valid_mask=masks[1], test_idx=torch.tensor([3]))
    graph = dataset.graph
    assert (graph.directed, graph.target.labels().tolist()) == (True, ["5", "", "2", "2"])
    assert (graph.splits.tolist(), dataset.notes) == ([[1, 2, 0, 3]], ())
    both_ways = load(edge_index=torch.cat([PATH, PATH.flip(0)], dim=1)).graph
    assert (both_ways.directed, both_ways.num_edges) == (False, 3)
    with pytest.raises(gnnviz.GnnvizError, match="row 0 is in two"):
        load(train_mask=masks[0], test_mask=masks[0])
    with pytest.raises(gnnviz.GnnvizError, match="each of the 4 nodes"):
        load(train_mask=masks[0, :2])


WEIGHTS = torch.tensor([2.0, 3, 4])
TRANSPOSED = torch.sparse_coo_tensor(PATH.flip(0), WEIGHTS, (4, 4), check_invariants=True)


@pytest.mark.parametrize(
    "attributes",
    [
        {"edge_index": None, "adj_t": TRANSPOSED},
        {"edge_index": None, "adj": TRANSPOSED.to_dense().T},
        {"weight": WEIGHTS},
        {"edge_attr": WEIGHTS},
        {"edge_weight": WEIGHTS[:, None].bfloat16()},
        {"edge_index": PATH[:, [0, 0, 1, 2]], "edge_weight": torch.tensor([1.0, 1, 3, 4])},
    ],
)
def test_weights(attributes):
    dataset = load(**attributes)
    assert (dataset.graph.edges.tolist(), dataset.graph.weights.tolist()) == (PATH.tolist(), [2, 3, 4])
    assert not unused(dataset)


def test_everything_is_used_or_named():
    dataset = load(
        x=torch.eye(4).bfloat16(),
        pos=torch.arange(12.0).reshape(4, 3),
        node_type=torch.tensor([0, 0, 1, 1]),
        year=torch.tensor([1, 2, 3, 4]),
        edge_type=torch.tensor([0, 7, 7]),
        time=torch.tensor([1_600_000_000_000] * 3),
        edge_attr=torch.ones(3, 2),
        edge_label=torch.tensor([1, 0, 1]),
        embedding=torch.ones(4, 2),
        edge_norm=WEIGHTS,
        author="me",
    )
    graph, table = dataset.graph, dataset.graph.edge_table
    assert (graph.features.trace(), graph.positions[1].tolist(), graph.kinds.counts()) == (4, [3, 4], {"0": 2, "1": 2})
    assert {name: values[1] for name, values in graph.columns.items()} == {"pos[2]": 5, "year": 2}
    assert (table.types.counts(), table.times[0], table.dated) == ({"0": 1, "7": 2}, 1.6e9, True)
    assert (table.features.shape, table.target.values.tolist()) == ((3, 2), [1, 0, 1])
    assert sorted(unused(dataset)) == ["author", "edge_norm", "embedding"]


def test_labels_of_other_pairs_than_the_edges_are_named():
    data = Data(edge_index=torch.stack([torch.arange(20), torch.arange(1, 21)]), num_nodes=21)
    train, *_ = RandomLinkSplit(add_negative_train_samples=False, disjoint_train_ratio=0.5)(data)
    assert sorted(unused(gnnviz.load(train))) == ["edge_label", "edge_label_index"]


def test_a_stream_of_events():
    table = gnnviz.load(TemporalData(*PATH, t=torch.tensor([5, 6, 7]), msg=torch.ones(3, 2))).graph.edge_table
    assert (table.ends.tolist(), table.times.tolist(), table.features.shape) == (PATH.tolist(), [5, 6, 7], (3, 2))


@pytest.mark.parametrize(
    ("y", "classes", "values", "group"),
    [
        ([0, 1, 2, torch.nan], ("0", "1", "2"), [0, 1, 2, -1], None),
        ([-1, 1, 1, -1], ("-1", "1"), [0, 1, 1, 0], None),
        ([18.0, 40, 41, 75], None, [18, 40, 41, 75], None),
        ([[0.5], [1], [2], [3]], None, [0.5, 1, 2, 3], None),
        ([[0, 1], [1, 0], [0, 0], [0, 1]], ("0", "1"), [1, 0, -1, 1], None),
        ([[1, 1], [1, 0], [torch.nan, 0], [0, 1]], ("no", "yes"), [1, 1, -1, 0], "labels"),
        ([[1, 1.5], [2, 0], [3, 0], [4, 1]], None, [1, 2, 3, 4], "numbers"),
    ],
)
def test_targets(y, classes, values, group):
    target = load(y=torch.tensor(y)).target
    assert (target.classes, target.values.tolist(), target.group and target.group.kind) == (classes, values, group)


@pytest.mark.parametrize("join", [list, Batch.from_data_list])
def test_several_graphs_are_a_set(join):
    graphs = [Data(torch.eye(2 + n, 5), PATH[:, :1], y=torch.tensor([n, 0.5]), smiles="C") for n in (0, 1)]
    for data in graphs if join is list else []:
        data.x = data.x.to_sparse()
    dataset = gnnviz.load(join(graphs))
    assert (dataset.membership.tolist(), dataset.graph.edges.tolist()) == ([0, 0, 1, 1, 1], [[0, 2], [1, 3]])
    assert (dataset.target.group.values.tolist(), dataset.graph.features.sum()) == ([[0, 0.5], [1, 0.5]], 5)
    assert unused(dataset) == ["smiles"]


@pytest.fixture
def ratings():
    data = HeteroData()
    data["user"].x, data["film"].x, data["film"].y = torch.ones(2, 1), torch.eye(3, 2), torch.tensor([0, 1, 1])
    data["user", "rates", "film"].edge_index = torch.tensor([[0, 0, 1], [0, 2, 1]])
    data["user", "rates", "film"].edge_label = torch.tensor([1.5, 3, 4])
    data["user", "knows", "user"].edge_index = torch.tensor([[0], [1]])
    return data


def test_kinds_keep_their_own_ids_features_and_labels(ratings):
    graph = gnnviz.load(ratings).graph
    assert (graph.ids.tolist(), graph.directed) == (["user:0", "user:1", "film:0", "film:1", "film:2"], True)
    assert (graph.feature_names, graph.features[3].tolist()) == (("user x0", "film x0", "film x1"), [0, 0, 1])
    assert (graph.target.values.tolist(), graph.edge_table.ends.tolist()) == (
        [-1, -1, 0, 1, 1],
        [[0, 0, 1, 0], [2, 4, 3, 1]],
    )
    np.testing.assert_equal(graph.edge_table.target.values, [1.5, 3, 4, np.nan])
    homogeneous = gnnviz.load(ratings.to_homogeneous()).graph
    assert (homogeneous.kinds.names, homogeneous.edge_table.types.names) == (("user", "film"), ("rates", "knows"))


def test_the_way_back_is_no_type_of_its_own(ratings):
    data = ToUndirected()(ratings)
    del data["rev_rates"].edge_label
    dataset = gnnviz.load(data)
    assert (dataset.graph.directed, dataset.graph.edge_table.types.counts()) == (False, {"rates": 3, "knows": 1})
    assert not unused(dataset)
    data["knows"].edge_index = torch.tensor([[0], [1]])
    assert gnnviz.load(data).graph.edge_table.types.counts() == {"rates": 3, "knows": 1, "rev_rates": 3}


def test_acm(data):
    dataset = gnnviz.load(acm := accuracy.acm(data / "tables/acm"))
    graph = dataset.graph
    assert (graph.kinds.counts(), graph.num_edges) == ({"paper": 4019, "author": 7167, "subject": 60}, 17426)
    assert (graph.directed, graph.num_features, np.bincount(graph.splits[0])[1:].tolist()) == (
        False,
        1902,
        [60, 1000, 1000],
    )
    again = dataset.to_pyg()
    assert torch.equal(again["paper"].x, acm["paper"].x) and "x" not in again["author"]
    assert gnnviz.load(again).digest == dataset.digest


@pytest.mark.parametrize("dataset", rich_datasets(), ids=lambda dataset: dataset.name)
def test_what_is_handed_on_comes_back(dataset):
    handed = dataset.to_pyg()
    for data in handed if dataset.many else [handed]:
        assert isinstance(data, HeteroData if dataset.graph.kinds else Data)
    if dataset.graph.num_edges and not dataset.many:
        ends = (handed.to_homogeneous([], []) if dataset.graph.kinds else handed).edge_index
        assert is_undirected(ends) != dataset.graph.directed
    back = gnnviz.load(handed)
    np.testing.assert_equal(back.graph.to_arrays(), dataset.graph.to_arrays())
    assert (back.digest, unused(back)) == (dataset.digest, [])
    assert not dataset.many or gnnviz.load(Batch.from_data_list(handed)).digest == dataset.digest


def test_pyg_s_own_models_run_on_what_is_handed_on(ratings):
    data = gnnviz.load(ToUndirected()(ratings)).to_pyg()
    model = to_hetero(GraphSAGE((-1, -1), 4, 2), data.metadata())
    assert model(data.x_dict, data.edge_index_dict)["film"].shape == (3, 4)


def test_edits_in_pyg_win_over_what_was_handed_on():
    karate = gnnviz.load("karate")
    data = replace(karate, graph=replace(karate.graph, features=np.ones((34, 2)), feature_names=("a", "b"))).to_pyg()
    data.x, data.y, data.edge_index = torch.ones(34, 3), torch.arange(34) % 7, data.edge_index[:, 1:]
    graph = gnnviz.load(data).graph
    assert (graph.feature_names, len(graph.target.classes), graph.directed) == (("x0", "x1", "x2"), 7, True)


def test_graphs_are_imported_without_torch():
    program = "import sys, gnnviz.graphs.loading, gnnviz.graphs.writers; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
