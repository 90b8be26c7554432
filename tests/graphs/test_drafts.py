import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gnnviz.exceptions import StoreError
from gnnviz.graphs import drafts

pytestmark = pytest.mark.usefixtures("home")


def numbered(*steps, sender="tab"):
    return [{"sender": sender, "number": number, "edits": step} for number, step in enumerate(steps, 1)]


def node(name):
    return [{"op": "add", "key": name, "id": name, "x": 0, "y": 0}]


def ids(draft_id):
    return [one.id for one in drafts.load(draft_id).drawing.nodes.values()]


def test_a_step_is_applied_once_however_often_it_arrives():
    draft, steps = drafts.create(), numbered(node("a"), node("b"), "undo", node("c"))
    for arrived in (steps[:1], steps[:3], steps[:3], steps[1:], steps[:2]):
        drafts.receive(draft.id, arrived)
    assert ids(draft.id) == ["a", "c"]
    assert drafts.load(draft.id).received == {"tab": 4}


def test_undo_and_redo_stop_at_the_ends_and_a_new_step_ends_redo():
    draft = drafts.create()
    steps = numbered(
        "undo", node("a"), node("b"), "undo", "undo", "undo", "redo", "redo", "redo", "undo", node("c"), "redo"
    )
    drafts.receive(draft.id, steps[:9])
    assert ids(draft.id) == ["a", "b"]
    drafts.receive(draft.id, steps)
    assert ids(draft.id) == ["a", "c"]


def test_a_refused_step_changes_nothing_and_does_not_hold_up_the_next():
    draft = drafts.create()
    bad = [*node("b"), {"op": "rename", "key": "b", "name": "a"}]
    (refusal,) = drafts.receive(draft.id, numbered(node("a"), bad, node("c")))
    assert "already called 'a'" in refusal
    assert ids(draft.id) == ["a", "c"]


def test_tabs_that_draw_at_once_lose_nothing():
    draft = drafts.create()

    def draw(tab):
        for step in numbered(*(node(f"{tab}{count}") for count in range(15)), sender=tab):
            drafts.receive(draft.id, [step])

    with ThreadPoolExecutor() as threads:
        list(threads.map(draw, "abc"))
    assert len(set(ids(draft.id))) == 45


def test_the_drawing_and_its_history_are_all_on_disk(home, tmp_path, monkeypatch):
    draft = drafts.create(drafts.starter(), "wheels")
    drafts.arrange(draft.id, ["0"], np.array([[9.0, 9.0]]))
    steps = numbered([{"op": "remove", "keys": ["1"]}], node("a"), "undo", "redo")
    drafts.receive(draft.id, steps[:3])
    digest = drafts.load(draft.id).dataset.digest
    monkeypatch.setenv("GNNVIZ_HOME", str(shutil.copytree(home, tmp_path / "copy")))
    assert (drafts.load(draft.id).dataset.digest, drafts.load(draft.id).layouts) == (digest, 1)
    drafts.receive(draft.id, steps)
    assert ids(draft.id)[:2] + ids(draft.id)[-1:] == ["1", "3", "a"]


def test_the_first_format_still_opens(home):
    (home / "drafts").mkdir(parents=True)
    (home / "drafts/0123456789abcdef.json").write_text(
        """{"format": 1, "nodes": 1, "blank": true, "name": "loop", "revision": 2, "received": {"t": 2}, "undone": [],
        "done": [[{"op": "add", "key": "k", "id": "007", "x": 1, "y": 2}],
        [{"op": "connect", "source": "k", "target": "k"}]]}"""
    )
    graph = drafts.load("0123456789abcdef").dataset.graph
    assert (graph.ids.tolist(), graph.edges.tolist()) == (["007"], [[0], [0]])


def test_a_draft_that_cannot_be_opened_says_why_and_hides_no_other(home):
    newer, damaged, good, _untouched = (drafts.create() for _ in range(4))
    drafts.receive(good.id, numbered(node("a")))
    path = home / f"drafts/{newer.id}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    (home / f"drafts/{damaged.id}.json").write_text("{")
    causes = {
        newer.id: "newer gnnviz",
        damaged.id: "damaged",
        "0" * 16: "not on this machine",
        "../graphs": "not the id",
    }
    for draft_id, cause in causes.items():
        with pytest.raises(StoreError, match=cause):
            drafts.load(draft_id)
    assert [(listed.id, listed.nodes) for listed in drafts.recent()] == [(good.id, 1)]


def test_only_old_drafts_that_were_never_edited_are_cleared(home):
    untouched, edited = drafts.create(drafts.starter()), drafts.create()
    drafts.receive(edited.id, numbered(node("a")))
    for draft in (untouched, edited):
        os.utime(home / f"drafts/{draft.id}.json", (0, 0))
    new = drafts.create()
    assert {path.stem for path in (home / "drafts").iterdir()} == {edited.id, new.id}
