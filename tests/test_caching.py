import gc
import weakref

import numpy as np
import pytest

from gnnviz import caching
from gnnviz.graphs import Graph
from gnnviz.graphs.statistics import degrees


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    monkeypatch.setattr(caching, "_entries", {})
    monkeypatch.setattr(caching, "MOST_BYTES", 3500)


def counted(count, made):
    return caching.cached(count)(lambda name, size=1000: made.append(name) or np.zeros(size, dtype=np.uint8))


def test_all_caches_share_one_limit_and_the_least_recently_used_goes():
    made = []
    one, other = counted(10, made), counted(10, made)
    for function, name in zip([one, other, one, one, other, one, other], "abcadab", strict=True):
        function(name)
        assert caching.held_bytes() <= 3500
    assert "".join(made) == "abcdb"


def test_a_cache_also_keeps_to_its_count():
    made = []
    function = counted(2, made)
    for name in "abacab":
        function(name, 1)
    assert "".join(made) == "abcb"


def test_a_graph_that_keys_hold_counts_once_and_is_let_go():
    graph = Graph(ids="ab", edges=[], features=np.ones((2, 200)))
    look, gone = caching.cached(50)(lambda graph, row: row), weakref.ref(graph)
    look(graph, 0)
    alone = caching.held_bytes()
    look(graph, 1)
    assert caching.held_bytes() == alone > 1600
    degrees(graph)
    del graph
    filler = counted(50, [])
    for name in "abcd":
        filler(name)
    gc.collect()
    assert gone() is None


def test_one_result_larger_than_the_limit_outlasts_small_ones():
    made = []
    function = counted(10, made)
    for name, size in [("graph", 50_000), ("a", 1000), ("b", 1000), ("graph", 50_000)]:
        function(name, size)
    assert made == ["graph", "a", "b"]
