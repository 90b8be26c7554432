"""Stopping, resuming and storing a study."""

import json
import shutil
from pathlib import Path

import pytest

import gnnviz
from gnnviz import studies
from gnnviz.exceptions import StoreError, TrainingError
from gnnviz.runs import Store
from gnnviz.studies.driver import ATTEMPTS

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-v1"


def sweep(*depths):
    return studies.plan_sweep(gnnviz.load("karate"), "depth", depths, seeds=1)


def fine(run):
    return 1 / run["depth"], 0.5


def depths(runs):
    return [run.recipe.model.depth for run in runs]


def test_stopping_keeps_finished_runs_and_resuming_trains_only_the_rest(carry_out):
    def stop(study, progress):
        if len(progress.trials) == 4:
            study.stop()

    study, _ = carry_out(sweep(1, 2, 3, 4, 5), lambda run: fine(run) if run["depth"] < 3 else None, watcher=stop)
    assert study.progress.state == "stopped" and depths(Store().runs()) == [2, 1]
    again, trained = carry_out(sweep(1, 2, 3, 4, 5), fine)
    assert (again, again.progress.state, depths(trained)) == (study, "finished", [3, 4, 5])
    assert carry_out(sweep(1, 2, 3, 4, 5), fine)[1] == []


def test_a_run_that_finished_after_its_driver_died_counts(carry_out):
    study, _ = carry_out(sweep(1, 2), fine)
    unheard = {key: trial.model_copy(update={"ended": False}) for key, trial in study.progress.trials.items()}
    study.record(studies.StudyProgress(state="running", owner=(2**22 + 1, 0.0), trials=unheard))
    assert study.progress.state == "interrupted"
    assert carry_out(sweep(1, 2), fine)[1] == [] and len(study.results().trials) == 2


def test_a_run_that_its_driver_died_before_recording_is_cleared(carry_out):
    study, runs = carry_out(sweep(1, 2), fine)
    Store().create(study.dataset, runs[0].recipe, group=study.id)
    carry_out(sweep(1, 2), fine)
    assert set(Store().runs()) == set(runs)


def test_another_studys_finished_runs_are_not_trained_again(carry_out):
    carry_out(sweep(1, 2), fine)
    assert depths(carry_out(sweep(2, 3), fine)[1]) == [3]


def test_a_lost_worker_loses_no_run(carry_out):
    fates = iter(["lost"] * (ATTEMPTS - 1))
    study, trained = carry_out(sweep(1, 2), lambda run: next(fates, None) or fine(run), slots=1)
    assert len(trained) == ATTEMPTS + 1 and all(standing.sound for standing in study.results().standings)
    assert len(Store().runs()) == 2


@pytest.mark.parametrize("fate", ["lost", "It diverged."])
def test_a_study_in_which_nothing_trains_fails_with_the_cause_and_can_be_tried_again(carry_out, fate):
    with pytest.raises(TrainingError, match=fate):
        carry_out(sweep(1, 2, 3, 4), lambda run: fate)
    (study,) = studies.listed(Store())
    assert (study.progress.state, study.progress.message) == ("failed", fate)
    assert carry_out(sweep(1, 2, 3, 4), fine)[0].progress.state == "finished" and len(Store().runs()) == 4


def test_a_study_has_one_driver_and_is_not_deleted_under_it(carry_out):
    study, _ = carry_out(sweep(1, 2), fine)
    with study.driving():
        assert not studies.drive(study, None)
        with pytest.raises(StoreError, match="is running"):
            study.delete()


def test_results_outlive_their_runs_and_deleting_takes_only_a_studys_own(carry_out):
    (one, runs), (other, _) = carry_out(sweep(1, 2), fine), carry_out(sweep(3, 4), fine)
    Store().delete(runs[0])
    assert one.plan.chosen(one.results()).mean("validation") == 1
    one.delete()
    assert studies.listed(Store()) == [other] and depths(Store().runs()) == [4, 3]


@pytest.mark.parametrize("study_id", ["", "..", "sweep-000000000000"])
def test_an_unknown_id_is_refused(study_id):
    with pytest.raises(StoreError, match="There is no study"):
        studies.open_study(Store(), study_id)


def test_studies_of_format_1_open_whole(home):
    shutil.copytree(FIXTURE, home)
    found = {study.plan.kind: study for study in studies.listed(Store())}
    assert {kind: len(study.results().trials) for kind, study in found.items()} == {
        "comparison": 6,
        "sweep": 2,
        "search": 2,
    }
    for study in found.values():
        assert study.progress.state == "finished" and study.dataset.graph.num_nodes == 20
        assert "%" in " ".join(study.plan.verdict(study.results()))


def test_a_newer_format_and_damage_are_named(home):
    shutil.copytree(FIXTURE, home)
    newer, damaged, _ = studies.listed(Store())
    (newer.folder / "study.json").write_text(json.dumps(newer.header | {"format": 2}))
    (damaged.folder / "progress.json").write_text('{"trials": 3}')
    with pytest.raises(StoreError, match="newer gnnviz"):
        studies.open_study(Store(), newer.id).results()
    with pytest.raises(StoreError, match=r"progress\.json is damaged"):
        damaged.results()
    for study in (newer, damaged):
        studies.open_study(Store(), study.id).delete()
    assert len(studies.listed(Store())) == 1
