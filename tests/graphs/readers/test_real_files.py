import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gnnviz.graphs import Part
from gnnviz.graphs.readers import Source, read_path, sort_files


def test_every_file_gives_its_expected_counts(data):
    expected = json.loads((data / "files/expected.json").read_text())
    found = {}
    for name, facts in expected.items():
        nodes = [data / "files" / facts["node_file"]] if facts["node_file"] else []
        graph = read_path(data / "files" / name, nodes=nodes).graph
        loops = np.equal(*graph.edges)
        found[name] = facts | {
            "nodes": graph.num_nodes,
            "distinct_edges": graph.num_edges,
            "self_loops": loops.sum(),
            "simple_undirected_edges": len(set(map(frozenset, graph.edges.T[~loops].tolist()))),
            "directed": None if facts["directed"] is None else graph.directed,
            "label": graph.target and graph.target.name,
        }
    assert found == expected


def test_counties_are_a_regression_with_text_ids(data):
    graph = read_path(data / "tables/us_counties").graph
    table = pd.read_csv(data / "tables/us_counties/nodes.csv", dtype={"id": str})
    assert graph.ids.tolist() == table["id"].tolist()
    assert graph.names.tolist() == table["name"].tolist()
    assert (graph.num_edges, graph.target.name, graph.target.classes) == (9228, "gop_margin_2016", None)
    np.testing.assert_allclose(graph.target.values, table["gop_margin_2016"])
    np.testing.assert_allclose(graph.features, table.iloc[:, 2:8], rtol=1e-6)


def test_facebook_joins_index_lists_by_id(data):
    folder = data / "tables/facebook_page_page"
    graph = read_path(folder).graph
    assert (graph.num_nodes, graph.num_edges, graph.num_features) == (22470, 171002, 4714)
    assert (graph.target.name, len(graph.target.classes)) == ("page_type", 4)
    words = json.loads((folder / "facebook_features.json").read_text())["554"]
    assert set(graph.features[[graph.index["554"]]].indices) == set(words)
    bare = read_path(folder / "facebook_edges.csv", nodes=[folder / "facebook_target.csv"]).graph
    assert (bare.num_features, bare.target.name, bare.names[2]) == (0, "page_type", "ESET")


def test_cora_has_no_header_and_its_label_last(data):
    folder = data / "tables/cora_linqs"
    graph = read_path(folder / "cora.cites", nodes=[folder / "cora.content"]).graph
    assert (graph.num_nodes, graph.num_edges, graph.features.shape[1], graph.features.nnz) == (2708, 5429, 1433, 49216)
    assert (graph.ids[0], graph.target.labels()[0], graph.columns) == ("31336", "Neural_Networks", {})


@pytest.mark.parametrize("folder", ["us_counties", "facebook_page_page", "cora_linqs"])
def test_the_edge_file_is_found_by_content(data, folder):
    paths = sorted((data / "tables" / folder).iterdir(), reverse=True)
    edges, nodes = sort_files([Source(f"file {n}", path.read_bytes()) for n, path in enumerate(paths)])
    assert (edges.content, len(nodes)) == (paths[-1 if folder != "cora_linqs" else 1].read_bytes(), len(paths) - 1)


def test_a_column_that_restates_the_target_is_named(data):
    notes = read_path(data / "files/csv/Media-EDGES.csv", nodes=[data / "files/csv/Media-NODES.csv"]).notes
    (warning,) = (note for note in notes if note.startswith("Warning:"))
    assert "'media.type'" in warning


def test_airports_equal_networkx(data, edges_of):
    path = data / "files/graphml/openflights_usa.graphml.gz"
    dataset, theirs = read_path(path), nx.read_graphml(path)
    assert set(edges_of(dataset)) == {tuple(sorted(edge)) for edge in theirs.edges}
    assert dataset.graph.positions.tolist() == [[v["longitude"], v["latitude"]] for v in theirs.nodes.values()]


def test_tu_sets(data, read, zipped):
    files = {f"MUTAG/{path.name}": path.read_bytes() for path in (data / "pyg/TUDataset/MUTAG/raw").iterdir()}
    dataset = read(zipped(files | {"MUTAG/README.txt": "Molecules", "__MACOSX/._x": "\0"}), file="MUTAG.zip")
    assert (dataset.num_graphs, dataset.graph.num_edges, dataset.graph.num_features) == (188, 3721, 7)
    assert (dataset.target.classes, np.bincount(dataset.target.values).tolist()) == (("-1", "1"), [63, 125])


def test_masks_become_public_splits(data):
    path = data / "pyg/HeterophilousGraphDataset/tolokers/raw/tolokers.npz"
    with np.load(path) as arrays:
        np.testing.assert_array_equal(read_path(path).graph.splits == Part.TEST, arrays["test_masks"])


def test_importing_is_light():
    code = "import sys, gnnviz.graphs.readers; print({'pandas', 'networkx', 'openpyxl', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
