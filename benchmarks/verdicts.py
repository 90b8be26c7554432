"""How often "Does the graph help?" says that it does, on graphs whose edges are random: ``[GRAPHS]``, by default 100."""

from __future__ import annotations

import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace

import numpy as np

import gnnviz
from gnnviz import studies
from gnnviz.runs import Store
from tests.inline import InlinePool

MODELS = ("gcn", "sage", "cheb")
MOST = 0.05


def answer(seed: int) -> str:
    """Each graph has features that say something of the classes, and edges that say nothing."""
    dataset = gnnviz.load(f"communities:nodes=200,signal=1,seed={seed}")
    edges = np.random.default_rng(seed).integers(200, size=(2, 500))
    dataset = replace(dataset, graph=dataset.graph.with_edges(edges[:, edges[0] != edges[1]]))
    with tempfile.TemporaryDirectory() as home:
        os.environ["GNNVIZ_HOME"] = home
        study = studies.create(Store(), dataset, studies.plan_comparison(dataset, MODELS, epochs=50))
        studies.drive(study, InlinePool(), "cpu")  # type: ignore[arg-type]
        return study.plan.verdict(study.results())[0]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    answers = Counter(map(answer, range(count)))
    for words, times in answers.most_common():
        print(f"{times:4}  {words}")
    sys.exit(answers["The graph helps."] > MOST * count)
