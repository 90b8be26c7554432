"""One palette for every page and both themes, so that a class keeps its colour. It begins with Okabe and Ito's."""

from __future__ import annotations

import colorsys

import numpy as np

_CLASSES = (
    "#1f7fcb",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#7b5cc7",
    "#cdbf1f",
    "#8c5a3c",
    "#4b6a7c",
)
# For lines: in another order than the nodes take them, and without the slate that nodes then have.
EDGES = tuple(_CLASSES[place] for place in (2, 4, 6, 5, 3, 1, 0, 8, 7))
SLATE = _CLASSES[9]
SIGNS = (_CLASSES[5], _CLASSES[4])  # positive, negative
UNKNOWN = "#a4abb8"
ACCENT = "#5b5bd6"
TRAIN, VALIDATION = "#8a93a6", "#6a6ae6"
DIVERGING = ("#1f5fb4", "#62a5dc", "#d5d8de", "#f09a55", "#c8431c")
SEQUENTIAL = ("#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#f2d928")


def class_colors(count: int) -> list[str]:
    """Past ten classes no palette stays distinct for every eye; further hues are spread by the golden angle."""
    more = (
        colorsys.hls_to_rgb(0.382 * index % 1, 0.42 + 0.1 * (index % 3), 0.55) for index in range(count - len(_CLASSES))
    )
    return [*_CLASSES[:count], *(_hex(255 * np.array(rgb)) for rgb in more)]


def ramp(stops: tuple[str, ...], count: int) -> list[str]:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    places = np.linspace(0, len(stops) - 1, count)
    return [_hex(rgb) for rgb in np.array([np.interp(places, range(len(stops)), channel) for channel in channels]).T]


def _hex(rgb: np.ndarray) -> str:
    return "#" + bytes(np.round(rgb).astype(np.uint8)).hex()
