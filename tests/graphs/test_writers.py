import csv
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gnnviz.exceptions import GraphError
from gnnviz.files import read_arrays, write_arrays
from gnnviz.graphs import Dataset, Graph, Target, saved
from gnnviz.graphs.attributes import text_array
from gnnviz.graphs.dataset import write_dataset
from gnnviz.graphs.readers import Roles, Source, parse, read_networkx, read_path, read_sources
from gnnviz.graphs.writers import csv_bytes, to_csv, to_graphml, to_json
from gnnviz.runs.bundle import checked_dataset
from tests.graphs.rich import rich_datasets, rich_graph

WRITERS = [to_csv, to_graphml, to_json]
AWKWARD = [
    "007",
    "7",
    "NA",
    "C#",
    "# a",
    "=1+1",
    "'=x",
    "-1.5",
    " a ",
    "a,b",
    '"',
    "\r",
    "a\r\nb",
    "张三",
    "<&>",
    "[1]",
]
HEADINGS = ["id", "x", "y", "name", "label", "source", "weight", "features", "graph", "split 1", "layout x"]
words = st.sampled_from(AWKWARD + HEADINGS) | st.text(
    st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1, max_size=5
)
finite = st.floats(allow_nan=False, allow_infinity=False)
gapped = st.floats(allow_infinity=False, width=32).map(lambda value: np.nan if np.isnan(value) else value)


@st.composite
def datasets(draw):
    ids = draw(st.lists(words, min_size=1, max_size=6, unique=True))
    count = len(ids)

    def each(values, size=count):
        return draw(st.lists(values, min_size=size, max_size=size))

    def maybe(make):
        return make() if draw(st.booleans()) else None

    def target(size):
        classes = maybe(lambda: tuple(draw(st.lists(words, min_size=1, max_size=3, unique=True))))
        return Target(draw(words), each(st.integers(-1, len(classes) - 1) if classes else gapped, size), classes)

    membership = maybe(lambda: np.cumsum([0, *each(st.booleans(), count - 1)]))
    pairs = draw(st.lists(st.tuples(*[st.integers(0, count - 1)] * 2), max_size=8))
    pairs = [(a, b) for a, b in pairs if membership is None or membership[a] == membership[b]]
    feature_names = draw(st.lists(words, max_size=3))
    graph = Graph(
        ids=ids,
        edges=np.array(pairs).T,
        weights=maybe(lambda: each(finite, len(pairs))),
        directed=draw(st.booleans()),
        features=np.array([each(gapped) for _ in feature_names]).T if feature_names else None,
        feature_names=tuple(feature_names),
        target=maybe(lambda: target(count)),
        positions=maybe(lambda: each(st.tuples(finite, finite))),
        splits=maybe(lambda: [each(st.integers(0, 3))]),
        names=maybe(lambda: each(words | st.just(""))),
        columns={
            name: np.array(each(gapped)) if draw(st.booleans()) else text_array(each(words | st.just("")))
            for name in draw(st.lists(words, max_size=2, unique=True))
        },
    )
    labels = None if membership is None else maybe(lambda: target(int(membership[-1]) + 1))
    return Dataset("drawn", graph, membership=membership, graph_target=labels)


def content(dataset):
    """Everything but the name and the notes, with zero's sign left out."""
    arrays = dataset.graph.to_arrays() | {"membership": dataset.membership}
    label = dataset.graph_target
    return {name: v + 0 if v is not None else v for name, v in arrays.items()}, label and label.stored()


def back(written, **roles):
    return read_sources([Source("download", written)], Roles(**roles))


@pytest.mark.parametrize("write", WRITERS)
@seed(0)
@settings(max_examples=80, deadline=None, database=None)
@given(datasets())
def test_what_is_written_reads_back_the_same(write, dataset):
    np.testing.assert_equal(content(back(write(dataset))), content(dataset))


@pytest.mark.parametrize("dataset", rich_datasets(), ids=lambda dataset: dataset.name)
def test_kinds_edge_tables_and_groups_of_targets_read_back_the_same(dataset):
    theirs = dataset.to_networkx()
    assert (len(theirs), theirs.number_of_edges()) == (dataset.graph.num_nodes, dataset.graph.num_records)
    through_networkx = "\n".join(nx.generate_graphml(theirs)).encode()
    for again in (*(back(write(dataset)) for write in WRITERS), read_networkx(theirs), back(through_networkx)):
        np.testing.assert_equal(content(again), content(dataset))
        assert not [note for note in again.notes if note.code in ("stale_manifest", "unused_edge_columns")]


def test_saved_graphs_and_bundles_hold_all_of_it(home, tmp_path):
    for dataset in rich_datasets([0, 3]):
        saved.save(dataset, dataset.name)
        assert saved.load(dataset.name).digest == dataset.digest
        write_dataset(path := tmp_path / "graph.npz", dataset)
        assert checked_dataset(path.read_bytes(), dataset.digest, "bundle").digest == dataset.digest


@pytest.mark.parametrize("array", ["ends", "parts", "feature_columns"])
def test_a_bundle_whose_edges_point_outside_is_refused(tmp_path, array):
    dataset = next(each for each in rich_datasets([0]) if each.name.startswith("edges with more"))
    write_dataset(path := tmp_path / "graph.npz", dataset)
    arrays = read_arrays(path)
    write_arrays(path, arrays | {f"edge_table.{array}": arrays[f"edge_table.{array}"] + np.int8(100)})
    with pytest.raises(ValueError, match=r"out of range|must be <"):
        checked_dataset(path.read_bytes(), dataset.digest, "bundle")


def test_csv_has_ids_as_typed_and_dates_and_reads_without_its_manifest():
    graph = rich_graph(1)
    with zipfile.ZipFile(io.BytesIO(to_csv(Dataset("rich", graph)))) as archive:
        loose = [Source(name, archive.read(name)) for name in ("nodes.csv", "edges.csv")]
    nodes, edges = (pd.read_csv(io.BytesIO(source.content), dtype=str) for source in loose)
    assert nodes[["id", "kind"]][:2].to_numpy().tolist() == [["0", "film"], ["0", "user"]]
    assert edges["time"].dropna().str.match(r"2020-..-..T").all() and "'=1+1 <b>é</b>" in set(edges["type"])
    again = read_sources(loose).graph
    assert (again.ids.tolist(), again.edge_table.ends.tolist()) == (graph.ids.tolist(), graph.edge_table.ends.tolist())


def test_another_target_of_a_written_group_can_be_chosen():
    dataset = Dataset("rich", replace(graph := rich_graph(), target=graph.target.group.target("odd")))
    for name in ("new", "old"):
        target = back(to_json(dataset), target=name).target
        assert (target.name, target.group.names) == (name, ("new", "old", "odd"))


@pytest.mark.parametrize("name", ["calls.zip", "calls.json", "calls.graphml"])
def test_downloads_of_format_1_read_back_the_same(name):
    assert (
        read_path(Path(__file__).parents[1] / "fixtures/downloads-v1" / name).graph.digest == "01eb0b3114bd46d504bff630"
    )


@pytest.mark.parametrize("write", WRITERS)
def test_wide_sparse_features_stay_small(write):
    features = sp.random_array((50, 5000), density=0.002, rng=0, dtype=np.float32)
    dataset = Dataset("words", Graph(ids=np.arange(50), edges=[[0], [1]], features=features))
    assert len(written := write(dataset)) < 100_000
    assert back(written).graph.digest == dataset.graph.digest


@pytest.fixture
def typed():
    return back(b"source,target,weight\n007,7,2\nNA,C#,0.5\n")


def test_other_tools_get_the_ids_as_typed(typed):
    for theirs in (nx.parse_graphml(to_graphml(typed)), nx.node_link_graph(json.loads(to_json(typed)), edges="edges")):
        assert list(theirs.edges(data="weight")) == [("007", "7", 2), ("NA", "C#", 0.5)]
    with zipfile.ZipFile(io.BytesIO(to_csv(typed))) as archive:
        assert pd.read_csv(archive.open("nodes.csv"), dtype=str, na_filter=False)["id"].tolist() == list(
            typed.graph.ids
        )
        loose = [Source(name, archive.read(name)) for name in ("nodes.csv", "edges.csv")]
    assert read_sources(loose).graph.digest == typed.graph.digest


def test_a_download_edited_elsewhere_keeps_the_edits(typed):
    theirs = nx.parse_graphml(to_graphml(typed))
    nx.set_node_attributes(theirs, {"007": "x", "7": "y", "NA": "x"}, "label")
    assert back("\n".join(nx.generate_graphml(theirs)).encode()).target.labels().tolist() == ["x", "y", "x", ""]


def test_a_newer_format_is_refused(typed):
    with pytest.raises(GraphError, match="newer gnnviz"):
        back(to_json(typed).replace(b'"format": 2', b'"format": 3'))


def test_graphml_refuses_what_xml_cannot_hold():
    dataset = Dataset("bell", Graph(ids=["a\x07"], edges=[]))
    with pytest.raises(GraphError, match="Use JSON or CSV"):
        to_graphml(dataset)
    assert [back(write(dataset)).graph.ids[0] for write in (to_csv, to_json)] == ["a\x07"] * 2


def test_text_cannot_become_a_formula():
    texts = ["=1+1", "+a", "-a", "@a", "\t=1", " =1", "'=1", "-1.5", "+3", "a=b", "# a", "'a"]
    written = csv_bytes(pd.DataFrame({"source": texts, "target": "b", "=c": -1.5}))
    rows = list(csv.reader(io.StringIO(written.decode("utf-8-sig"))))
    assert rows[0] == ["source", "target", "'=c"]
    assert [row[0] for row in rows[1:]] == ["'" + text for text in texts[:7]] + texts[7:]
    table = parse(Source("table.csv", written)).edges.preview()
    assert (table["source"].tolist(), set(table["=c"])) == (texts, {"-1.5"})
