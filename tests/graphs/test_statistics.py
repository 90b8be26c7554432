import networkx as nx
import numpy as np
import pytest

import gnnviz
from gnnviz.graphs.statistics import statistics


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_with_self_loops_the_note_has_the_numbers_of_networkx(kind):
    theirs = kind([(0, 1), (1, 2), (2, 3), (3, 4), (0, 0), (3, 3)])
    nx.set_node_attributes(theirs, dict(enumerate("aabab")), "label")
    found = statistics(gnnviz.load(theirs, target="label").graph)
    same = np.mean([theirs.nodes[u]["label"] == theirs.nodes[v]["label"] for u, v in theirs.edges])
    assert (found.mean_degree, found.homophily, found.homophily_with_loops) == (2, 0.25, same)
    degree = np.mean([degree for _, degree in theirs.degree])
    assert found.loops_note.endswith(f"a mean degree of {degree:.2f} and a homophily of {same:.0%}.")


def test_without_self_loops_there_is_nothing_to_say():
    found = statistics(gnnviz.load("karate").graph)
    assert (found.loops_note, found.homophily_with_loops) == ("", None)
