"""A scene as JSON for the browser. ``assets/canvas/core/decode.js`` is the inverse."""

from __future__ import annotations

import base64
import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gnnviz.figures.types import Fixed

Publish = Callable[[bytes], str]

_INLINE_BYTES = 2048


def encode(value: Any, publish: Publish | None = None) -> Any:
    """Arrays become bytes: inline, or for a ``Fixed`` one at the address that ``publish`` gives them.

    Nothing but plain JSON is left, since a NumPy scalar or an infinity in a payload would break the page.
    """
    if isinstance(value, dict):
        return {name: encode(item, publish) for name, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [encode(item, publish) for item in value]
    if isinstance(value, Fixed | np.ndarray):
        kind, content = _packed(value.array if isinstance(value, Fixed) else value)
        if publish and isinstance(value, Fixed) and len(content) > _INLINE_BYTES:
            return {"$": kind, "url": publish(content)}
        return {"$": kind, "base64": base64.b64encode(content).decode()}
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _packed(array: np.ndarray) -> tuple[str, bytes]:
    if array.dtype.kind in "OU":
        return "text", json.dumps(array.tolist()).encode()
    if array.dtype.kind == "f":
        return "f4", array.astype("<f4").tobytes()
    low, high = (array.min(), array.max()) if array.size else (0, 0)
    kind = "i4" if low < 0 or high >= 2**16 else "u2" if high >= 2**8 else "u1"
    return kind, array.astype(f"<{kind}").tobytes()
