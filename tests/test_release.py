"""What users have from the first release keeps working: what they stored, and the programs in its manual.

The files in ``fixtures`` whose names end in ``-v1`` were written by that release. Never write them again.
"""

import io
import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz import studies
from gnnviz.cli import gnnviz as command
from gnnviz.graphs import drafts, saved
from gnnviz.runs import Store, bundle

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def released(data, tmp_path, monkeypatch):
    """A whole store of the release as this test's own. Gives the folder of the scores and predictions that it made."""
    with tarfile.open(data / "released-3b64ad8.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "released" / "store"))
    return tmp_path / "released" / "expected"


def cli(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def test_its_runs_have_the_same_scores_and_predictions(released):
    scores = json.loads((released / "scores.json").read_text())
    assert len(scores) == 12
    for run_id, expected in scores.items():
        run = gnnviz.open_run(run_id)
        assert {"metric": run.metric, "test": round(run.test, 6), "epochs": len(run.history)} == expected
        table = pd.read_csv(released / f"{run_id}.csv")
        found = pd.read_csv(io.StringIO(cli("export", run_id, "--as", "predictions")))
        pd.testing.assert_frame_equal(found, table, atol=1e-6)


def test_its_weights_still_give_its_predictions(released):
    checked = []
    for path in released.glob("*.csv"):
        run, table = gnnviz.open_run(path.stem), pd.read_csv(path)
        # Links and sets of graphs were predicted without their held-out part, so only nodes can be worked out again.
        if "id" in table:
            numbers = [name for name in table.select_dtypes(float) if name != "true"]
            np.testing.assert_allclose(gnnviz.predict(run, run.dataset)[numbers], table[numbers], atol=1e-4)
            checked.append(run.recipe.model.name)
    assert len(checked) == 10 and len(set(checked)) == 8


def test_its_runs_are_all_listed_and_travel_as_bundles(released, tmp_path, monkeypatch):
    listed = json.loads(cli("runs", "--all", "--json"))
    assert [row["state"] for row in listed] == ["finished"] * 19
    runs = Store().runs()
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "elsewhere"))
    for run in runs:
        bundle.write(run, file := io.BytesIO())
        copy = bundle.read(file)
        assert (copy.id, copy.test, copy.recipe) == (run.id, run.test, run.recipe)
        assert copy.dataset.digest == run.dataset.digest == run.header["dataset"]


def test_its_study_graphs_and_drawing_open(released):
    store = Store()
    digests = [path.stem for path in (store.root / "datasets").iterdir()]
    assert [store.dataset(digest).digest for digest in digests] == digests
    (study,) = studies.listed(store)
    assert study.progress.state == "finished" and study.plan.verdict(study.results())
    trials = study.results().trials
    assert len(trials) == 6 and [trial.test for trial in trials] == [store.open(trial.run).test for trial in trials]
    assert studies.find(store, study.dataset, study.plan) == study
    assert [saved.load(name).graph.num_nodes for name in saved.names()] == [8, 10]
    assert (saved.load("rt3").digest, len(saved.load("rt3").notes)) == ("577dd8a5510be00530b3e955", 5)
    (drawing,) = drafts.recent()
    assert drafts.load(drawing.id).dataset.graph.num_nodes == 9


def test_built_in_graphs_keep_their_ids_so_that_its_studies_resume(released):
    assert gnnviz.load("karate").digest == gnnviz.open_run("20261229-050709-f3176c65").header["dataset"]


def test_a_drawing_of_format_1_opens_with_its_history(home):
    shutil.copytree(FIXTURES / "store-v1", home)
    draft = drafts.load("312627d4f8f0ce66")
    graph = draft.dataset.graph
    assert (draft.name, graph.num_nodes, graph.num_edges, graph.weights.max()) == ("Two groups", 12, 21, 2)
    assert graph.target.labels().tolist() == ["left"] * 6 + [""] * 6
    assert (drafts.undo(draft).dataset.graph.target, drafts.redo(draft).dataset.graph.num_nodes) == (None, 11)


def test_a_dataset_of_format_1_keeps_its_id_and_its_notes(home, tmp_path):
    shutil.copytree(FIXTURES / "store-v1", home)
    dataset = gnnviz.load("calls")
    assert dataset.digest == "cba9f7ab0783b5b3a7447bc1"
    assert dataset.notes == (
        "Warning: the column 'team' gives away the target 'label', so scores will be near perfect and mean nothing. "
        "Remove it from the features.",
        "The file doesn't state a direction. Read as undirected: no edge is listed in both directions.",
        "Took 'calls' as the weights of the edges.",
        "Took 'label' as the target, read as classes.",
        "Found 1 negative weight, the first (-2) at edges.csv, line 5. Training needs absolute weights or none.",
        "Made a feature for each category of 'team'.",
        "Merged 1 repeated edge (a–b and b–a are one undirected edge), which leaves 12.",
    )
    again = saved.save(dataset, "calls", overwrite=True) and saved.load("calls")
    assert (again.digest, again.notes) == (dataset.digest, dataset.notes)
    assert gnnviz.load("calls", drop="team").notes[:-1] == dataset.notes[1:]
    with pytest.raises(gnnviz.GnnvizError, match=r"edges\.csv, line 5"):
        gnnviz.train("calls")


def test_a_bundle_of_format_1_with_notes_opens_and_travels_on(home):
    with (FIXTURES / "notes-v1.gnnviz").open("rb") as file:
        run = bundle.read(file)
    assert (run.id, run.dataset.digest, run.test) == ("20261229-103554-7adbee8b", "b754ada54a9c73eb0ebdb03e", 0.666667)
    assert gnnviz.predict(run, run.dataset).confidence[:3].tolist() == pytest.approx(
        [0.567613, 0.546411, 0.553473], 1e-5
    )
    bundle.write(run, file := io.BytesIO())
    assert len(bundle.unpack(file).dataset.notes) == 7 and bundle.read(file) == run


# The programs below are those of the release's manual. The one for a user's own loop is ``examples/own_model.py``,
# which ``recorder/test_recording.py`` runs.


def test_the_program_that_trains_and_predicts():
    graph = gnnviz.load("informants")
    run = gnnviz.train(graph, "gat", epochs=100, seed=1)
    assert run.metric == "accuracy" and run.test > 0.7 and len(run.history) == 100
    assert run.dataset.digest == graph.digest and gnnviz.open_run(run.id) == run
    assert list(gnnviz.predict(run, "informants:seed=7")) == ["id", "predicted", "confidence"]
    lowest = gnnviz.spectrum("ring:nodes=12", lowest=3).eigenvalues
    assert lowest == pytest.approx([0, 1 - np.sqrt(3) / 2, 1 - np.sqrt(3) / 2])


def test_the_program_that_reads_and_writes_files():
    from gnnviz.graphs import readers
    from gnnviz.graphs.readers import Roles, Source, build, guess_roles, parse
    from gnnviz.graphs.writers import to_csv, to_graphml, to_json

    tables = parse(Source("edges.csv", b"from,to,calls\nann,ben,2\nben,cy,5\n"))
    roles = guess_roles(tables, Roles(directed=True))
    dataset = build(tables, roles, "calls")
    assert (dataset.graph.ids.tolist(), dataset.graph.weights.tolist()) == (["ann", "ben", "cy"], [2, 5])
    assert "'calls' as the weight" in "\n".join(build(tables, Roles(directed=True), "calls").notes)
    for write in (to_csv, to_graphml, to_json):
        assert readers.read_sources([Source("calls", write(dataset))]).graph.digest == dataset.graph.digest
    assert all(callable(getattr(readers, f"read_{kind}")) for kind in ("path", "frames", "matrix", "networkx"))


def test_the_program_that_looks_at_a_spectrum(data):
    from gnnviz import spectral
    from gnnviz.graphs.catalogue import load

    graph = load("cora").graph
    view = spectral.overview(graph)
    assert view.summary and (view.spectrum.components, round(view.fiedler.gap, 5)) == (78, 0.00478)
    basis = view.basis(graph)
    labels = spectral.label_signal(graph.target)
    shares = spectral.band_energy(basis, labels).shares
    assert shares.sum() == pytest.approx(1) and shares.argmax() == 0
    smooth = spectral.apply_filter(basis, spectral.heat(3), labels)
    assert smooth.shape == labels.shape and 0.5 < np.linalg.norm(smooth) / np.linalg.norm(labels) < 1
