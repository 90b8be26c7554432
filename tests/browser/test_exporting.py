"""Taking a run away from the Train page, bringing it back, and watching a model of one's own."""

import zipfile

import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn import GAT

import gnnviz
from gnnviz.runs import Store

pytestmark = pytest.mark.browser


def downloaded(visitor, label, folder):
    with visitor.page.expect_download() as download:
        visitor.button(label).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_run_leaves_as_a_script_and_a_bundle_and_comes_back(visitor, tmp_path):
    run = gnnviz.train("communities:nodes=40", epochs=3, device="cpu")
    run.rename("../mine: 1")
    visitor.open(f"/train?run={run.id}")
    visitor.canvas("graph")
    rows = [
        visitor.page.locator(f".st-key-{key}").bounding_box()["y"] for key in ("recipe-settings", "export", "train")
    ]
    assert max(rows) - min(rows) < 5, "the toolbar is one row"
    visitor.button("Export").click()
    bundle = downloaded(visitor, "Download the bundle", tmp_path)
    visitor.button("Make a script").click()
    script = downloaded(visitor, "Download the script", tmp_path)
    assert (bundle.name, script.name) == ("mine-1.gnnviz", "mine-1.zip")
    with zipfile.ZipFile(script) as archive:
        assert archive.namelist() == ["train.py", "train_data.npz"] and b"GCNConv(" in archive.read("train.py")

    history = run.history
    Store().delete(run)
    (cut := tmp_path / "cut.gnnviz").write_bytes(bundle.read_bytes()[:-200])
    visitor.open("/upload")
    visitor.page.locator("input[type=file]").set_input_files(cut)
    visitor.text("cut.gnnviz is damaged").wait_for()
    visitor.page.locator("input[type=file]").set_input_files(bundle)
    visitor.text("Test accuracy").wait_for()
    assert run.id in visitor.page.url and gnnviz.open_run(run.id).history == history


def test_a_recording_is_shown_live_and_other_views_say_what_they_need(visitor):
    ring = torch.stack([torch.arange(12), torch.arange(12).roll(1)])
    with gnnviz.Recorder(Data(torch.eye(12), ring, y=torch.arange(12) % 2), GAT(12, 4, 2, 2)) as recorder:
        visitor.open(f"/train?run={recorder.run.id}")
        for epoch in (1, 2):
            recorder.record(1 / epoch)
            visitor.text(f"Epoch {epoch} · CPU").wait_for()
        visitor.go("Attention")
        visitor.button("Filter").wait_for()
        visitor.go("Train")
        visitor.button("Stop").click()
        visitor.until(lambda: recorder.run.control.stop, "the stop")
        assert not recorder.record(0.1)
    visitor.button("Export").click()
    visitor.text("your training loop is its script").wait_for()
    for page in ("/inspect?", "/spectrum?section=learned&"):
        visitor.open(f"{page}run={recorder.run.id}")
        visitor.text("needs one of gnnviz's").wait_for()
