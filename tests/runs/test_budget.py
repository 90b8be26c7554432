"""A run's folder stays within its budget at every moment, however long it trains and however wide it is."""

from dataclasses import replace

import numpy as np
import pytest

import gnnviz
from gnnviz import files
from gnnviz.recipes import make_recipe
from gnnviz.runs import Snapshot, Store, budget, writer
from gnnviz.training import loop
from tests.samples import sample


def test_the_longest_run_of_a_wide_model_on_many_nodes(home):
    """The real budget and the most epochs. Only the epochs that are kept are played; the others' lines are added up."""
    dataset, epochs, rng = gnnviz.load("ring:nodes=30000"), 100_000, np.random.default_rng(0)
    run = Store().create(dataset, make_recipe(dataset, epochs=epochs))
    states, output = rng.random((30_000, 512), dtype=np.float32), rng.random((30_000, 40), dtype=np.float32)
    figures = dict.fromkeys(("loss", "train_score", "validation_loss", "validation_score"), -1.234567e-5)
    # Half way, the states outgrow half precision, so later snapshots are twice the size that the first promised.
    grown = states * 1e6
    record = writer.RunWriter(
        run,
        lambda epoch: Snapshot(epoch, ({"embedding": grown if epoch > 25_000 else states},), output),
        epochs,
        live=True,
    )
    for epoch in sorted(record._kept - {0}):
        record.epoch(epoch, figures)
    record.finish(99_999)
    line = max(map(len, (run.folder / "history.jsonl").read_bytes().splitlines(keepends=True)))
    assert files.size(run.folder) + line * epochs <= budget.RUN_BYTES
    assert files.size(run.folder / "snapshots") <= budget.SNAPSHOT_BYTES
    assert len(run.snapshot_epochs) >= 8 and {0, 99_999} <= set(run.snapshot_epochs)
    assert run.snapshot(0).rounded and len(run.snapshot(0).rows) > 1000


@pytest.mark.parametrize(("epochs", "width", "trimmed"), [(3, 16, False), (150, 16, False), (40, 600, True)])
def test_snapshots_never_outgrow_their_room_while_training(monkeypatch, epochs, width, trimmed):
    monkeypatch.setattr(budget, "SNAPSHOT_BYTES", 150_000)
    monkeypatch.setattr(writer, "LIVE_SECONDS", 0)
    run, seen = Store().create(sample(), make_recipe(sample(), epochs=epochs, width=width)), []
    loop.train(run, "cpu", live=True, on_epoch=lambda *_: seen.append(files.size(run.folder / "snapshots")))
    best = run.snapshot()
    assert max(*seen, files.size(run.folder / "snapshots")) <= 150_000 + 3 * budget.stored_size(best.parameters)
    assert best.trimmed == trimmed and best.epoch == run.status.best_epoch and 0 in run.snapshot_epochs


def test_rounded_predictions_keep_the_class_and_nearly_the_number():
    rng = np.random.default_rng(0)
    for output in (rng.dirichlet(np.ones(300), 50).astype(np.float32), rng.normal(5e4, 1e4, (50, 1))):
        snapshot = Snapshot(0, ({"embedding": output},), output, rounded=True)
        changing, fixed = snapshot.to_arrays(exact=False)
        back = Snapshot.from_arrays(changing | fixed).output
        np.testing.assert_array_equal(back.argmax(1), output.argmax(1))
        tolerance = 1 / 255 if output.shape[1] > 1 else np.ptp(output) / 65_535
        np.testing.assert_allclose(back.max(1), output.max(1), atol=tolerance)


def test_predictions_of_a_trimmed_run_are_exact(monkeypatch):
    whole = gnnviz.train(sample(), epochs=3, width=64)
    monkeypatch.setattr(budget, "SNAPSHOT_BYTES", 12_000)
    run = gnnviz.train(sample(), epochs=3, width=64)
    assert run.snapshot().rounded and gnnviz.predict(run).equals(gnnviz.predict(whole))


def test_a_hub_does_not_use_up_the_sample():
    leaves = np.arange(1, 30_000)
    star = replace(gnnviz.load("ring:nodes=30000").graph, edges=np.stack([0 * leaves, leaves]))
    rows = budget.sampled_nodes(star, 29_999)
    np.testing.assert_array_equal(rows, leaves)
    assert np.isin(budget.sampled_nodes(star, 100), budget.sampled_nodes(star, 200)).all()
