"""The user's own graphs, kept by name in the store's ``graphs`` folder.

A file is named by a hash of the graph's name, so any text is a safe name on any file system, and names that differ
only in letter case stay apart. The name itself is inside the file.
"""

from __future__ import annotations

import hashlib
import unicodedata
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from gnnviz import files
from gnnviz.caching import cached
from gnnviz.exceptions import GraphError, StoreError
from gnnviz.graphs.dataset import Dataset, read_dataset, write_dataset


def _tidy(name: str) -> str:
    """Names that look the same are the same: outer spaces and the way an accent was typed don't count."""
    return unicodedata.normalize("NFC", name).strip()


def _path(name: str) -> Path:
    key = hashlib.sha256(_tidy(name).encode(errors="surrogatepass")).hexdigest()[:32]
    return files.home() / "graphs" / f"{key}.npz"


def _missing(name: str) -> GraphError:
    known = ", ".join(f"'{other}'" for other in names()[:20])
    return GraphError(f"No graph is saved as '{name}'. " + (f"Saved graphs: {known}." if known else "Save one first."))


def save(dataset: Dataset, name: str, *, overwrite: bool = False, maker: str = "") -> Dataset:
    """Keep the dataset under ``name``, and return it with that name."""
    if not _tidy(name):
        raise GraphError("A graph needs a name to be saved under. Type one.")
    dataset, path = replace(dataset, name=_tidy(name)), _path(name)
    if overwrite:
        write_dataset(path, dataset)
    else:
        _write_new(path, dataset)
    files.write_json(path.with_suffix(".maker"), maker)
    return dataset


def _write_new(path: Path, dataset: Dataset) -> None:
    taken = GraphError(f"A graph is already saved as '{dataset.name}'. Choose another name, or overwrite it.")
    if path.exists():
        raise taken
    with files.writing(path), files.drafting(path) as draft:
        write_dataset(draft, dataset)
        try:
            path.hardlink_to(draft)  # unlike a rename, this fails if another save has taken the name meanwhile
        except OSError as error:
            if path.exists():
                raise taken from error
            draft.replace(path)  # a file system without hard links


def maker_of(name: str) -> str:
    """The visitor who saved it last, if that is known."""
    try:
        return str(files.read_json(_path(name).with_suffix(".maker")))
    except StoreError:
        return ""


def exists(name: str) -> bool:
    return _path(name).is_file()


@lru_cache(maxsize=1024)
def _name_in(path: Path, version: tuple[int, int, int]) -> str:
    with files.opening(path) as file, np.load(file, allow_pickle=False) as archive:
        return files.array_json(archive["dataset"])["name"]


@cached(3)
def _dataset_in(path: Path, version: tuple[int, int, int]) -> Dataset:
    return read_dataset(path)


def names() -> list[str]:
    """The saved graphs' names, in alphabetical order. A damaged file is passed over, so that it can't hide the others."""
    found = []
    for path in (files.home() / "graphs").glob("*.npz"):
        try:
            name = _name_in(path, files.version(path))
        except StoreError:
            continue
        if _path(name) == path:
            found.append(name)
    return sorted(found, key=lambda name: (name.casefold(), name))


def load(name: str) -> Dataset:
    if not exists(name):
        raise _missing(name)
    return _dataset_in(_path(name), files.version(_path(name)))


def delete(name: str) -> None:
    if not exists(name):
        raise _missing(name)
    files.delete(_path(name))
    files.discard(_path(name).with_suffix(".maker"))
