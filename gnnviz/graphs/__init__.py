"""Graphs and datasets: what they are, and where they come from."""

from gnnviz.graphs.attributes import Categories, Part
from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.note import Note
from gnnviz.graphs.target import Target, TargetGroup, TargetKind

__all__ = ["Categories", "Dataset", "EdgeTable", "Graph", "Note", "Part", "Target", "TargetGroup", "TargetKind"]
