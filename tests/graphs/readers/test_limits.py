import gzip
import io
import pickle
import tracemalloc

import numpy as np
import pytest

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import limits

MARKET = "%%MatrixMarket matrix coordinate real general\n"


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def claimed_array():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


CSR = {"adj_data": [1.0], "adj_indices": [1], "adj_indptr": [0, 1, 1]}
REFUSED = {
    "pajek nodes": ("*Vertices 9000000000\n", "5,000,000 nodes"),
    "market nodes": (MARKET + "9000000000 9000000000 1\n1 1 1\n", "5,000,000 nodes"),
    "market edges": (MARKET + "9 9 9000000000\n1 1 1\n", "30,000,000 edges"),
    "market entries": (MARKET + "9 9 29000000\n1 1 1\n", "promises 29,000,000"),
    "npy shape": (claimed_array(), "too short"),
    "npz shape": (npz(**CSR, adj_shape=[10**10, 10**10]), "5,000,000 nodes"),
    "npz index": (npz(**CSR | {"adj_indices": [99]}, adj_shape=[2, 2]), "damaged sparse matrix"),
    "npz node number": (npz(edge_index=[[0], [10**12]]), "5,000,000 nodes"),
    "npz of objects": (npz(edges=np.array([{}])), "unpickling"),
    "feature index": ('{"nodes": [{"id": 1, "x": [1e12]}, {"id": 2, "x": [1, 2]}], "edges": []}', "features"),
    "json nesting": ("[" * 100_000, "64 levels"),
    "xml nesting": ("<graphml>" + "<graph>" * 100_000, "64 levels"),
    "gml nesting": ("graph [ " * 100_000, "64 levels"),
    "entities": ('<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "b">]><graphml>&a;</graphml>', "entities"),
    "pickle": (pickle.dumps([1]), "pickle"),
    "cut gzip": (gzip.compress(b"a,b\n" * 99)[:-9], "can't be unpacked"),
    "binary": (bytes(range(256)), "not text"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused_without_allocating_what_is_claimed(read, case):
    content, message = REFUSED[case]
    read(MARKET + "1 1 1\n1 1 1\n")  # so that imports are not measured
    tracemalloc.start()
    try:
        with pytest.raises(GraphError, match=message):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("what", ["bytes", "nodes", "edges", "columns"])
def test_limits_on_real_content(read, monkeypatch, what):
    text = "a,b,1\nb,c,2\nc,a,3\n"
    monkeypatch.setitem(limits.LIMITS, what, len(text) if what == "bytes" else 3)
    assert read(text).graph.num_edges == 3
    monkeypatch.setitem(limits.LIMITS, what, limits.LIMITS[what] - 1)
    with pytest.raises(GraphError, match=f"too large.* {what}"):
        read(text)


def test_unpacked_size(read, zipped, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes when unpacked", 1000)
    half = gzip.compress(b"a,b\n" * 150)
    for content in (gzip.compress(b"a,b\n" * 300), zipped({"e.csv": "a,b\n" * 300}), zipped({"a": half, "b": half})):
        with pytest.raises(GraphError, match="1,000 bytes when unpacked"):
            read(content)
    with pytest.raises(GraphError, match="another zip"):
        read(zipped({"inner.zip": zipped({"e.csv": "a,b\n"})}))


@pytest.mark.parametrize(
    "text",
    [
        'source;target;weight\n"a";b;1,5\nb;c;2\n',
        ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
        'graph [ node [ id 1 label "a" ] node [ id 2 ] edge [ source 1 target 2 value 3 ] ]',
        '*Vertices 2\n1 "a" 0.1 0.2\n*Edges\n1 2 3\n',
        MARKET + "2 2 2\n1 2 1.5\n2 1 3\n",
        '{"nodes": [{"id": 1, "x": [1, 2]}, {"id": 2}], "links": [{"source": 1, "target": 2}]}',
    ],
)
def test_a_damaged_file_gives_a_graph_or_a_message(read, text):
    random = np.random.default_rng(0)
    outcomes = set()
    for start, length, piece in zip(
        *random.integers(len(text), size=(2, 40)), random.choice([*',\n"[ 9-', ""], 40), strict=True
    ):
        try:
            outcomes.add(type(read(text[:start] + piece + text[start + length // 8 :])).__name__)
        except GraphError:
            outcomes.add("message")
    assert outcomes == {"Dataset", "message"}
