"""Several people who ask the same question: each has a study, and the studies share their runs."""

import io
import shutil
from pathlib import Path

import gnnviz
from gnnviz import studies
from gnnviz.decks import archive, deck_store
from gnnviz.decks.own_deck import OwnDeck, OwnSlide
from gnnviz.decks.saved_view import Figure, SavedView
from gnnviz.runs import Store
from tests.studies.conftest import ScriptedPool
from tests.studies.test_driver import depths, fine, sweep
from tests.waiting import wait_for


def deck_showing(study, maker, /, **shown):
    view = SavedView(
        name="comparison", about="", dataset=study.header["dataset"], figures=[Figure(name="study")], **shown
    )
    return OwnDeck(title="Mine", maker=maker, slides=[OwnSlide(view=view)])


def started(maker, pool):
    study = studies.create(Store(), gnnviz.load("karate"), sweep(1, 2, 3), maker=maker)
    studies.start(study, pool)
    return study


def test_asking_what_another_has_stopped_leaves_theirs_stopped(carry_out):
    def stop(study, progress):
        study.stop(len(progress.trials) == 3)

    plan = sweep(1, 2, 3)
    first, _ = carry_out(plan, lambda run: fine(run) if run["depth"] == 1 else None, watcher=stop, maker="a")
    second, trained = carry_out(plan, fine, maker="b")
    assert [(one.maker, one.progress.state) for one in (first, second)] == [("a", "stopped"), ("b", "finished")]
    assert depths(trained) == [2, 3]
    assert carry_out(plan, fine, maker="a") == (first, [])


def test_a_run_is_kept_until_the_last_study_or_deck_that_refers_to_it_goes(carry_out):
    (first, runs), (second, _) = carry_out(sweep(1, 2, 3), fine, maker="a"), carry_out(sweep(2, 3), fine, maker="b")
    deck_store.create(deck_showing(first, "c", compared=[runs[2].id]))
    first.delete()
    assert depths(Store().runs()) == [3, 2]
    second.delete()
    assert depths(Store().runs()) == [3]


def test_a_deleted_run_is_trained_again_rather_than_reused(carry_out):
    _, runs = carry_out(sweep(1, 2), fine, maker="a")
    Store().delete(runs[0])
    assert depths(carry_out(sweep(1, 2), fine, maker="b")[1]) == [1]


def test_studies_at_once_train_each_run_once_and_one_takes_over_what_the_other_stops(home):
    held, free = ScriptedPool(lambda run: fine(run) if run["depth"] > 1 else None), ScriptedPool(fine)
    first = started("a", held)
    wait_for(lambda: held.trained)
    second = started("b", free)
    wait_for(lambda: len(first.results().trials) == len(second.results().trials) == 2)
    assert sorted(depths(held.trained + free.trained)) == [1, 2, 3] and second.progress.state == "running"
    first.stop()
    wait_for(lambda: (first.progress.state, second.progress.state) == ("stopped", "finished"))
    assert depths(free.trained)[-1] == 1 and len(Store().runs()) == 3


def test_an_imported_study_is_the_importers_and_leaves_the_originals_runs_alone(home):
    held = ScriptedPool(lambda run: None, slots=1)
    original = started("a", held)
    wait_for(lambda: held.trained)
    archive.write(deck_showing(original, "a", study=original.id), file := io.BytesIO())
    copy = studies.open_study(Store(), deck_store.load(archive.read(file, maker="b")).studies[0])
    studies.start(copy, ScriptedPool(fine))
    assert copy.maker == "b" and held.trained[0].exists
    original.stop()
    wait_for(lambda: (original.progress.state, copy.progress.state) == ("stopped", "finished"))


def test_a_study_of_the_first_release_is_resumed_only_by_its_maker(home):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "study-v1", home)
    stored = studies.listed(Store())
    assert len(stored) == 3
    for study in stored:
        asked = Store(), study.dataset, study.plan
        assert studies.find(*asked) == studies.find(*asked, maker="a", owned=lambda maker: True) == study
        assert not studies.find(*asked, maker="a").exists
