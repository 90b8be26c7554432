"""Test scores of the default recipes beside the published ones: ``python -m benchmarks.accuracy [WORD ...]``.

Words select the rows that contain them all. Exits with 1 if a floor is missed.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric.data import HeteroData
from torch_geometric.transforms import ToUndirected

import gnnviz
from gnnviz.graphs import catalogue
from gnnviz.recipes import make_recipe
from gnnviz.runs import Store
from gnnviz.scoring.metrics import metric_of
from gnnviz.training import loop


@dataclass(frozen=True)
class Row:
    graph: str  # a name, or a path from the folder above GNNVIZ_DATA
    model: str
    published: float | None
    floor: float
    settings: dict[str, Any] = field(default_factory=dict)
    most_seeds: int = 10

    @property
    def label(self) -> str:
        return " ".join([Path(self.graph).stem, self.model, *map(str, self.settings.values())])


ROWS = [
    Row("cora", "gcn", 81.5, 80.5),
    Row("citeseer", "gcn", 70.3, 69.3),
    Row("pubmed", "gcn", 79.0, 78.0),
    Row("cora", "cheb", 81.2, 79.5),
    Row("citeseer", "cheb", 69.6, 68.0),
    Row("pubmed", "cheb", 73.8, 72.5),
    Row("cora", "gat", 83.0, 82.0),
    Row("citeseer", "gat", 72.5, 70.5),
    Row("pubmed", "gat", 79.0, 77.0),
    Row("cora", "monet", 81.7, 80.0),
    Row("pubmed", "monet", 78.8, 76.5),
    Row("cora", "sage", 80.1, 79.5),
    Row("citeseer", "sage", 66.2, 66.0),
    Row("pubmed", "sage", 77.2, 76.0),
    Row("cora", "spectral", None, 74.0),
    Row("cora", "gcn", 91.0, 90, {"task": "link"}),
    Row("cora", "gcn", 82.3, 81, {"task": "embed", "objective": "infomax"}),
    Row("cora", "sage", 78.2, 75, {"task": "embed", "objective": "walk"}),
    Row("mutag", "gin", 89.4, 80),
    Row("texas", "sage", 82.4, 76),
    Row("tables/us_counties", "sage", 61, 58, most_seeds=3),
    Row("files/gml/football.gml", "gcn", 86, 82),
    Row("cora", "gcnii", 85.5, 84, most_seeds=3),
    Row("cora", "gpr", 83.7, 82.5),
    Row("hard/minesweeper.npz", "gcn", 97.9, 90, most_seeds=3),
    Row("tolokers", "gcn", 85.2, 82.5, most_seeds=3),
    Row("tables/us_counties", "gcn", None, 70, most_seeds=3),
    Row("hard/actor.npz", "gcn", None, 34.5, most_seeds=3),
    Row("tables/molecules/esol.csv", "gin", 55.5, 68, most_seeds=3),
    Row("tables/molecules/bbbp.csv", "gin", None, 87, most_seeds=3),
    Row("tables/molecules/tox21.csv", "gin", 85.1, 81, most_seeds=3),
    Row("tables/umls", "rgcn", 94, 88, most_seeds=3),
    Row("tables/movielens", "lightgcn", None, 22, {"split": "random"}, most_seeds=3),
    Row("tables/bitcoin_otc", "rgcn", None, 91, {"split": "random"}, most_seeds=3),
    Row("tables/acm", "rgcn", None, 83, most_seeds=3),
]


def acm(folder: Path) -> HeteroData:
    """Papers with features and a class, their authors and their subjects."""
    data = HeteroData()
    data["paper"].x = torch.tensor(sp.load_npz(folder / "p_feat.npz").toarray(), dtype=torch.float32)
    data["paper"].y = torch.tensor(np.load(folder / "labels.npy"))
    for part in ("train", "val", "test"):
        data["paper"][f"{part}_idx"] = torch.tensor(np.load(folder / f"{part}_20.npy"))
    for kind in ("author", "subject"):
        edges = torch.tensor(np.loadtxt(folder / f"p{kind[0]}.txt", dtype=int).T)
        data[kind].num_nodes, data["paper", "to", kind].edge_index = int(edges[1].max()) + 1, edges
    return ToUndirected()(data)


def scores(row: Row, seeds: int, store: Store) -> tuple[str, list[float]]:
    path = catalogue.data_folder().parent / row.graph
    dataset = gnnviz.load(row.graph if row.graph in catalogue.ENTRIES else acm(path) if path.name == "acm" else path)
    found = []
    for seed in range(seeds):
        run = store.create(dataset, make_recipe(dataset, row.model, seed=seed, **row.settings))
        loop.train(run)
        assert run.test is not None
        metric = run.metric
        found.append(100 * run.test)
        shutil.rmtree(run.folder)
    return metric, found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    print("| Graph and model | Score × 100 | gnnviz | Published | Floor | |\n|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for row in (row for row in ROWS if set(options.words) <= set(row.label.split())):
            try:
                metric, found = scores(row, min(options.seeds, row.most_seeds), Store(Path(folder)))
                ours, verdict = (
                    f"{fmean(found):.1f} ± {pstdev(found):.1f}",
                    "met" if metric_of(metric).sign * (fmean(found) - row.floor) >= 0 else "MISSED",
                )
            except gnnviz.GnnvizError as error:
                metric, ours, verdict = "", "", f"NOT RUN: {error}"
            missed |= verdict != "met"
            print(
                f"| {row.label} | {metric} | {ours} | {row.published or 'none'} | {row.floor} | {verdict} |", flush=True
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
