import io
import zipfile

import pytest

from gnnviz.graphs.readers import Roles, Source, build, parse


def _source(name, content):
    return Source(name, content.encode() if isinstance(content, str) else content)


@pytest.fixture(scope="session")
def read():
    """Read text or bytes as an upload, with further node files and any roles."""

    def read(edges, *nodes, file="edges.csv", **chosen):
        roles = Roles(**chosen)
        return build(parse(_source(file, edges), [_source("nodes.csv", n) for n in nodes], roles), roles, "test")

    return read


@pytest.fixture(scope="session")
def edges_of():
    """A dataset's edges as {(source, target): weight}, the ends of an undirected one in alphabetical order."""

    def edges_of(dataset):
        graph = dataset.graph
        weights = [1] * graph.num_edges if graph.weights is None else graph.weights.tolist()
        pairs = [tuple(pair if graph.directed else sorted(pair)) for pair in graph.ids[graph.edges.T]]
        return dict(zip(pairs, weights, strict=True))

    return edges_of


@pytest.fixture(scope="session")
def zipped():
    def zipped(members):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return file.getvalue()

    return zipped
