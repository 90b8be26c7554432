"""Whether there is a GPU to train on, for code that must not import torch."""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from gnnviz import files

DEVICES = ("auto", "cpu", "cuda", "mps")
_PROBE = "gnnviz.training.probe"


@dataclass(frozen=True)
class Gpu:
    """A CUDA device that has been seen to work, if it has ``memory``."""

    name: str = ""
    memory: int = 0  # bytes
    problem: str = ""  # why a card that is here can't be used


def nvidia_card() -> str:
    """The name of the first card that NVIDIA's driver knows, whatever torch makes of it. Empty if none is on offer."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return ""
    with suppress(OSError, subprocess.SubprocessError):
        return _output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]).partition("\n")[0].strip()
    return ""


def gpu() -> Gpu:
    """Where there is a card and torch isn't loaded, the first call takes some seconds."""
    if "torch" in sys.modules:
        return importlib.import_module(_PROBE).probe()
    return _search().result()


def gpu_if_known() -> Gpu | None:
    """The same without waiting: ``None`` until the search that the first call begins has ended."""
    return _search().result() if _search().done() else None


def gpu_memory(device: str) -> int:
    """The bytes that training on ``device`` has apart from the machine's own. Apple's GPUs share that."""
    return gpu().memory if device in ("auto", "cuda") else 0


@cache
def _search() -> Future[Gpu]:
    return ThreadPoolExecutor(1).submit(_ask_torch)


def _ask_torch() -> Gpu:
    if not (card := nvidia_card()):
        return Gpu()
    try:
        return Gpu(**json.loads(_output(files.module_command(_PROBE)).splitlines()[-1]))
    except subprocess.SubprocessError:
        return Gpu(problem=f"PyTorch crashed or hung when it tried the {card}. Run 'gnnviz doctor' to see how.")


def _output(command: list[str]) -> str:
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=120)
    return ended.stdout.decode(errors="replace")
