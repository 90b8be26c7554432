"""Windows refuses to replace or delete a file that some program has open. These tests impose that on any system."""

import io
import os
from fnmatch import fnmatch
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import gnnviz
from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.jobs import cache, mirror
from gnnviz.runs import Run, RunControl, Store, bundle, cleanup
from gnnviz.runs.writer import RunWriter
from gnnviz.training import loop, steering
from tests.waiting import karate_run


@pytest.fixture
def held(monkeypatch, home):
    """Patterns of the names of files that are open elsewhere. Their holders bar writers too, as a spreadsheet does."""
    patterns = []

    def guard(owner, name, touched):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            path = touched(*arguments, **options)
            is_held = path and not str(path).endswith(".part") and any(fnmatch(Path(path).name, p) for p in patterns)
            if is_held and os.access(path, os.F_OK, dir_fd=options.get("dir_fd")):
                raise PermissionError(13, "Access is denied", str(path))
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    guard(os, "replace", lambda source, target: target)
    guard(os, "unlink", lambda path, dir_fd=None: path)
    guard(Path, "open", lambda path, mode="r", *rest, **more: "r" not in mode and path)
    monkeypatch.setattr(files, "BRIEF_SECONDS", 0)
    monkeypatch.setattr(files, "PATIENT_SECONDS", 0.05)
    return patterns


def test_a_run_is_the_same_under_a_viewer_that_never_closes_a_file(held, monkeypatch):
    monkeypatch.setattr("gnnviz.runs.writer.LIVE_SECONDS", 0)
    monkeypatch.setattr(steering, "LONG_SECONDS", 0)
    alone, watched = karate_run(epochs=6), karate_run(RunControl(pace=1000), epochs=9)
    loop.train(alone, "cpu")
    held.append("*")
    watched.rename("first")
    watched.rename("second")
    loop.train(watched, "cpu", live=True, on_epoch=lambda epoch, _: watched.steer(stop=epoch == 6))
    assert (watched.status.state, watched.name, watched.activity) == ("stopped", "second", None)
    assert (watched.history, watched.test) == (alone.history, alone.test)
    np.testing.assert_array_equal(watched.snapshot().output, alone.snapshot().output)

    held.clear()
    bundle.write(watched, packed := io.BytesIO())
    copy = Run(watched.folder.with_name("copy"))
    mirror.apply(copy.folder, mirror.changes(watched.folder, {}), {})
    Store().delete(watched)
    assert bundle.read(packed).history == copy.history == alone.history


def test_snapshots_that_cannot_be_thinned_stay(held):
    run, first = karate_run(), gnnviz.train("karate", epochs=1).snapshot(0)
    writer = RunWriter(run, lambda epoch: type(first)(epoch, first.layers), 100, live=False)
    for epoch in range(1, 10):
        writer.epoch(epoch, {})
    kept = run.snapshot_epochs
    held.append("*.npz")
    writer.make_room(101)
    assert run.snapshot_epochs == kept
    held.clear()
    writer.make_room(401)
    assert len(run.snapshot_epochs) < len(kept)


@pytest.mark.parametrize("step", ["replace", "unlink", "open"])
def test_a_file_that_is_open_for_a_moment_is_waited_for(step, home, monkeypatch):
    path, real, tries = home / "deck.json", getattr(Path, step), count(1)

    def refusing(self, *arguments, **options):
        if path in (self, *arguments) and next(tries) < 4:
            raise PermissionError
        return real(self, *arguments, **options)

    files.write_json(path, "old")
    monkeypatch.setattr(Path, step, refusing)
    files.write_json(path, "new")
    assert files.read_json(path) == "new"
    files.delete(path)
    assert next(tries) > 4 and not list(home.iterdir())


def test_a_file_that_stays_open_is_named_and_unharmed(held, home):
    files.write_json(path := home / "deck.json", "old")
    held.append("deck.json")
    for change in (lambda: files.write_json(path, "new"), lambda: files.delete(path)):
        with pytest.raises(StoreError, match=r"deck\.json is open in another program"):
            change()
    assert (files.read_json(path), list(home.iterdir())) == ("old", [path])


def test_the_cache_passes_over_open_files(held, monkeypatch):
    monkeypatch.setattr(cache, "CACHE_BYTES", 1)
    held.append("a.npz")
    for key in "aabc":
        cache.store(key, {"x": np.zeros(3)})
    assert [cache.result_path(key).exists() for key in "abc"] == [True, False, True]


def test_a_deleted_run_is_cleared_once_its_files_are_closed(held):
    run, other = karate_run(), karate_run()
    held.append("status.json")
    Store().delete(run)
    cleanup.tidy(Store())
    assert Store().runs() == [other] and run.folder.exists()
    held.clear()
    cleanup.tidy(Store())
    assert not run.folder.exists() and other.status.state == "queued"


def test_a_run_that_is_deleted_while_it_finishes_leaves_no_files(home):
    run = karate_run(epochs=2)
    with pytest.raises(StoreError, match="been deleted"):
        loop.train(run, "cpu", on_epoch=lambda epoch, _: epoch == 2 and Store().delete(run))
    assert not run.folder.exists()
