import pickle
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from torch_geometric import datasets

import gnnviz
from gnnviz.exceptions import GraphError
from gnnviz.graphs import catalogue
from gnnviz.graphs.dataset import write_dataset
from gnnviz.graphs.pyg_download import fetch


@pytest.mark.parametrize(
    ("name", "graphs", "nodes", "edges", "features", "classes"),
    [
        ("cora", 1, 2708, 5278, 1433, 7),
        ("citeseer", 1, 3327, 4552, 3703, 6),
        ("pubmed", 1, 19717, 44324, 500, 3),
        ("texas", 1, 183, 325, 1703, 5),
        ("airports-brazil", 1, 131, 1074, 0, 4),
        ("email-eu-core", 1, 1005, 25571, 0, 42),
        ("tolokers", 1, 11758, 519000, 10, 2),
        ("mutag", 188, 3371, 3721, 7, 2),
        ("imdb-binary", 1000, 19773, 96531, 0, 2),
    ],
)
def test_counts(data, tmp_path, name, graphs, nodes, edges, features, classes):
    dataset = fetch(catalogue.ENTRIES[name], tmp_path)
    graph = dataset.graph
    found = dataset.num_graphs, graph.num_nodes, graph.num_edges, graph.num_features, len(dataset.target.classes)
    assert found == (graphs, nodes, edges, features, classes)


def test_an_older_cache_hides_nothing_and_serves_where_the_files_are_gone(data, home, tmp_path, monkeypatch):
    write_dataset(catalogue.cache_path("mutag", 1), older := gnnviz.load("karate"))
    bonds = catalogue.load("mutag").graph.edge_table.types
    assert bonds.counts() == {"aromatic": 2354, "single": 1004, "double": 362, "triple": 1}
    catalogue.cache_path("mutag").unlink()

    def fail(entry, progress):
        raise GraphError("Downloading it failed.")

    monkeypatch.setattr(catalogue, "_convert", fail)
    kept = catalogue.load("mutag")
    assert (kept.digest, [note.code for note in kept.notes]) == (older.digest, ["older_copy"])


def test_the_data_folder_is_only_read_and_only_once(data, home, tmp_path, monkeypatch):
    folder = shutil.copytree(data / "pyg/WebKB", tmp_path / "data/WebKB")
    monkeypatch.setenv("GNNVIZ_DATA", str(folder.parent))
    before, reports = set(folder.rglob("*")), []
    assert catalogue.load("texas", lambda *report: reports.append(report)).graph.splits.shape == (10, 183)
    assert reports and set(folder.rglob("*")) == before
    monkeypatch.setenv("GNNVIZ_DATA", str(tmp_path / "elsewhere"))
    assert catalogue.load("texas").graph.directed


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder that stands in for Planetoid's host, while the data folder is empty."""
    (tmp_path / "mirror").mkdir()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    ) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        monkeypatch.setattr(datasets.Planetoid, "url", f"http://127.0.0.1:{host.server_port}")
        monkeypatch.setenv("GNNVIZ_DATA", str(tmp_path / "empty"))
        yield tmp_path / "mirror"
        host.shutdown()


def test_an_absent_set_is_downloaded(data, mirror, tmp_path):
    for file in (data / "pyg/Planetoid/Cora/raw").iterdir():
        shutil.copyfile(file, mirror / file.name)
    assert fetch(catalogue.ENTRIES["cora"], tmp_path / "scratch").graph.num_nodes == 2708


def test_a_failed_download_says_which_files_to_put_where(mirror, tmp_path):
    with pytest.raises(GraphError) as raised:
        fetch(catalogue.ENTRIES["cora"], tmp_path / "scratch")
    assert "ind.cora.test.index" in str(raised.value) and str(tmp_path / "empty/Planetoid/Cora/raw") in str(
        raised.value
    )


def test_other_pickles_than_the_published_ones_are_never_opened(home, tmp_path, monkeypatch):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "opened"), "w")

    entry = catalogue.ENTRIES["cora"]
    monkeypatch.setenv("GNNVIZ_DATA", str(tmp_path))
    (tmp_path / entry.raw_folder).mkdir(parents=True)
    for name in entry.raw_files:
        (tmp_path / entry.raw_folder / name).write_bytes(pickle.dumps(Marker()))
    with pytest.raises(GraphError, match="differ from the published"):
        catalogue.load("cora")
    assert not (tmp_path / "opened").exists()
