"""How much gnnviz reads. Whatever a header claims is checked here before anything of that size is made."""

from __future__ import annotations

from gnnviz.exceptions import GraphError

LIMITS = {
    "bytes": 2**30,
    "bytes when unpacked": 2**30,
    "files": 1_000,
    "nodes": 5_000_000,
    "edges": 30_000_000,
    "columns": 50_000,
    "features": 1_000_000,
    "cells": 300_000_000,
    "levels of nesting": 64,
}


def check(name: str, count: int, what: str) -> None:
    if count > LIMITS[what]:
        raise GraphError(
            f"{name} is too large: it has more than {LIMITS[what]:,} {what}, which is the limit. "
            "Check that it is the right file, or load a part of it."
        )
