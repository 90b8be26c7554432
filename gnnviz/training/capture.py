"""An epoch of fixed shapes as a CUDA graph: one launch in place of hundreds, which on a small graph are all of its time."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import torch
from torch import Tensor

from gnnviz.heartbeat import listening

Step = Callable[[], Tensor]

# Sums that a GPU takes in any order differ in their last digits, and Adam magnifies that where a gradient is tiny.
_LOSS_TOLERANCE, _UPDATE_TOLERANCE = 1e-3, 0.05


class NotCaptured(Exception):
    """Its message completes the sentence "Epochs run step by step, because…"."""


def captured(step: Step, weights: Sequence[Tensor], state: Sequence[Tensor]) -> Step:
    """A faster ``step``, which has been seen to do the same. Trying it leaves all as it was, random numbers too.

    ``step`` returns its figures, the loss first, and changes only the ``weights`` and the optimiser's ``state``. It
    must have run before, so that its operators are built.
    """

    def trial(run: Step) -> tuple[Tensor, Tensor]:
        """The loss, and the change in the weights."""
        with _undone([*weights, *state]):
            before = _joined(weights)
            return run()[0].clone(), _joined(weights) - before

    try:
        with listening(None):
            loss, update = trial(step)
            with _undone([*weights, *state]):
                replay = record(step)
            replayed_loss, replayed_update = trial(replay)
    except RuntimeError as error:
        raise NotCaptured(f"capturing one as a CUDA graph failed: {str(error).splitlines()[0]}") from error
    same_loss = torch.isclose(replayed_loss, loss, rtol=_LOSS_TOLERANCE)
    if not (same_loss and (replayed_update - update).norm() <= _UPDATE_TOLERANCE * update.norm()):
        raise NotCaptured("one that was captured as a CUDA graph gave another result")
    return replay


def record(step: Step) -> Step:
    """The kernels that ``step`` launches, as a function that launches them again and returns the same tensor."""
    graph, stream = torch.cuda.CUDAGraph(), _stream()
    torch.cuda.synchronize()
    torch.cuda.empty_cache()  # the graph has memory of its own, and can't use what earlier steps have freed
    # Not torch.cuda.graph, which stays on its stream if the capture fails.
    with torch.cuda.stream(stream):
        graph.capture_begin(capture_error_mode="thread_local")
        try:
            with _refusing_to_wait():
                figures = step()
        finally:
            graph.capture_end()

    def replay() -> Tensor:
        graph.replay()
        return figures

    return replay


@cache
def _stream() -> torch.cuda.Stream:
    """One for all captures, since cuBLAS keeps a workspace for each, which it must have made beforehand."""
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        x = torch.ones(8, 8, device="cuda", requires_grad=True)
        torch.autograd.grad(torch.addmm(x[0], x, x).sum(), x)
    return stream


@contextmanager
def _refusing_to_wait() -> Iterator[None]:
    """Waiting for the GPU would wreck a capture. This makes torch raise first, so that the capture can be ended."""
    before = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(action="ignore"):  # that the mode is a prototype
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(before)


@contextmanager
def _undone(tensors: Sequence[Tensor]) -> Iterator[None]:
    saved, device = [tensor.clone() for tensor in tensors], tensors[0].device
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            yield
    finally:
        copy_into(tensors, saved)


def copy_into(tensors: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for tensor, value in zip(tensors, values, strict=True):
        tensor.copy_(value)


def _joined(tensors: Sequence[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten() for tensor in tensors])
