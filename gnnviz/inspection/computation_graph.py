"""One node's computation, unrolled into a tree, with the real vectors at each step."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.models.messages import NodeMessages, Step
from gnnviz.models.network import LayerPass, Network
from gnnviz.models.ops.block import sample_blocks
from gnnviz.models.ops.sparse import take_rows
from gnnviz.runs.computation_tree import Place, Tree, Work

# By hop from the root: the most places in the tree. Deeper layers are computed, and not drawn.
PLACES = (10, 36, 48)
LISTED_MESSAGES = 10
_COMBINE: dict[str, Callable[[Tensor, int], Tensor]] = {"sum": torch.sum, "max": torch.amax}


@torch.no_grad()
def unroll(model: Checkpoint, node: int, sample: int | None = None) -> Tree:
    """The tree of the messages that reach a node, with the numbers at each step.

    With ``sample``, neighbours are drawn with that seed as they are in training.
    """
    network, visible = model.network, model.visible
    rows, blocks, root = np.arange(visible.graph.num_nodes), [visible.structure] * len(network.layers), node
    x = visible.x
    if sample is not None:
        rng = torch.Generator().manual_seed(sample * len(rows) + node)
        sources, sampled = sample_blocks(visible.structure, torch.tensor([node]), network.settings.fanouts, rng)
        rows, x, blocks, root = sources.numpy(), take_rows(x, sources), list(sampled), 0
    elif model.local:
        rows, x, near = visible.reaching(node, len(blocks))
        blocks, root = [near] * len(blocks), 0
    passes = list(network.steps(x, blocks))
    work = [step.layer.messages(step.read, block, *step.extra) for step, block in zip(passes, blocks, strict=True)]

    places: list[Place] = [{"node": node, "layer": len(work), "parent": -1, "size": 1.0}]
    level = [(0, root)]
    for layer, most in zip(reversed(range(len(work))), PLACES, strict=False):
        following, each = [], max(1, min(LISTED_MESSAGES, most // max(len(level), 1)))
        for place, local in level:
            received = _with_own(network, layer, work[layer](local), passes[layer], local)
            sizes = received.messages.norm(dim=1)
            order = sizes.argsort(descending=True, stable=True)
            senders = sorted({int(received.sources[i]): float(sizes[i]) for i in order[:each].flip(0)}.items())
            # A node's own term is an input of the step too, though not a message.
            own = network.settings.skip or any(step.kind == "own" for step in received.steps)
            if own and local not in dict(senders):
                senders.insert(0, (local, -1.0))
            work_at = _written(network, layer, received, order, rows, passes[layer], local)
            places[place] = {**places[place], **work_at, "omitted": max(0, len(order) - each)}
            for source, size in senders:
                following.append((len(places), source))
                places.append({"node": int(rows[source]), "layer": layer, "parent": place, "size": size})
        level = following

    state = places[0]["steps"][-1][1]
    # The last state is the tree's own, and the earlier ones are the network's.
    states = [*(step.state[[root]] for step in passes[:-1]), torch.tensor([state])]
    _, *steps = ((label, values[0]) for label, values in network.closing(states))
    steps += model.task.read_out_steps(network, visible, node, steps[-1][1] if steps else states[-1][0])
    read_out = [(label, vector.tolist()) for label, vector in steps]
    places[0]["read_out"] = read_out
    return {"places": places, "outcome": read_out[-1][1] if read_out else state}


def _with_own(network: Network, index: int, received: NodeMessages, passed: LayerPass, node: int) -> NodeMessages:
    """With the term that a modern network adds for the node's own state, and a word on what the layer read."""
    if not network.settings.modern:
        return received
    weight, norm = network.wrappings[index].own_weight, network.settings.norm
    own = [] if weight is None else [Step("own state h B", passed.read.to_dense()[node] @ weight, "own")]
    formula = received.formula + f", with h after {norm} norm" * (norm != "none")
    return replace(received, formula=formula, steps=[*received.steps, *own])


def _written(
    network: Network, index: int, received: NodeMessages, order: Tensor, rows: np.ndarray, passed: LayerPass, node: int
) -> Work:
    """The largest ``messages`` with their ``sources`` and ``weights``, the ``rest`` combined, and the ``steps`` after.

    Each total is worked out from the rows above it, not copied from the network.
    """
    listed, rest = order[:LISTED_MESSAGES], received.messages[order[LISTED_MESSAGES:]]
    total = received.messages.sum(0) if received.aggregate is None else received.aggregate
    steps = [(f"aggregate: {received.combined}", total)]
    for step in received.steps:
        total = step.vector if step.kind == "result" else total + step.vector
        steps.append((step.label if step.kind == "result" else f"+ {step.label}", step.vector))
    steps.append(("= total", total))
    if index < len(network.activations):
        activation = network.activations[index]
        if not isinstance(activation, torch.nn.Identity):
            steps.append((type(activation).__name__, total := activation(total[None])[0]))
        if (finished := network.layers[index].finish(row := total[None])) is not row:
            steps.append((network.layers[index].finish_label, total := finished[0]))
    if network.settings.modern and (dense := network.wrappings[index].feed_forward):
        steps.append(("feed-forward", total := total @ dense.weight + dense.bias))
    if network.settings.skip:
        steps += [("+ state before", before := passed.entering.to_dense()[node]), ("= new state", total + before)]
    combine = _COMBINE.get(received.combined)
    return {
        "formula": received.formula,
        "count": len(order),
        "sources": rows[received.sources[listed].numpy()].tolist(),
        "weights": None if received.weights is None else received.weights[listed].tolist(),
        "relations": [received.relations[index] for index in listed.tolist()] if received.relations else [],
        "messages": received.messages[listed].tolist(),
        "rest": combine(rest, 0).tolist() if combine and len(rest) else None,
        "steps": [(label, vector.tolist()) for label, vector in steps],
    }
