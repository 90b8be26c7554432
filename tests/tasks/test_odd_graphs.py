"""Tiny and degenerate graphs through every task: a finite result or a clear message, never a crash."""

import networkx as nx
import numpy as np
import pytest

import gnnviz
from gnnviz.graphs import Graph, Target
from gnnviz.recipes import MODELS
from tests.samples import TASK_VARIANTS

SHAPES = {
    "one node": nx.empty_graph(1),
    "a pair": nx.path_graph(2),
    "lone nodes": nx.empty_graph(7),
    "only loops": nx.Graph((node, node) for node in range(5)),
    "complete": nx.complete_graph(6),
    "few edges": nx.path_graph(7),
    "outward star": nx.DiGraph((0, node) for node in range(1, 12)),
}


@pytest.mark.parametrize("task", [task for task in TASK_VARIANTS if task != "graph"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_result_or_a_message(shape, task):
    """Each model meets a different mix of features, weights and split."""
    rng, nodes = np.random.default_rng(list(f"{shape} {task}".encode())), len(SHAPES[shape])
    labels = np.arange(nodes) % 3 - (np.arange(nodes) == 3)
    target = Target("y", labels.astype(float)) if task == "regression" else Target("y", labels, ("a", "b", "c"))
    for model in MODELS:
        graph = Graph(
            range(nodes),
            np.array(SHAPES[shape].edges).T,
            weights=rng.choice([0, 1, 1e3], len(SHAPES[shape].edges)),
            directed=SHAPES[shape].is_directed(),
            features=np.full((nodes, 2), rng.choice([0, 5, np.nan])),
            target=target,
        )
        settings = {
            "features": str(rng.choice(["given", "structure", "eigenvectors"])),
            "split": str(rng.choice(["random", "inductive"])),
        }
        try:
            run = gnnviz.train(graph, model, epochs=2, **TASK_VARIANTS[task], **settings)
        except gnnviz.errors.RecipeError as error:
            assert str(error).endswith(".")
            continue
        assert run.status.state == "finished" and np.isfinite(run.snapshot().embedding(-1)).all()
        assert run.test is None or np.isfinite(run.test)
        assert len(gnnviz.predict(run, graph))
