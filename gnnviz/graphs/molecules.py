"""What makes a set of graphs one of molecules, and the columns that describe a set's graphs. None of it needs RDKit.

A graph's own columns, such as its name, are node columns that are filled at its first node. So every format keeps them.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gnnviz.graphs.attributes import text_array
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph

ELEMENT, SMILES, SCAFFOLD, NAME = "element", "smiles", "scaffold", "molecule"
BONDS = ("single", "double", "triple", "aromatic")


def is_molecular(graph: Graph) -> bool:
    """Whether its nodes are atoms and its edges bonds, so that it is drawn as molecules."""
    table = graph.edge_table
    bonded = set(table.types.names) == set(BONDS) if table and table.types else not graph.num_edges
    return bonded and ELEMENT in graph.columns and graph.columns[ELEMENT].dtype == object


def from_smiles(dataset: Dataset) -> bool:
    """Whether it is a set of molecules that RDKit described, as it can any other."""
    return dataset.many and SMILES in dataset.graph.columns and is_molecular(dataset.graph)


def bond_orders(graph: Graph) -> np.ndarray:
    """For each of a molecular graph's ``edges``, 1, 2 or 3, or 4 for an aromatic bond."""
    orders, table = np.ones(graph.num_edges, dtype=np.uint8), graph.edge_table
    if table and table.types:
        orders[table.edge_of_row(graph.directed)] = np.array([1 + BONDS.index(n) for n in table.types.names])[
            table.types.codes
        ]
    return orders


def first_nodes(dataset: Dataset) -> np.ndarray:
    assert dataset.membership is not None
    return np.searchsorted(dataset.membership, np.arange(dataset.num_graphs))


def graph_column(dataset: Dataset, name: str) -> np.ndarray:
    """A column with a row for each graph of a set."""
    return dataset.graph.columns[name][first_nodes(dataset)]


def with_graph_columns(dataset: Dataset, columns: Mapping[str, np.ndarray]) -> Dataset:
    graph, firsts, spread = dataset.graph, first_nodes(dataset), {}
    for name, values in columns.items():
        spread[name] = np.full(graph.num_nodes, "" if values.dtype == object else np.nan, dtype=values.dtype)
        spread[name][firsts] = values
    return replace(dataset, graph=replace(graph, columns={**graph.columns, **spread}))


def graph_names(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """What some graphs of a set are called: a molecule by its name or its SMILES, and any other by its number."""
    if not from_smiles(dataset):
        return text_array(f"graph {row}" for row in rows)
    smiles = graph_column(dataset, SMILES)[rows]
    names = graph_column(dataset, NAME)[rows] if NAME in dataset.graph.columns else smiles
    return np.where(names == "", smiles, names)


def identifying_columns(dataset: Dataset, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
    """The ``name`` and the ``smiles`` of some of a set's molecules, as far as it has them."""
    known = {"name": NAME, "smiles": SMILES} if from_smiles(dataset) else {}
    return {key: graph_column(dataset, name)[rows] for key, name in known.items() if name in dataset.graph.columns}
