"""What ``gnnviz.Recorder`` adds to an epoch of PyG's own GCN and GAT on Cora: ``python -m benchmarks.recorder``."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import GAT, GCN

import gnnviz
from gnnviz.graphs import Part

EPOCHS = 100


def cora() -> Data:
    graph = gnnviz.load("cora").graph
    assert graph.target is not None and graph.splits is not None
    parts, edges = torch.tensor(graph.splits[0]), torch.tensor(np.c_[graph.edges, graph.edges[::-1]]).long()
    masks = {"train_mask": parts == Part.TRAIN, "val_mask": parts == Part.VALIDATION}
    return Data(torch.tensor(graph.features.toarray()), edges, y=torch.tensor(graph.target.values), **masks)


def milliseconds(model: nn.Module, data: Data, after_epoch: Callable[[Tensor], object]) -> float:
    optimizer, started = torch.optim.Adam(model.parameters(), lr=0.01), time.perf_counter()
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask])
        loss.backward()
        optimizer.step()
        after_epoch(loss)
    return 1000 * (time.perf_counter() - started) / EPOCHS


def main() -> None:
    data = cora()
    for name, make in {"GCN": partial(GCN, 1433, 16, 2, 7), "GAT": partial(GAT, 1433, 64, 2, 7, heads=8)}.items():
        plain = min(milliseconds(make(), data, lambda loss: None) for _ in range(2))
        with gnnviz.Recorder(data, model := make()) as recorder:
            recorded = milliseconds(model, data, recorder.record)
        print(f"{name}: {plain:.1f} ms an epoch, and {recorded:.1f} ms with the recorder")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        main()
