"""One look inside a user's own model, which leaves no trace on it or on any random generator."""

from __future__ import annotations

import copy
import inspect
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch_geometric.data import Data
from torch_geometric.nn import Linear, MessagePassing
from torch_geometric.utils import coalesce, is_sparse

from gnnviz.exceptions import TrainingError
from gnnviz.files import Arrays
from gnnviz.models.reporting import hearing, kind_of

_LAYERS = (MessagePassing, nn.Linear, Linear)
FORWARD_REMEDY = "Say how to call it, as in Recorder(data, model, forward=lambda: model(data.x, data.edge_index))."


@dataclass(frozen=True)
class Observation:
    """What one call of a user's model showed."""

    kinds: tuple[str, ...]  # the class of each layer, in the order of their calls
    layers: tuple[Arrays, ...]  # as a ``Snapshot`` has them
    outputs: tuple[np.ndarray, ...]  # the tensors that the model returned

    @property
    def finite(self) -> bool:
        return all(np.isfinite(values).all() for readings in self.layers for values in readings.values())


def device_of(model: nn.Module) -> torch.device:
    """Where the model's first parameter is, or the CPU if it has none."""
    return next((weights.device for weights in model.parameters()), torch.device("cpu"))


def usual_forward(model: nn.Module, data: Data) -> Callable[[], object]:
    """A call of the model on all the data.

    Each parameter of ``forward`` gets the attribute of that name, unless it is the only one and takes the whole.
    """
    parameters = list(inspect.signature(model.forward).parameters.values())
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    needed = [each.name for each in named if each.default is each.empty]
    whole = len(needed) == 1 and (needed[0] == "batch" or needed[0] not in data)
    if not whole and (missing := [name for name in needed if name not in data]):
        raise TrainingError(f"The model's forward takes '{missing[0]}', which the data lacks. {FORWARD_REMEDY}")

    def forward() -> object:
        moved = copy.copy(data).to(device_of(model))
        if whole:
            return model(moved)
        if parameters and not named:  # a wrapper, such as GAE
            return model(moved.x, moved.edge_index)
        return model(**{each.name: moved[each.name] for each in named if each.name in moved})

    return forward


def observe(
    model: nn.Module, forward: Callable[[], object], count: int, chosen: Sequence[nn.Module] = ()
) -> Observation:
    """Call the model once, and collect its layers' states and attention.

    A layer is a call of a ``chosen`` module, within no other, that gives a row for each of the ``count`` nodes.
    """
    kinds: list[str] = []
    layers: list[Arrays] = []
    under_way: list[Arrays] = []
    ahead: Arrays = {}

    def entered(module: nn.Module, arguments: object) -> None:
        under_way.append(under_way[0] if under_way else dict(ahead))
        ahead.clear()

    def reported(edges: Tensor, weights: Tensor) -> None:
        """Outside any layer, a report is about the one that comes next, or else about the last."""
        (under_way[0] if under_way else ahead).update(_weights(edges, weights, count))

    def left(module: nn.Module, arguments: object, out: object) -> None:
        readings, states = under_way.pop(), _tensors(out)[:1]
        if not under_way and states and states[0].ndim > 1 and len(states[0]) == count:
            kinds.append(type(module).__name__)
            layers.append({"embedding": _on_host(states[0].flatten(1))} | readings)

    with _restoring(model), torch.no_grad(), hearing(model, reported), ExitStack() as hooks:
        for module in model.modules():
            if module in chosen if chosen else _is_layer(module, model):
                hooks.enter_context(module.register_forward_pre_hook(entered))
                hooks.enter_context(module.register_forward_hook(left))
        model.eval()
        outputs = tuple(map(_on_host, _tensors(forward())))
    if ahead and layers and "fixed_edges" not in layers[-1]:
        layers[-1] |= ahead
    return Observation(tuple(kinds), tuple(layers), outputs)


def _is_layer(module: nn.Module, model: nn.Module) -> bool:
    """One of PyG's, a linear one, or any part of the model that is called with edges and has none of PyG's inside."""
    if isinstance(module, _LAYERS):
        return True
    wraps = module is model or any(isinstance(part, MessagePassing) for part in module.modules())
    return not wraps and list(inspect.signature(module.forward).parameters)[1:2] == ["edge_index"]


def _tensors(returned: object) -> list[Tensor]:
    if isinstance(returned, Mapping):
        returned = list(returned.values())
    found = returned if isinstance(returned, tuple | list) else [returned]
    return [each for each in found if isinstance(each, Tensor) and each.is_floating_point() and not is_sparse(each)]


def _on_host(values: Tensor) -> np.ndarray:
    """A copy on the host, since the next operation may work in place."""
    return values.detach().to("cpu", torch.float32, copy=True).numpy()


def _weights(edges: Tensor, weights: Tensor, count: int) -> Arrays:
    """A layer's edge weights as readings: in order of target, with those of parallel edges summed."""
    if not len(weights):
        return {}
    edges, weights = coalesce(edges, weights, count, reduce="sum", sort_by_row=False)
    return {"fixed_edges": edges.to("cpu", torch.int32, copy=True).numpy(), kind_of(edges, weights): _on_host(weights)}


@contextmanager
def _restoring(model: nn.Module) -> Iterator[None]:
    """Puts back what even a pass without dropout can change: modes, cached edges, counters, and the generators."""
    holders: list[Any] = [vars(module) for module in model.modules()]
    holders += [value for holder in holders for value in holder.values() if type(value) in (list, dict)]
    contents = [holder.copy() for holder in holders]
    # Writing through ``data`` doesn't invalidate a backward pass that is still to come.
    tensors = [
        each.data for each in (*model.parameters(), *model.buffers()) if not is_lazy(each) and not is_sparse(each)
    ]
    values = [tensor.clone() for tensor in tensors]
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng({tensor.device for tensor in tensors if tensor.is_cuda}):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
        for holder, content in zip(holders, contents, strict=True):
            holder.clear()
            (holder.update if isinstance(holder, dict) else holder.extend)(content)
        for tensor, value in zip(tensors, values, strict=True):
            if not torch.equal(tensor, value):  # an expanded buffer can't be written to
                tensor.copy_(value)
