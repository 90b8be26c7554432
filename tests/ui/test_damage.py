"""Damaged run folders and stale addresses, on every page: a sentence or a working page, and never a fault."""

import re
import shutil

import pytest
from streamlit.testing.v1 import AppTest

import gnnviz
from gnnviz.runs import Store
from gnnviz.ui.navigation import PAGES
from tests.ui.conftest import script

RUN_PAGES = ["train", "errors", "spectrum", "attention", "embeddings", "inspect", "compare"]
FILES = [
    *("run.json", "status.json", "control.json", "name.json", "history.jsonl", "split.npz", "result.npz"),
    *("weights.safetensors", "snapshots/fixed.npz", "snapshots/[0-9]*.npz", "../../datasets/*.npz"),
]
DAMAGES = {
    "missing": lambda path: path.unlink(),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "overwritten": lambda path: path.write_text('{"format": 1, "state": 3, "until": "x"}\n'),
}


def said_by(page, **address):
    """The page's errors, warnings and toasts, but for cautions about a score."""
    app = AppTest.from_function(script, args=(page,), default_timeout=60)
    app.query_params.update(address)
    app.run()
    assert [(page, error.message, error.stack_trace) for error in app.exception] == []
    said = (element.value.replace("\\", "") for element in [*app.error, *app.warning, *app.toast])
    return " ".join(words for words in said if not re.search("a cheap baseline|The test set has only", words))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A store with two runs on different graphs."""
    folder = tmp_path_factory.mktemp("sound")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GNNVIZ_HOME", str(folder))
        runs = [gnnviz.train(graph, "gat", epochs=2, device="cpu") for graph in ("karate", "informants")]
        runs[0].rename("first")
    return folder, *(run.id for run in runs)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", FILES)
def test_a_damaged_run_harms_nothing_else(name, damage, sound, home, scenes):
    shutil.copytree(sound[0], home)
    run, other = (Store().open(run_id) for run_id in sound[1:])
    paths = [run.dataset_path] if "datasets" in name else list(run.folder.glob(name))
    assert paths
    for path in paths:
        DAMAGES[damage](path)
    said = " ".join(said_by(page, run=run.id) for page in RUN_PAGES)
    if name in ("run.json", "status.json", "snapshots/fixed.npz", "../../datasets/*.npz"):
        assert any(words in said for words in ("is damaged", "is missing", "There is no run"))
    assert said_by("train", run=other.id) == ""
    Store().delete(run)
    assert Store().runs() == [other]


@pytest.mark.parametrize("value", ["20200101-000000-00000000", "../..", "\0", "-1", "9" * 5000, "stored:" + "0" * 24])
@pytest.mark.parametrize("page", PAGES)
def test_a_stale_or_malformed_address_is_a_sentence(page, value, sound, home, scenes):
    shutil.copytree(sound[0], home)
    names = ["epoch", "node", "section", "draft", "study", "a", "b", "slide", "deck", "theme", "upload"]
    names += ["layer", "head", "threshold", "colour", "eigenvector", "part"]
    assert "no longer stored" in said_by(page, run=sound[1], group=value, **dict.fromkeys(names, value))
    assert "There is no run" in said_by(page, run=value, graph=value)
