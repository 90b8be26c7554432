"""Proves that the GPU works, or says why not. As a program, it prints what it found for ``gnnviz.hardware``."""

from __future__ import annotations

import json
import warnings
from dataclasses import asdict
from functools import cache

import torch

from gnnviz.hardware import Gpu, nvidia_card

_INSTALL = "Install a build for it, as https://pytorch.org/get-started shows."


@cache
def probe() -> Gpu:
    with warnings.catch_warnings(action="ignore"):  # torch warns at length of what is put into a sentence here
        if torch.cuda.is_available():
            return _tried()
    if not (card := nvidia_card()):
        return Gpu()
    if torch.version.cuda is None:
        return Gpu(problem=f"This machine has an {card}, but its PyTorch is built for the CPU alone. {_INSTALL}")
    return Gpu(problem=f"PyTorch can't reach the {card}. Update its driver to one for CUDA {torch.version.cuda}.")


def _tried() -> Gpu:
    """A build that has no kernels for a card still calls it available."""
    try:
        card = torch.cuda.get_device_properties(torch.device("cuda"))
        check(torch.device("cuda"))
    except RuntimeError as error:
        reason = str(error).splitlines()[0].rstrip(".")
        advice = "Close other programs that use it." if "out of memory" in reason else _INSTALL
        return Gpu(problem=f"PyTorch {torch.__version__} can't compute on this GPU: {reason}. {advice}")
    return Gpu(card.name, card.total_memory)


def check(device: torch.device) -> None:
    """Raise a ``RuntimeError`` unless a tiny computation comes out right."""
    x = torch.arange(4.0, device=device).view(2, 2)
    if (x @ x).tolist() != [[2, 3], [6, 11]]:
        raise RuntimeError("a small product came out wrong")


if __name__ == "__main__":
    print(json.dumps(asdict(probe())))
