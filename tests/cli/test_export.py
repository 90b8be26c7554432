import codecs
import csv
import os
import resource
import stat
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz.analysis.predictions import run_predictions
from gnnviz.cli import gnnviz as command
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Dataset, Graph, Target
from gnnviz.jobs.work import inspection
from tests.samples import sample

IDS = ["007", "7", "NA", "C#", 'say "hi", Zoë', "x", "y", "z"]


@pytest.fixture(scope="module")
def dataset():
    edges = [[0, 0, 1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 4, 5, 6, 7]]
    return Dataset("odd", Graph(ids=IDS, edges=edges, directed=True, target=Target.of_labels("kind", "ab" * 4)))


@pytest.fixture(scope="module")
def run(dataset):
    return gnnviz.train(dataset, "gat", heads=2, epochs=3, device="cpu")


@pytest.fixture
def export(tmp_path):
    def rows(run, kind, *flags, path=tmp_path / "out.csv"):
        CliRunner().invoke(command, ["export", run.id, "--as", kind, "-o", str(path), *flags], catch_exceptions=False)
        with path.open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    return rows


def test_attention_has_its_header_and_sums_to_one_at_each_target(run, export, tmp_path):
    rows = export(run, "attention")
    assert (tmp_path / "out.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"layer,head,source,target,weight\n")
    totals = Counter()
    for row in rows:
        totals[row["layer"], row["head"], row["target"]] += float(row["weight"])
    assert set(totals) == {(layer, head, node) for layer, head in ("11", "12", "21") for node in IDS}
    np.testing.assert_allclose(list(totals.values()), 1, atol=1e-6)
    assert {row["source"] for row in rows if row["target"] == "7"} == {"007", "7"}


def test_embeddings_are_those_of_the_chosen_layer_and_epoch(run, export):
    for flags, epoch, layer in [((), None, 0), (("--layer", "2", "--epoch", "0"), 0, 1)]:
        rows = export(run, "embeddings", *flags)
        assert [row.pop("id") for row in rows] == IDS
        np.testing.assert_array_equal(
            np.float32([list(row.values()) for row in rows]), run.snapshot(epoch).embedding(layer)
        )


def test_predictions_use_the_users_names(run, export):
    rows = export(run, "predictions")
    assert [row["id"] for row in rows] == IDS
    assert [row["predicted"] for row in rows] == ["ab"[index] for index in run.snapshot().output.argmax(axis=1)]


@pytest.mark.parametrize("kind", ["attention", "embeddings", "predictions"])
def test_no_text_can_become_a_formula(kind, export):
    ids, target = ["=1+1", "+a", "-b", "@c", "\td", "-3"], Target.of_labels("=kind", ["=a", "@b"] * 3)
    graph = Graph(ids=ids, edges=[range(5), range(1, 6)], target=target)
    rows = export(gnnviz.train(Dataset("formulas", graph), "gat", epochs=1, device="cpu"), kind)
    words = {row[name] for row in rows for name in ("id", "source", "target", "true", "predicted") if name in row}
    assert words - {"'=a", "'@b"} == {"'=1+1", "'+a", "'-b", "'@c", "'\td", "-3"}


def test_a_replay_is_written_and_needs_a_file(run, tmp_path):
    arguments = ["export", run.id, "--as", "html"]
    assert "Name one with -o" in CliRunner().invoke(command, arguments).stderr
    CliRunner().invoke(command, [*arguments, "-o", str(tmp_path / "run.html")], catch_exceptions=False)
    assert b"GAT on odd</title>" in (tmp_path / "run.html").read_bytes()


def test_a_set_has_an_embedding_for_each_graph(export):
    run = gnnviz.train(sample("graph"), "gin", folds=2, epochs=1, device="cpu")
    assert [row["graph"] for row in export(run, "embeddings")] == [str(index) for index in range(20)]


def test_other_weights_are_called_what_they_are(dataset):
    run = gnnviz.train(dataset, "gcn", epochs=1, device="cpu")
    result = CliRunner().invoke(command, ["export", run.id, "--as", "attention"])
    assert result.stdout.startswith("layer,head,") and "coefficients" in result.stderr


def test_what_cannot_be_exported_is_refused_in_words(dataset, run, export, tmp_path):
    with pytest.raises(GnnvizError, match="no attention to export"):
        export(gnnviz.train(dataset, "mlp", epochs=1, device="cpu"), "attention")
    with pytest.raises(GnnvizError, match="no layer 3"):
        export(run, "embeddings", "--layer", "3")
    with pytest.raises(GnnvizError, match="Choose another file"):
        export(run, "predictions", path=tmp_path / "missing" / "out.csv")
    assert not list(tmp_path.iterdir())


def exporting(run, kind, path, *flags):
    CliRunner().invoke(command, ["export", run.id, "--as", kind, "-o", str(path), *flags], catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", ["script", "bundle", "html", "attention"])
def test_a_full_disk_leaves_the_earlier_export_whole(run, kind, tmp_path):
    exporting(run, kind, tmp_path / "out")
    for path in tmp_path.iterdir():
        path.write_bytes(b"earlier")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    # The script's data is smaller than the script, so that one of the two files would fit.
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000 if kind == "script" else 100, limits[1]))
    try:
        with pytest.raises(GnnvizError, match="out: File too large"):
            exporting(run, kind, tmp_path / "out", "--force")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


def test_a_file_that_was_not_named_is_replaced_only_by_force(run, tmp_path):
    (tmp_path / "train_data.npz").write_bytes(b"mine")
    with pytest.raises(GnnvizError, match=r"would replace .*train_data\.npz.*--force"):
        exporting(run, "script", tmp_path / "train.py")
    exporting(run, "script", tmp_path / "train.zip")
    assert contents(tmp_path).keys() == {"train.zip", "train_data.npz"}
    assert (tmp_path / "train_data.npz").read_bytes() == b"mine"
    exporting(run, "script", tmp_path / "train.py", "--force")
    assert (
        contents(tmp_path)["train_data.npz"].startswith(b"PK") and b"train_data.npz" in contents(tmp_path)["train.py"]
    )


def test_a_link_a_pipe_and_a_private_file_stay_what_they_are(run, tmp_path):
    private, link, pipe = (tmp_path / name for name in ("private.csv", "link.csv", "pipe"))
    private.touch(0o600)
    link.symlink_to(private)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        for path in (link, pipe):
            exporting(run, "predictions", path)
        assert reader.read() == private.read_bytes() != b""
    assert link.is_symlink() and pipe.is_fifo() and stat.S_IMODE(private.stat().st_mode) == 0o600


def test_links_are_those_of_the_chosen_epoch(export):
    run = gnnviz.train("karate", task="link", epochs=20, device="cpu")
    first = run_predictions(run, links=inspection.links(run.id, 0).compute())
    pairs = [
        [tuple(row.values())[:2] for row in export(run, "predictions", *flags)] for flags in [(), ("--epoch", "0")]
    ]
    assert pairs[0] != pairs[1] == list(first.iloc[:, :2].itertuples(index=False, name=None))
