"""How much memory a recipe takes on a dataset, and what would fit if it doesn't.

The estimate counts the arrays that are alive at the worst moment, from sizes alone, so it is instant on any graph.
``benchmarks/scale.py`` sets it beside measured peaks.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import scipy.sparse as sp

from gnnviz import hardware, memory
from gnnviz.graphs import Dataset
from gnnviz.recipes import sizes
from gnnviz.recipes.models import (
    LayerSize,
    OneHopSettings,
)
from gnnviz.recipes.recipe import Recipe
from gnnviz.spectral.spectrum import solver_bytes

# What gnnviz chooses or advises leaves room to spare, since this is only an estimate and other programs need some.
SAFE_SHARE = 0.75
_FLOAT = 4
_PROCESS = 0.5 * memory.GB  # Python, torch and scikit-learn
_CUDA = 0.8 * memory.GB  # its own kernels and workspaces, on the card
_SMALLEST_CARD = 2 * memory.GB
MADE_UP_WIDTH = 16  # structure and eigenvectors
_LEARNED_WIDTH = 32


# Each layer's size, after the floats of its input for a node, which are none if that is sparse.
_Layers = list[tuple[int, LayerSize]]


@dataclass(frozen=True)
class _Needs:
    """A run's memory in bytes. The first two last as long as the run, and the others come one after another."""

    host: float
    tensors: float  # on the training device
    preparing: float  # on the host
    step: float
    evaluation: float


def peak_bytes(dataset: Dataset, recipe: Recipe) -> float:
    """About the most that a process holds while it trains this on the CPU."""
    needs = _needs(dataset, recipe, in_pieces=True)
    return needs.host + needs.tensors + max(needs.preparing, needs.step, needs.evaluation)


def gpu_bytes(dataset: Dataset, recipe: Recipe) -> float:
    """About the most that a GPU holds. A captured step keeps its memory while a snapshot is taken."""
    needs = _needs(dataset, recipe, in_pieces=recipe.model.batch_size > 0)
    transposing = 40 * sizes.messages(dataset.graph)
    return _CUDA + needs.tensors + max(transposing, needs.step + needs.evaluation)


def fits_gpu(dataset: Dataset, recipe: Recipe, device: str, share: float = 1) -> bool:
    """Whether ``device`` has a GPU of which this takes no more than that ``share``, and the host has room to feed it."""
    if gpu_bytes(dataset, recipe) > share * hardware.gpu_memory(device):
        return False
    needs = _needs(dataset, recipe, in_pieces=True)
    return needs.host + needs.preparing <= memory.available()


def _needs(dataset: Dataset, recipe: Recipe, *, in_pieces: bool) -> _Needs:
    graph, model, task = dataset.graph, recipe.model, recipe.task
    nodes, messages, large = graph.num_nodes, sizes.messages(graph), sizes.is_large(graph)
    width, stored, dense = _inputs(dataset, recipe)
    layers = list(_layers(dataset, recipe, width, dense or not (model.takes_sparse or model.has_ends)))
    folds, pairs, operators = task.networks, task.on_edges, model.graph_size(nodes)
    views = sizes.ROUNDS + 2 if task.level == "edge" else 3 if pairs or recipe.split.split == "inductive" else 1
    copies = 2 * folds if dataset.many and not large else views  # a small set keeps its mini-batches too

    weights = sum(layer.weights for _, layer in layers) + nodes * _LEARNED_WIDTH * (recipe.inputs.features == "learned")
    host, held = _PROCESS + 150 * nodes + 16 * graph.num_edges + stored, stored * max(copies, folds)
    held += copies * messages * operators.message + views * nodes * operators.node + 80 * graph.num_edges * pairs
    # Each fold has its weights, the best ones and Adam's two moments. One at a time has gradients, or is written out.
    held += _FLOAT * weights * (4 * folds + 2)
    solving = operators.preparing
    if recipe.inputs.features == "eigenvectors" and not solving:
        solving = solver_bytes(nodes // dataset.num_graphs, MADE_UP_WIDTH + 1)
    # Missing links are sought in blocks of 1,024 rows, and ranking a score takes 20 bytes.
    preparing = max(solving + 40 * messages + stored, 20 * 1024 * min(nodes, 25_000) * pairs)
    step, evaluation = _step(dataset, recipe, layers), _evaluation(dataset, layers, in_pieces)
    return _Needs(host, held, preparing, _FLOAT * step, _FLOAT * evaluation)


def _inputs(dataset: Dataset, recipe: Recipe) -> tuple[int, float, bool]:
    """The width that the first layer takes, the bytes of the features, and whether that layer gets them dense."""
    graph, kind = dataset.graph, recipe.inputs.features
    if kind in ("one-hot", "learned"):
        return _LEARNED_WIDTH if kind == "learned" else graph.num_nodes, 24 * graph.num_nodes, kind == "learned"
    if kind == "given" and sp.issparse(graph.features):
        return graph.num_features, 16 * graph.features.nnz, False
    width = graph.num_features if kind == "given" else MADE_UP_WIDTH
    return width, _FLOAT * graph.num_nodes * width, True


def _layers(dataset: Dataset, recipe: Recipe, in_width: int, dense: bool) -> Iterator[tuple[int, LayerSize]]:
    model = recipe.model
    predicted = dataset.target.width if dataset.target else 1
    relations = len(recipe.relations(dataset.graph)) if model.reads_relations else 1
    if model.has_ends:
        hidden, parts = model.hidden_width, 2 * (model.norm != "none") + model.own_state + 2 * model.feed_forward
        size = model.on_relations(model.layer_size(hidden, model.width, False), relations)
        kept = size.states + parts + model.modern + (model.jumping != "none")
        size = replace(size, weights=size.weights + (model.own_state + model.feed_forward) * hidden**2, states=kept)
        yield in_width * dense, replace(size, weights=size.weights + in_width * hidden, states=kept + 3)
        yield from [(hidden, size)] * (model.depth - 1)
        return
    for index in range(model.depth):
        last = index == model.depth - 1
        size = model.layer_size(in_width, predicted if last and recipe.task.predicts_nodes else model.width, last)
        yield in_width * dense, model.on_relations(size, relations)
        in_width, dense = size.outputs, True


def _step(dataset: Dataset, recipe: Recipe, layers: _Layers) -> float:
    """The floats of one step of training: what every layer keeps for its gradient, and what the widest passes through."""
    graph, model = dataset.graph, recipe.model
    degree = 0 if model.reach == "node" else sizes.messages(graph) / graph.num_nodes
    examples = recipe.task.examples(graph)
    step = recipe.task.step_size(dataset, min(model.batch_size or examples, examples))

    def distinct(drawn: float) -> float:
        return -step.nodes * math.expm1(-drawn / step.nodes)

    sampled = model.reach != "graph" and model.batch_size > 0 and not dataset.many
    targets, kept, passing = distinct(step.asked) if sampled else step.nodes, 0.0, 0.0
    keeps_input = model.activation in ("elu", "prelu", "leaky-relu")
    for index, fanout in zip(reversed(range(model.depth)), model.fanouts, strict=True):
        inputs, layer = layers[index]
        messages = targets * min(fanout or degree, degree)
        sources = max(targets, distinct(targets + messages))
        dropped = model.dropout > 0 and (model.input_dropout or index > 0)
        kept += sources * (2 * inputs * dropped + layer.inner * (layer.edge > 0))
        kept += targets * layer.outputs * (layer.states + keeps_input)
        kept += (messages + targets) * (layer.edge + 12 * (sampled or any(model.fanouts)))
        passing, targets = max(passing, sources * (layer.inner + layer.outputs)), sources
    pairs = step.asked * (8 * (step.paired > 0) if sizes.is_large(graph) else step.paired * model.width)
    return step.passes * kept + passing + pairs


def _evaluation(dataset: Dataset, layers: _Layers, in_pieces: bool) -> float:
    """The floats of a pass over the whole graph, a layer at a time, and of the snapshot that it may be for."""
    graph, messages = dataset.graph, sizes.messages(dataset.graph)
    at_once = sizes.PIECE if in_pieces and messages > sizes.LARGE else messages + graph.num_nodes
    widest = max(
        graph.num_nodes * (inputs * (index > 0) + layer.inner + 2 * layer.outputs) + at_once * layer.edge / 2
        for index, (inputs, layer) in enumerate(layers)
    )
    return widest + (not sizes.is_large(graph)) * 2 * graph.num_nodes * sum(layer.outputs for _, layer in layers)


def memory_refusal(dataset: Dataset, recipe: Recipe, device: str = "auto") -> str | None:
    """Why this recipe is too large for this machine, with an estimate and an alternative, or ``None`` if it isn't.

    For ``auto``, room on either the GPU or the CPU will do.
    """
    needed, room = peak_bytes(dataset, recipe), memory.available()
    if reason := recipe.model.size_refusal(dataset.graph.num_nodes, needed, room):
        return reason
    on_gpu = gpu_bytes(dataset, recipe)
    # Looking for a GPU takes seconds, so it is left until the answer depends on it.
    if (needed <= room and (device != "cuda" or on_gpu <= _SMALLEST_CARD)) or fits_gpu(dataset, recipe, device):
        return None
    estimate, whose, ways = peak_bytes, "there is", []
    if device == "cuda" and 0 < hardware.gpu_memory(device) < on_gpu:
        ways = ["the device 'cpu'"] * (needed <= room)
        estimate, whose, needed, room = gpu_bytes, "the GPU has", on_gpu, hardware.gpu_memory(device)
    elif needed <= room:
        return None
    for choices in _alternatives(dataset, recipe):
        ways += _first_to_fit(((words, estimate(dataset, other)) for words, other in choices), room)
    advice = (
        f"It would fit with {', or with '.join(ways[:2])}."
        if ways
        else "No one change makes it fit. Use a narrow GCN in mini-batches, a smaller graph, or a larger machine."
    )
    return (
        f"Training this would take about {memory.in_words(needed)} of memory, and {whose} only "
        f"{memory.in_words(room)}. {advice}"
    )


def _first_to_fit(estimates: Iterator[tuple[str, float]], room: float) -> list[str]:
    return next(([f"{words} ({memory.in_words(size)})"] for words, size in estimates if size <= SAFE_SHARE * room), [])


def _alternatives(dataset: Dataset, recipe: Recipe) -> Iterator[list[tuple[str, Recipe]]]:
    """Each way to save memory, in steps from the mildest."""
    model = recipe.model

    def changed(group: str, **settings: object) -> Recipe:
        return recipe.model_copy(update={group: recipe.groups[group].model_copy(update=settings)})

    def below(value: int) -> list[int]:
        return [2**power for power in reversed(range((value - 1).bit_length()))]

    if isinstance(model, OneHopSettings) and not dataset.many:
        yield [
            (f"a batch size of {size} and 5 neighbours sampled", changed("model", batch_size=size, samples=(5,)))
            for size in (512, 64)
        ]
    for name in model.shrinkable:
        yield [(f"a {name} of {value}", changed("model", **{name: value})) for value in below(getattr(model, name))]
    yield [(f"{depth} layer{'s' * (depth > 1)}", changed("model", depth=depth)) for depth in below(model.depth)]
    yield [("degree and structure as the features", changed("inputs", features="structure"))]
