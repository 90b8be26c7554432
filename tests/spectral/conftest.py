from importlib import import_module

import networkx as nx
import numpy as np
import pytest

from gnnviz.graphs import Graph


def to_graph(network, weights=None):
    network = nx.convert_node_labels_to_integers(network)
    return Graph(
        ids=list(network), edges=np.array(list(network.edges)).T, weights=weights, directed=network.is_directed()
    )


@pytest.fixture(scope="session")
def graph_of():
    return to_graph


@pytest.fixture(scope="session")
def adjacency_of():
    return lambda network, weights=None: to_graph(network, weights).adjacency()


@pytest.fixture(scope="session")
def irregular():
    """A weighted adjacency matrix with uneven degrees, a loop, a separate edge and a lone node."""
    network = nx.disjoint_union_all([nx.barabasi_albert_graph(150, 2, seed=0), nx.path_graph(2), nx.empty_graph(1)])
    network.add_edge(5, 5)
    return to_graph(network, np.random.default_rng(0).uniform(0.5, 2, network.number_of_edges())).adjacency()


@pytest.fixture(params=["normalized", "combinatorial", "random-walk"])
def kind(request):
    return request.param


@pytest.fixture
def iterative(monkeypatch):
    """Send even small components to the solver of large ones."""
    module = import_module("gnnviz.spectral.spectrum")
    monkeypatch.setattr(module, "SMALL_COMPONENT", 8)
    monkeypatch.setattr(module, "DENSE_SHARE", 2)


@pytest.fixture(params=["dense", "iterative"])
def solver(request):
    if request.param == "iterative":
        request.getfixturevalue("iterative")
