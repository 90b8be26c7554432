import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gnnviz
from gnnviz.exceptions import StoreError
from gnnviz.runs import Store

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_run_of_format_1_opens_whole(home):
    shutil.copytree(FIXTURES / "run-v1", home)
    (run,) = Store().runs()
    assert (run.recipe.model.name, run.recipe.model.heads, run.dataset.graph.num_nodes) == ("gat", 2, 8)
    assert (run.status.state, run.metric, len(run.history), len(run.parts)) == ("finished", "accuracy", 2, 8)
    assert [run.snapshot(epoch).edge_weights(1)[0] for epoch in run.snapshot_epochs] == ["attention"] * 3
    # The stored weights still mean what they meant: they reproduce the stored predictions.
    assert gnnviz.predict(run, run.dataset).confidence.to_numpy() == pytest.approx(
        run.snapshot().output.max(axis=1), abs=1e-5
    )


def test_a_run_and_its_parts_print_as_what_they_are(home):
    shutil.copytree(FIXTURES / "run-v1", home)
    (run,) = Store().runs()
    assert repr(run) == f"Run('{run.id}', gat on '{run.dataset.name}', finished, accuracy={run.test:.3f})"
    assert repr(run.snapshot(1)) == "Snapshot(epoch=1, layers=2, nodes=8)"
    assert (
        repr(gnnviz.spectrum("ring:nodes=6", lowest=2))
        == "Spectrum(normalized, the lowest 2 of 6 eigenvalues, from 0 to 0.5)"
    )
    (run.folder / "status.json").write_text("{")
    assert repr(run) == f"Run('{run.id}', unreadable)"


def test_runs_are_listed_newest_first_and_share_their_dataset(home):
    made = [gnnviz.train("karate", epochs=1, seed=seed) for seed in range(3)]
    assert Store().runs() == made[::-1] and gnnviz.open_run(made[0].id) == made[0]
    assert len(list((home / "datasets").iterdir())) == 1


@pytest.mark.parametrize("run_id", ["", "..", "../runs", "20200101-000000-00000000"])
def test_an_unknown_id_is_refused(run_id):
    with pytest.raises(StoreError, match="There is no run"):
        gnnviz.open_run(run_id)


def test_a_newer_format_and_damage_are_named():
    run = gnnviz.train("karate", epochs=1)
    (run.folder / "snapshots" / "1.npz").write_bytes(b"PK")
    with pytest.raises(StoreError, match=r"1\.npz is damaged"):
        run.snapshot()
    (run.folder / "run.json").write_text(json.dumps(run.header | {"format": 2}))
    with pytest.raises(StoreError, match="newer gnnviz"):
        _ = gnnviz.open_run(run.id).recipe
    shutil.rmtree(run.folder)


def test_half_a_line_of_history_is_not_read():
    run = gnnviz.train("karate", epochs=2)
    with (run.folder / "history.jsonl").open("a") as file:
        file.write('{"epoch": 3, "lo')
    assert [row["epoch"] for row in run.history] == [1, 2]


def test_a_run_whose_process_has_gone_shows_as_failed(home):
    code = "import gnnviz, gnnviz.api as a; d = a.load('ring'); a.Store().create(d, a.make_recipe(d))"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=FIXTURES.parents[1])
    assert [run.status.state for run in Store().runs()] == ["failed"]


def test_large_snapshots_lose_only_a_little_precision():
    from gnnviz.runs import Snapshot

    values = np.random.default_rng(0).normal(size=(5000, 64)).astype(np.float32)
    for scale, size in ((1, 2), (1e6, 4), (1e-6, 4)):
        arrays, _ = Snapshot(1, ({"embedding": values * scale},)).to_arrays(exact=False)
        assert arrays["layer/0/embedding"].itemsize == size
        np.testing.assert_allclose(Snapshot.from_arrays(arrays).embedding(0) / scale, values, atol=3e-3)
