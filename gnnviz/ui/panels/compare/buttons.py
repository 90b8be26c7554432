"""Buttons that the page's sections share: one that leaves for the Train page, and one that downloads a table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gnnviz.ui import actions, downloads, state


def leaving_button(label: str, opening: Callable[[], None], key: str, **look: Any) -> None:
    """A button that opens something for the Train page, and goes there."""

    def leave() -> None:
        opening()
        state.go("train")

    actions.button(label, leave, key, **look)


def download(name: str, columns: Callable[[], Any], about: str) -> None:
    """A button that downloads a table as CSV. ``columns`` gives whatever makes a pandas table, on the click."""

    def content() -> bytes:
        import pandas as pd

        from gnnviz.graphs.writers import csv_bytes

        return csv_bytes(pd.DataFrame(columns()))

    downloads.button("CSV", content, f"{name}.csv", f"download-{name}", help=about)
