"""The recorder's use of a private part of torch. ``tests/recorder/test_internals.py`` pins it."""

from __future__ import annotations

from torch import nn


def uncompiled(model: nn.Module) -> nn.Module:
    """The module inside a result of ``torch.compile``, or else the model itself. Hooks would make it compile again."""
    return getattr(model, "_orig_mod", model)
