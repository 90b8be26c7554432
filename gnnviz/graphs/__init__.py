"""Graphs and datasets: what they are, and where they come from."""

from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph, Part, Target, TargetKind

__all__ = ["Dataset", "Graph", "Part", "Target", "TargetKind"]
