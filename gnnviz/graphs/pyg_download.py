"""The child process that turns a catalogue entry into a cached dataset, through PyG's own dataset class."""

from __future__ import annotations

import hashlib
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch_geometric import datasets

from gnnviz.exceptions import GnnvizError, GraphError
from gnnviz.graphs import catalogue
from gnnviz.graphs.attributes import Categories, text_array
from gnnviz.graphs.dataset import Dataset, write_dataset
from gnnviz.graphs.molecules import ELEMENT
from gnnviz.graphs.pyg import from_pyg


def fetch(entry: catalogue.Entry, scratch: Path) -> Dataset:
    """Download and parse a catalogue entry.

    PyG writes beside the raw files and unpickles what it finds there, so it works on a copy, in ``scratch``.
    """
    folder, raw = catalogue.data_folder() / entry.raw_folder, scratch / entry.raw_folder
    missing = catalogue.missing_files(entry)
    if not missing:
        raw.mkdir(parents=True)
        for name in (*entry.raw_files, *(name for name in entry.optional_files if (folder / name).is_file())):
            shutil.copyfile(folder / name, raw / name)
    pyg_class: Any = getattr(datasets, entry.pyg_class)

    class Checked(pyg_class):
        def download(self) -> None:
            try:
                super().download()
            except Exception as error:  # PyG downloads through several libraries, each with its own errors
                raise GraphError(
                    f"{entry.name} is not on this machine, and downloading it failed. To use it offline, get "
                    f"{', '.join(missing)} from {entry.source} and put them in {folder}, or set GNNVIZ_DATA to a "
                    f"folder that has them under {entry.raw_folder}."
                ) from error

        def process(self) -> None:
            _check_pickles(entry, raw)
            super().process()

    try:
        loaded = Checked(str(scratch / entry.pyg_class), *filter(None, [entry.pyg_name]))
    except (ValueError, IndexError, KeyError, RuntimeError, OSError, EOFError) as error:
        raise GraphError(
            f"The files of {entry.name} are damaged ({error}). Get them again from {entry.source}."
        ) from error
    return _described(from_pyg(loaded), entry)


def _check_pickles(entry: catalogue.Entry, raw: Path) -> None:
    """Planetoid's files are pickles, which can run code. Only the published bytes are ever opened."""
    if not entry.pickles_sha256:
        return
    content = b"".join((raw / name).read_bytes() for name in entry.raw_files[: len(catalogue.PLANETOID_PICKLES)])
    if hashlib.sha256(content).hexdigest() != entry.pickles_sha256:
        raise GraphError(
            f"The files of {entry.name} differ from the published ones. They are pickles, which can run code, so they "
            f"were not opened. Get them again from {entry.source}."
        )


def _described(dataset: Dataset, entry: catalogue.Entry) -> Dataset:
    graph = dataset.graph
    if entry.classes and graph.target:
        graph = replace(graph, target=replace(graph.target, name="topic", classes=entry.classes))
    if entry.pyg_class == "Airports":
        # PyG adds one-hot ids as features, and lists each two-way route in one direction only.
        graph = replace(graph, features=None, directed=False)
    if entry.edge_types and (table := graph.edge_table):  # PyG gives the labels one-hot
        types = Categories(table.features.argmax(axis=1), entry.edge_types)
        graph = graph.with_edge_table(replace(table, types=types, features=None))
    if entry.elements:
        graph = replace(graph, columns={ELEMENT: text_array(entry.elements)[graph.features.argmax(axis=1)]})
    return replace(dataset, graph=graph, notes=(), name=entry.name, about=entry.about, origin=entry.name)


if __name__ == "__main__":
    try:
        write_dataset(catalogue.cache_path(sys.argv[1]), fetch(catalogue.ENTRIES[sys.argv[1]], Path(sys.argv[2])))
    except GnnvizError as problem:
        sys.stdout.buffer.write(str(problem).encode(errors="backslashreplace"))
        sys.exit(1)
