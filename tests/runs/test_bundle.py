import io
import json
import threading
import zipfile
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz import files
from gnnviz.cli import gnnviz as command
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.recipes import MODELS, make_recipe
from gnnviz.runs import Store, bundle
from gnnviz.training import loop
from tests.samples import TASK_VARIANTS, sample

FIXTURE = Path(__file__).parents[1] / "fixtures" / "bundle-v1.gnnviz"


def packed(run):
    bundle.write(run, file := io.BytesIO())
    return file.getvalue()


def opened(content, **more):
    return bundle.read(io.BytesIO(content), "run.gnnviz", **more)


def repacked(changes, method=zipfile.ZIP_DEFLATED):
    """The fixture, with members replaced, changed by a function, or for ``None`` left out."""
    with zipfile.ZipFile(FIXTURE) as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for path, content in (members | changes).items():
            if content is not None:
                archive.writestr(path, content(members[path]) if callable(content) else content)
    return file.getvalue()


def described(**changes):
    def change(content):
        manifest = json.loads(content)
        for key, value in changes.items():
            manifest[key] = manifest[key] | value if isinstance(value, dict) else value
        return json.dumps(manifest)

    return {"bundle.json": change}


def with_array(path, key, change, save=np.savez):
    def rewritten(content):
        arrays = dict(np.load(io.BytesIO(content)))
        save(file := io.BytesIO(), **arrays | {key: change(arrays.get(key))})
        return file.getvalue()

    return {path: rewritten}


def huge_header(_):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("parts.npy", header.getvalue())
    return file.getvalue()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_bundle_of_format_1_opens_whole(home):
    run = opened(FIXTURE.read_bytes(), maker="ada")
    assert (run.name, run.maker, run.recipe.model.name, run.status.state) == ("A ring", "ada", "gat", "finished")
    assert (run.snapshot_epochs, len(run.history), run.dataset.graph.num_nodes) == ([0, 1, 2], 2, 8)
    again = gnnviz.predict(run, run.dataset).confidence.to_numpy()
    assert again == pytest.approx(run.snapshot().output.max(axis=1), abs=1e-5)


@pytest.mark.parametrize(("model", "task"), list(zip(MODELS, cycle(TASK_VARIANTS))))
def test_every_model_and_task_arrives_as_it_left(model, task, tmp_path, monkeypatch):
    run = gnnviz.train(sample(task), model, epochs=2, width=4, device="cpu", **TASK_VARIANTS[task])
    run.rename("=1+1 <b>")
    path = str(tmp_path / "run.gnnviz")
    CliRunner().invoke(command, ["export", run.id, "--as", "bundle", "-o", path], catch_exceptions=False)
    monkeypatch.setenv("GNNVIZ_HOME", str(tmp_path / "elsewhere"))
    assert CliRunner().invoke(command, ["import", path], catch_exceptions=False).stdout == f"{run.id}\n"
    (arrived,) = Store().runs()
    assert (arrived.name, arrived.recipe, arrived.dataset.digest) == (run.name, run.recipe, run.dataset.digest)
    assert (arrived.status.scores, arrived.status.owner) == (run.status.scores, None)
    theirs, ours = contents(arrived.folder), contents(run.folder)
    assert set(theirs) == set(ours) and all(theirs[path] == ours[path] for path in ours if path.suffix != ".json")


def test_who_made_a_run_stays_behind(home):
    run = opened(FIXTURE.read_bytes(), maker="a-secret", group="a-study")
    with zipfile.ZipFile(io.BytesIO(packed(run))) as archive:
        assert not any(word in archive.read("bundle.json") for word in (b"a-secret", b"a-study"))


def test_importing_twice_is_harmless_and_never_overwrites(home):
    first = opened(FIXTURE.read_bytes(), maker="ada")
    first.rename("Mine now")
    before = contents(home)
    assert opened(FIXTURE.read_bytes(), maker="bob") == first and contents(home) == before
    other = repacked(described(status={"validation": 0.123}))
    second = opened(other)
    assert second != first and second.status.validation == 0.123 and opened(other) == second
    assert before.items() <= contents(home).items() and len(Store().runs()) == 2


def test_simultaneous_imports_make_one_run(home):
    threads = [threading.Thread(target=opened, args=(FIXTURE.read_bytes(),)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(list((home / "runs").iterdir())) == 1


def test_an_unfinished_run_travels_as_far_as_it_got(home):
    dataset = sample()
    run = Store().create(dataset, make_recipe(dataset, epochs=4))
    with pytest.raises(StoreError, match="has not begun"):
        packed(run)
    taken = {}
    loop.train(run, "cpu", live=True, on_epoch=lambda epoch, _: taken.update({epoch: packed(run)}))
    early = opened(taken[2])
    assert early != run and opened(packed(run)) == run and opened(taken[2]) == early
    assert (early.status.state, early.status.epochs, early.test, early.snapshot().epoch) == ("stopped", 2, None, 2)


REFUSED = {
    "empty": (b"", "not a gnnviz bundle"),
    "text": (b"a,b\nb,c\n", "not a gnnviz bundle"),
    "another zip": ({"bundle.json": None}, "not a gnnviz bundle"),
    "another's manifest": ({"bundle.json": b"[1]"}, "not a gnnviz bundle"),
    "newer": (described(format=2, recipe="new") | {"extra": b""}, r"newer gnnviz \(format 2"),
    "path": ({"../../escaped.npz": b""}, "no part of a bundle"),
    "id": (described(id="../escaped"), "invalid at 'id'"),
    "model": (described(recipe={"model": {"name": "os"}}), "the model 'os', which is not known here"),
    "depth": (described(recipe={"model": {"name": "gat", "depth": 3}}), "recipe's layers"),
    "task": (described(recipe={"task": {"name": "graph"}}), "single graph"),
    "running": (described(status={"state": "running"}), "status is invalid"),
    "metric": (described(status={"metric": "luck"}), "status is invalid"),
    "no history": ({"history.jsonl": None}, "lacks history"),
    "history": ({"history.jsonl": b'{"epoch": 1, "loss": "<b>"}\n'}, "invalid at '0.loss'"),
    "short history": ({"history.jsonl": b'{"epoch": 1}\n'}, "another epoch"),
    "no best": (described(status={"best_epoch": 9}), "lacks a snapshot"),
    "no weights": ({"weights.safetensors": None}, "missing or malformed"),
    "weights": ({"weights.safetensors": lambda content: content[:-9]}, "missing or malformed"),
    "graph": (with_array("graph.npz", "edges", lambda edges: edges[:, 1:]), "not the one"),
    "features": (with_array("graph.npz", "feature_columns", lambda columns: columns + 10**6), "indices must be"),
    "split": (with_array("split.npz", "parts", lambda parts: parts + 9), "out of range"),
    "rows": (with_array("snapshots/1.npz", "layer/0/embedding", lambda z: z[1:]), "doesn't fit the graph"),
    "attention": (with_array("snapshots/1.npz", "layer/1/attention", lambda a: a[1:]), "doesn't fit the graph"),
    "classes": (with_array("snapshots/1.npz", "output", lambda output: output[:, :1]), "doesn't fit the graph"),
    "edges": (with_array("snapshots/fixed.npz", "layer/0/fixed_edges", lambda e: e + 1), "out of range"),
    "parameters": (with_array("snapshots/1.npz", "parameter/more", lambda _: np.ones(2)), "weights don't fit"),
    "pickle": (with_array("result.npz", "more", lambda _: np.array([Path()])), "other than numbers"),
    "bomb": (with_array("result.npz", "more", lambda _: np.zeros(10**6), np.savez_compressed), "oversized"),
    "header": ({"split.npz": huge_header}, "too short to hold it"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_bundle_is_refused_by_name_and_leaves_nothing(case, home):
    content, message = REFUSED[case]
    with pytest.raises(StoreError, match=rf"^run\.gnnviz .*{message}"):
        opened(content if isinstance(content, bytes) else repacked(content))
    assert not list(home.parent.iterdir())


def test_sizes_and_methods_are_checked_before_unpacking(home, monkeypatch):
    with pytest.raises(StoreError, match="packed in an unknown way"):
        opened(repacked({}, zipfile.ZIP_BZIP2))
    monkeypatch.setitem(bundle.LIMITS, "bytes when unpacked", 5000)
    with pytest.raises(StoreError, match="would unpack to over"):
        opened(FIXTURE.read_bytes())


def test_no_cut_or_flipped_byte_gets_a_changed_run_through():
    whole = FIXTURE.read_bytes()
    sound = bundle.unpack(io.BytesIO(whole)).fingerprint
    for place in range(45, len(whole), 37):
        with pytest.raises(StoreError, match="cut short"):
            bundle.unpack(io.BytesIO(whole[:place]))
        try:
            found = bundle.unpack(io.BytesIO(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]))
        except StoreError:
            continue
        assert found.fingerprint == sound  # the byte was one that zip doesn't use, such as a date


def test_a_full_disk_leaves_no_half_of_a_run(home, monkeypatch):
    def full(path, content):
        raise StoreError("Can't write")

    monkeypatch.setattr(files, "write_json", full)
    with pytest.raises(StoreError, match="Can't write"):
        opened(FIXTURE.read_bytes())
    assert not contents(home)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(GnnvizError, match="Check the path"):
        CliRunner().invoke(command, ["import", str(tmp_path / "none")], catch_exceptions=False)
