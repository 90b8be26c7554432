import base64
import gzip
import json
import re
import subprocess
import sys

import numpy as np
import pytest

import gnnviz
from gnnviz.analysis import layout, subgraphs
from gnnviz.exceptions import GnnvizError
from gnnviz.exports import replay, weight_deltas
from gnnviz.jobs import cache
from gnnviz.jobs.work import graphs as graph_jobs
from gnnviz.recipes import make_recipe
from gnnviz.runs import Store, budget
from gnnviz.views.training import TRAINING
from tests.boards import build, context_of, scenes_of


def unpacked(page):
    """The page's scene, and a function that reads one of its arrays."""
    packed = gzip.decompress(base64.b64decode(re.search(rb'id="packed">([^<]*)', page)[1]))
    line, arrays = packed.split(b"\n", 1)

    def read(array):
        content = (
            arrays[slice(*map(int, array["url"].split("-")))] if "url" in array else base64.b64decode(array["base64"])
        )
        return json.loads(content) if array["$"] == "text" else np.frombuffer(content, f"<{array['$']}")

    return json.loads(line), read


@pytest.fixture(scope="module")
def run():
    return gnnviz.train("karate", "gat", epochs=12)


def test_every_kept_epoch_has_its_predictions_and_each_heads_attention(run):
    scene, read = unpacked(replay.page(run))
    assert [frame["epoch"] for frame in scene["frames"]] == run.snapshot_epochs
    for place, frame in enumerate(scene["frames"]):
        snapshot = run.snapshot(frame["epoch"])
        assert (read(frame["predicted"]["fill"]["index"]) == snapshot.output.argmax(axis=1)).all()
        _, edges, weights = snapshot.edge_weights(0)
        layer = scene["weights"][0]
        assert (read(layer["ends"]) == edges.ravel()).all()
        for film, true in zip(layer["films"], [weights.mean(axis=1), *weights.T], strict=True):
            roots = read(film["changes"]).reshape(-1, len(true))[: place + 1].sum(axis=0) % 256
            assert (roots / 255) ** 2 == pytest.approx(true, abs=0.004)


def test_a_replay_shows_what_the_train_page_shows(run):
    scene, read = unpacked(replay.page(run))
    context = context_of(run)
    for frame in scene["frames"]:
        shown = scenes_of(build(TRAINING, context, epoch=frame["epoch"]))
        assert (read(frame["predicted"]["marks"]["index"]) == shown["graph"]["marks"]["index"]).all()
        points = (read(frame["embedding"]["positions"]).reshape(-1, 2) - 2.0**15) / 1000
        assert points == pytest.approx(shown["embedding"]["positions"], abs=0.001)
    assert (read(scene["graph"]["fill"]["index"]) == run.dataset.target.values).all()


def test_every_epoch_of_a_link_run_has_the_links_of_the_best():
    run = gnnviz.train("karate", task="link", epochs=4)
    scene, read = unpacked(replay.page(run))
    assert (read(scene["graph"]["links"]["ends"]) == run.result["missing_pairs"][:, :15].ravel()).all()
    assert not any("predicted" in frame for frame in scene["frames"])


def test_it_is_made_without_torch_and_shares_the_apps_cache(run):
    code = "import sys; from gnnviz.exports import replay; from gnnviz.runs import Store; "
    replay.page(run)
    code += f"replay.page(Store().open({run.id!r})); assert not {{'torch', 'openTSNE'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert graph_jobs.layout(run.dataset.digest).done


def test_heads_give_way_to_the_size_limit_and_the_page_says_so(run, monkeypatch):
    monkeypatch.setattr(weight_deltas, "_ROOM_BYTES", 100)
    scene, _ = unpacked(replay.page(run))
    assert [film["name"] for film in scene["weights"][0]["films"]] == ["Mean of heads"]
    assert "layer 1 has only its mean" in scene["notes"]


@pytest.mark.parametrize("trimmed", [False, True])
def test_a_large_graph_is_shown_in_part_and_the_page_says_so(monkeypatch, trimmed):
    monkeypatch.setattr(subgraphs, "MOST_NODES", 20)
    if trimmed:
        monkeypatch.setattr(budget, "SNAPSHOT_BYTES", 30_000)
    run = gnnviz.train("karate", "gat", epochs=3)
    scene, read = unpacked(replay.page(run))
    rows, snapshot = read(scene["graph"]["keys"]), run.snapshot(scene["frames"][-1]["epoch"])
    assert scene["graph"]["note"] == f"Showing {len(rows)} of 34 nodes" and len(rows) <= 20
    assert ("with their senders" if trimmed else "too large to draw") in scene["notes"]
    assert (read(scene["frames"][-1]["predicted"]["fill"]["index"]) == snapshot.output[rows].argmax(axis=1)).all()
    sent = set(map(tuple, rows[read(scene["weights"][0]["ends"]).reshape(2, -1)].T))
    assert sent and sent <= set(map(tuple, snapshot.edge_weights(0)[1].T))
    assert (read(scene["embedding"]["keys"]) == snapshot.held(0)[0]).all()


def test_cora_fits_in_five_megabytes(data, monkeypatch):
    """With every head. The layout and the t-SNE take time, and no more room than random points."""
    rng = np.random.default_rng(0)
    monkeypatch.setattr(layout, "layout", lambda graph, on_step: rng.normal(size=(graph.num_nodes, 2)))
    monkeypatch.setattr(cache, "store", lambda key, arrays: None)
    monkeypatch.setattr("gnnviz.analysis.projection.tsne", lambda vectors, *_, **__: rng.normal(size=(len(vectors), 2)))
    run = gnnviz.train("cora", "gat", epochs=60, learning_rate=0.05)
    page = replay.page(run)
    scene, _ = unpacked(page)
    assert len(page) < 5e6
    assert (
        len(scene["frames"]) == len(run.snapshot_epochs) > 20
        and len(scene["weights"][0]["films"]) == 9
        and not scene["notes"]
    )


def test_a_run_that_has_not_begun_is_refused():
    dataset = gnnviz.load("karate")
    with pytest.raises(GnnvizError, match="no epochs to replay"):
        replay.page(Store().create(dataset, make_recipe(dataset, "gcn", None)))
