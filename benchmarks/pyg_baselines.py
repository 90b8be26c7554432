"""gnnviz's architectures written in PyTorch Geometric: as its examples write them, tuned by hand, and compiled.

The tuned networks keep the features sparse and drop out only stored values, use a CSR adjacency where PyG's layer
takes one, and cache normalisation. Where PyG's layer would propagate the raw features, the weights are applied first.

The compiled ones are the tuned ones under ``torch.compile``, with what it needs to make one graph of them: dense
features, a list of edges, and loops and normalisation worked out beforehand.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric import nn as pyg
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, degree, to_torch_csr_tensor

from gnnviz.graphs import Dataset, Part
from gnnviz.recipes import Recipe
from gnnviz.recipes.splits import node_parts
from gnnviz.tasks.scaling import Scaler

warnings.filterwarnings("ignore", "Sparse")


class Bound(nn.Module):
    """A layer with its graph arguments."""

    def __init__(self, layer: nn.Module, *graph: Tensor) -> None:
        super().__init__()
        self.layer, self.graph = layer, graph

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x, *self.graph)


class Monet(nn.Module):
    def __init__(self, width: int, out: int, kernels: int, edges: Tensor) -> None:
        super().__init__()
        self.edges = add_self_loops(edges)[0]
        self.pseudo = degree(self.edges[1])[self.edges.flip(0).T] ** -0.5
        self.warp, self.layer = nn.Linear(2, 2), pyg.GMMConv(width, out, 2, kernels, root_weight=False)
        self.layer.root = None  # GMMConv reads this even when told to have none

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x, self.edges, self.warp(self.pseudo).tanh())


class Polynomial(nn.Module):
    """Σ T_k(M) x W_k with the weights first. Of order 1 with the mean as M, it is GraphSAGE."""

    def __init__(self, width: int, out: int, order: int, *graph: Tensor) -> None:
        super().__init__()
        self.linear, self.terms = nn.Linear(width, (order + 1) * out), order + 1
        self.propagate = Bound(pyg.SimpleConv(), *graph)

    def forward(self, x: Tensor) -> Tensor:
        terms = self.linear(x).chunk(self.terms, dim=1)
        if self.terms == 2:
            return terms[0] + self.propagate(terms[1].contiguous())
        return terms[0] - terms[2] + self.propagate(terms[1] + 2 * self.propagate(terms[2].contiguous()))


class Residual(nn.Module):
    """The default on a user's graph: h ← h + F(dropout(GELU(mean of the neighbours' ĥ W + ĥ B))), with batch normalisation."""

    def __init__(self, model: Any, width: int, out: int, layer: Callable[[], nn.Module]) -> None:
        super().__init__()
        wide = model.width
        self.first, self.last = nn.Linear(width, wide), nn.Sequential(nn.BatchNorm1d(wide), nn.Linear(wide, out))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.BatchNorm1d(wide), layer(), nn.GELU(), nn.Dropout(model.dropout), nn.Linear(wide, wide))
            for _ in range(model.depth)
        )

    def forward(self, x: Tensor) -> Tensor:
        h = self.first(x)
        for block in self.blocks:
            h = h + block(h)
        return self.last(h)


def _layer(model: Any, width: int, out: int, last: bool, edges: Tensor, nodes: int, variant: str) -> nn.Module:
    tuned = variant != "plain"

    def matrix(index: Tensor, *values: Tensor) -> tuple[Tensor, ...]:
        if variant == "compiled":
            return index, *values
        return (to_torch_csr_tensor(index.flip(0), *values, size=(nodes, nodes)),)

    if model.name == "gat":
        kind = pyg.GATConv if model.scoring == "gat" else pyg.GATv2Conv
        heads = model.output_heads if last else model.heads
        layer = kind(width, out, heads, concat=not last, dropout=model.attention_dropout, add_self_loops=not tuned)
        return Bound(layer, add_self_loops(edges)[0] if tuned else edges)
    if model.name == "monet":
        return Monet(width, out, model.kernels, edges)
    if model.name == "mlp":
        return nn.Linear(width, out)
    if model.name == "gin":
        first, rest = nn.Linear(width, model.width), nn.Sequential(nn.ReLU(), nn.Linear(model.width, out))
        if tuned:
            return nn.Sequential(first, Bound(pyg.GINConv(rest, train_eps=True), *matrix(edges)))
        return Bound(pyg.GINConv(nn.Sequential(first, rest), train_eps=True), edges)
    if model.name == "gcn" and not model.modern:
        if tuned:
            return Bound(pyg.GCNConv(width, out, normalize=False), *matrix(*gcn_norm(edges, None, nodes)))
        return Bound(pyg.GCNConv(width, out), edges)
    if model.name in ("sage", "gcn"):  # the modern GCN takes the mean, and keeps a node's own state apart
        if tuned:
            return Polynomial(width, out, 1, *matrix(edges, 1 / degree(edges[1], nodes)[edges[1]]))
        return Bound(pyg.SAGEConv(width, out), edges)
    if tuned:
        return Polynomial(
            width, out, model.order, *matrix(edges, -gcn_norm(edges, None, nodes, add_self_loops=False)[1])
        )
    return Bound(pyg.ChebConv(width, out, model.order + 1), edges)


def make_epoch(dataset: Dataset, recipe: Recipe, device: torch.device, variant: str) -> Callable[[], None]:
    """A function that takes one training step and evaluates, for a two-layer or residual recipe of node classification."""
    graph, model, target = dataset.graph, recipe.model, dataset.target
    assert target is not None and target.classes is not None and (model.depth == 2 or model.modern)
    features = Scaler.fit(graph.features, recipe.inputs).apply(graph.features, recipe.inputs)
    if not isinstance(features, np.ndarray) and variant == "tuned":
        x = torch.sparse_csr_tensor(features.indptr, features.indices, features.data, features.shape, device=device)
    else:
        x = torch.as_tensor(features if isinstance(features, np.ndarray) else features.toarray(), device=device)
    edges = torch.stack([torch.as_tensor(ends) for ends in graph.adjacency().T.nonzero()]).long().to(device)
    y, parts = (
        torch.as_tensor(target.values, device=device),
        torch.as_tensor(node_parts(graph, recipe.split, recipe.split_seed), device=device),
    )
    train, validation = parts == Part.TRAIN, parts == Part.VALIDATION
    if variant != "plain":  # a mask makes a GPU wait for its count
        train, validation = train.nonzero()[:, 0], validation.nonzero()[:, 0]
    layer, classes = partial(_layer, model, edges=edges, nodes=graph.num_nodes, variant=variant), len(target.classes)
    if model.modern:
        layers: list[nn.Module] = [
            Residual(model, x.shape[1], classes, partial(layer, model.width, model.width, False))
        ]
    else:
        layers = [layer(x.shape[1], model.width, False), layer(model.width * getattr(model, "heads", 1), classes, True)]
    network = nn.ModuleList(layers).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4, fused=variant != "plain" or None)

    def scores() -> Tensor:
        if model.modern:
            return layers[0](x)
        h, (first, second) = x, layers
        if model.input_dropout and network.training and x.is_sparse_csr:
            kept = functional.dropout(x.values(), model.dropout)
            h = torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), kept, x.shape)
        elif model.input_dropout and network.training:
            h = functional.dropout(x, model.dropout)
        h = getattr(functional, model.activation)(first(h))
        h = functional.normalize(h) if getattr(model, "l2_normalize", False) else h
        return second(functional.dropout(h, model.dropout, network.training))

    forward = torch.compile(scores, dynamic=False) if variant == "compiled" else scores

    def epoch() -> None:
        network.train()
        optimizer.zero_grad()
        functional.cross_entropy(forward()[train], y[train]).backward()
        optimizer.step()
        network.eval()
        with torch.no_grad():
            right = forward().argmax(1) == y
        torch.stack([right[train].float().mean(), right[validation].float().mean()]).tolist()

    return epoch
