"""The values that a page remembers, as JSON and back: plain values, tuples of them, runs, and points on screen."""

from __future__ import annotations

import base64
import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import JsonValue

from gnnviz.runs import Run, Store


def written(choices: Mapping[str, Any], runs: Collection[str]) -> dict[str, JsonValue]:
    """Any other value is a result that the page works out again, and is left out. So is a run not among ``runs``."""
    kept = {}
    for name, value in choices.items():
        with suppress(TypeError):
            kept[name] = _written(value, runs)
    return kept


def _written(value: Any, runs: Collection[str]) -> JsonValue:
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, bool | int | str) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, list | tuple):
        return [_written(item, runs) for item in value]
    if isinstance(value, Run) and value.id in runs:
        return {"run": value.id}
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.shape[1] in (2, 3):
        return {"points": base64.b64encode(value.astype("<f4").tobytes()).decode(), "dimensions": value.shape[1]}
    raise TypeError(type(value))


def read(choices: Mapping[str, JsonValue]) -> dict[str, Any]:
    return {name: _read(value) for name, value in choices.items()}


def _read(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_read, value))
    if not isinstance(value, dict):
        return value
    if "run" in value:
        return Store().open(value["run"])
    return np.frombuffer(base64.b64decode(value["points"]), "<f4").reshape(-1, value["dimensions"]).astype(float)
