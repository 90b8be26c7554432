"""Public datasets. PyG's classes fetch and parse each one once, in a child process; after that it loads from a cache."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from gnnviz import files, scratch
from gnnviz.exceptions import GraphError
from gnnviz.graphs import notes
from gnnviz.graphs.dataset import Dataset, read_dataset, write_dataset
from gnnviz.progress import Progress

PLANETOID_PICKLES = ("x", "tx", "allx", "y", "ty", "ally", "graph")


@dataclass(frozen=True)
class Entry:
    """A public dataset, and how PyG fetches it."""

    name: str
    about: str
    pyg_class: str
    pyg_name: str  # empty where the class holds one dataset
    raw_files: tuple[str, ...]
    source: str  # where a person can get the files
    classes: tuple[str, ...] | None = None
    pickles_sha256: str = ""  # of the published pickle files, one after another
    optional_files: tuple[str, ...] = ()  # read where they are present
    edge_types: tuple[str, ...] = ()  # the names of the edges' labels
    elements: tuple[str, ...] = ()  # of molecules: the element that each feature stands for
    revision: int = 1  # raised when more of the set is read, so that a cache of less is not taken for it

    @property
    def raw_folder(self) -> Path:
        """Where PyG keeps the raw files, relative to the data folder."""
        return Path(self.pyg_class, self.pyg_name, "raw")


def _planetoid(name: str, about: str, sha256: str, classes: tuple[str, ...] | None = None) -> Entry:
    raw_files = tuple(f"ind.{name.lower()}.{part}" for part in (*PLANETOID_PICKLES, "test.index"))
    source = "https://github.com/kimiyoung/planetoid/tree/master/data"
    return Entry(name.lower(), about, "Planetoid", name, raw_files, source, classes, sha256)


def _tu(name: str, about: str, *more: str) -> Entry:
    raw_files = tuple(f"{name}_{part}.txt" for part in ("A", "graph_indicator", "graph_labels", *more))
    source = f"https://www.chrsmrrs.com/graphkerneldatasets/{name}.zip"
    return Entry(name.lower(), about, "TUDataset", name, raw_files, source)


_ENTRIES = (
    _planetoid(
        "Cora",
        "2,708 papers and their citations (Sen 2008). The benchmark that most GNN papers report.",
        "cc583547d8098ed47fedab7ee489d934297674cb308cc165cf94743c95a37de3",
        (
            "Theory",
            "Reinforcement learning",
            "Genetic algorithms",
            "Neural networks",
            "Probabilistic methods",
            "Case-based",
            "Rule learning",
        ),
    ),
    _planetoid(
        "CiteSeer",
        "3,327 papers in 438 components (Sen 2008). Sparser and harder than Cora.",
        "445bb0221773a2d4a91bcc4a38a13a29ca0d168848f74567385bb8ac63e2bac0",
    ),
    _planetoid(
        "PubMed",
        "19,717 papers on diabetes (Sen 2008), with only 60 training labels.",
        "ad431a3144544933488426feded7f06867f6368d8b3fdf1a0cff38be468cb5c8",
    ),
    Entry(
        "texas",
        "183 university web pages (CMU WebKB). Neighbours mostly differ, so averaging them hurts.",
        "WebKB",
        "texas",
        ("out1_node_feature_label.txt", "out1_graph_edges.txt", *(f"texas_split_0.6_0.2_{i}.npz" for i in range(10))),
        "https://github.com/graphdml-uiuc-jlu/geom-gcn",
    ),
    Entry(
        "airports-brazil",
        "131 airports classed by how busy they are (Ribeiro 2017). A node's role matters, not its neighbours' class.",
        "Airports",
        "brazil",
        ("brazil-airports.edgelist", "labels-brazil-airports.txt"),
        "https://github.com/leoribeiro/struc2vec/tree/master/graph",
    ),
    Entry(
        "email-eu-core",
        "Who wrote to whom among 1,005 researchers in 42 departments (SNAP, Yin 2017). Directed, with no features.",
        "EmailEUCore",
        "",
        ("email-Eu-core.txt", "email-Eu-core-department-labels.txt"),
        "https://snap.stanford.edu/data/email-Eu-core.html",
    ),
    Entry(
        "tolokers",
        "11,758 crowd workers and half a million edges (Platonov 2023). A dense graph, for testing speed.",
        "HeterophilousGraphDataset",
        "tolokers",
        ("tolokers.npz",),
        "https://github.com/yandex-research/heterophilous-graphs/tree/main/data",
    ),
    replace(
        _tu(
            "MUTAG",
            "188 molecules, mutagenic or not (Debnath 1991). The first test of graph classification.",
            "node_labels",
        ),
        optional_files=("MUTAG_edge_labels.txt",),
        edge_types=("aromatic", "single", "double", "triple"),
        elements=("C", "N", "O", "F", "I", "Cl", "Br"),
        revision=3,
    ),
    _tu("IMDB-BINARY", "1,000 networks of actors in two genres (Yanardag 2015). Whole graphs, with no features."),
)
ENTRIES = {entry.name: entry for entry in _ENTRIES}


def data_folder() -> Path:
    """Where raw files are looked for. It is only ever read."""
    return Path(os.environ.get("GNNVIZ_DATA") or files.home() / "data").expanduser().absolute()


def cache_path(name: str, revision: int | None = None) -> Path:
    revision = revision or ENTRIES[name].revision
    return scratch.usable(files.home() / "catalogue" / (f"{name}.{revision}.npz" if revision > 1 else f"{name}.npz"))


def missing_files(entry: Entry) -> list[str]:
    return [name for name in entry.raw_files if not (data_folder() / entry.raw_folder / name).is_file()]


def load(name: str, progress: Progress | None = None) -> Dataset:
    """A public dataset by its name, such as "cora": from the cache, else from the data folder, else downloaded."""
    if not cache_path(name).exists():
        try:
            _convert(ENTRIES[name], progress or (lambda fraction, message: None))
        except GraphError as error:
            _keep_older_copy(name, error)
    return read_dataset(cache_path(name))


def _keep_older_copy(name: str, error: GraphError) -> None:
    """A set that worked offline before its revision was raised goes on working, with a note of what it is."""
    older = (cache_path(name, revision) for revision in range(ENTRIES[name].revision - 1, 0, -1))
    if (path := next(filter(Path.exists, older), None)) is None:
        raise error
    dataset = replace(read_dataset(path), notes=(notes.older_copy(str(cache_path(name)), str(error)),))
    write_dataset(cache_path(name), dataset)


def _convert(entry: Entry, progress: Progress) -> None:
    downloading = bool(missing_files(entry))
    with tempfile.TemporaryDirectory() as copy, tempfile.TemporaryFile() as said:
        command = files.module_command("gnnviz.graphs.pyg_download", entry.name, copy)
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=said, stderr=subprocess.DEVNULL, env=scratch.child_environment()
        ) as child:
            try:
                while not _ended(child):
                    arrived = sum((Path(copy) / entry.raw_folder / name).exists() for name in entry.raw_files)
                    if downloading and arrived < len(entry.raw_files):
                        message = f"Downloading {entry.name}: {arrived} of {len(entry.raw_files)} files"
                    else:
                        message = f"Reading {entry.name}, for the first time only"
                    progress(0.1 + 0.7 * arrived / len(entry.raw_files), message)
            finally:
                child.kill()
        if child.returncode:
            said.seek(0)
            reason = said.read().decode(errors="replace").strip()
            raise GraphError(reason or f"Reading {entry.name} ended early. Check that {sys.executable} can import PyG.")


def _ended(child: subprocess.Popen[bytes]) -> bool:
    try:
        child.wait(timeout=0.2)
    except subprocess.TimeoutExpired:
        return False
    return True
