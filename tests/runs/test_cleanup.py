import os
import shutil
import time

import gnnviz
from gnnviz import files
from gnnviz.runs import Store, cleanup
from tests.waiting import karate_run


def age(folder, seconds):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - seconds,) * 2)


def stored(home):
    return {path.stem for path in (home / "datasets").iterdir()}


def test_only_graphs_that_nothing_needs_are_cleared(home):
    store, run = Store(), karate_run()
    studied, shown, looked_at, in_use = (store.keep(gnnviz.load(f"ring:nodes={n}")) for n in range(5, 9))
    files.write_json(home / "studies" / "one.json", {"dataset": studied})
    files.write_json(home / "decks" / "one" / "deck.json", {"graph": f"stored:{shown}"})
    (run.folder / "run.json").write_text((run.folder / "run.json").read_text()[:-9])  # damaged, and worth mending
    everything = stored(home)
    age(home, 2 * cleanup.IN_USE_SECONDS)
    cleanup.tidy(store)
    assert stored(home) == everything
    age(home, 2 * cleanup.SPARE_SECONDS)
    assert store.keep(gnnviz.load("ring:nodes=8")) == in_use
    cleanup.tidy(store)
    assert stored(home) == everything - {looked_at}


def test_spare_graphs_are_bounded_and_the_least_recent_go(home, monkeypatch):
    store = Store()
    old, recent = (store.keep(gnnviz.load(f"ring:nodes={n}")) for n in (5, 6))
    monkeypatch.setattr(cleanup, "SPARE_BYTES", files.size(home) - 1)
    age(home, 2 * cleanup.IN_USE_SECONDS)
    os.utime(home / "datasets" / f"{old}.npz", (time.time() - 3 * cleanup.IN_USE_SECONDS,) * 2)
    cleanup.tidy(store)
    assert stored(home) == {recent}


def test_what_a_crash_left_is_cleared(home):
    whole, headless, deleted = karate_run(), karate_run(), karate_run()
    (headless.folder / "run.json").unlink()
    Store().delete(deleted)
    files.write_arrays(deleted.folder / "snapshots" / "live.npz", {})
    (whole.folder / ".half.part").touch()
    age(home, 2 * cleanup.IN_USE_SECONDS)
    (whole.folder / ".being-written.part").touch()
    cleanup.tidy(Store())
    assert set((home / "runs").iterdir()) == {whole.folder, headless.folder}
    assert [path.name for path in whole.folder.glob(".*")] == [".being-written.part"]


def test_a_thousand_runs_list_within_a_second(home):
    run = karate_run()
    run.update(state="finished")
    for number in range(999):
        shutil.copytree(run.folder, home / "runs" / f"20200101-000000-{number:08x}")
    started = time.process_time()
    summaries = Store().summaries()
    assert time.process_time() - started < 1
    assert len(summaries) == 1000 and {summary.model for summary in summaries} == {"gcn"}
