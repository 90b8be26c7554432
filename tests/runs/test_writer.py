"""Snapshots that a thread writes, as it does for a run on a GPU."""

import threading

import numpy as np
import pytest

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.recipes import make_recipe
from gnnviz.runs import Snapshot, Store
from gnnviz.runs.writer import RunWriter
from tests.samples import sample


def writer(**how):
    run = Store().create(sample(), make_recipe(sample()))
    return run, RunWriter(run, lambda epoch: Snapshot(epoch, ({"embedding": np.full((60, 2), epoch)},)), 100, **how)


def test_the_same_snapshots_are_kept():
    kept = []
    for background in (False, True):
        run, record = writer(live=False, background=background)
        for epoch in range(1, 101):
            record.epoch(epoch, {})
        record.finish(51)
        record.close()
        assert all(run.snapshot(epoch).embedding(0)[0, 0] == epoch for epoch in run.snapshot_epochs)
        kept.append(run.snapshot_epochs)
    assert kept[0] == kept[1] and {0, 51, 100} <= set(kept[0])


def test_training_goes_on_meanwhile_and_hears_of_a_failure(monkeypatch):
    (_, record), released = writer(live=False, background=True), threading.Event()

    def full(*given):
        assert released.wait(5)
        raise StoreError("The disk is full.")

    monkeypatch.setattr(files, "write_arrays", full)
    record.epoch(1, {})
    released.set()
    with pytest.raises(StoreError, match="The disk is full"):
        record.catch_up(1)
    record.close()
