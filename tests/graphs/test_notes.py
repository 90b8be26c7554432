import copy
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.graphs import notes, saved
from gnnviz.graphs.dataset import read_dataset, write_dataset
from gnnviz.graphs.readers import Source, read_sources
from gnnviz.runs import Store

FIXTURES = Path(__file__).parents[1] / "fixtures"


def read(text):
    return read_sources([Source("edges.csv", text.encode())])


def facts(report):
    return [(note.code, note.level, note.arguments) for note in report]


def test_a_note_has_a_code_a_level_and_plain_arguments():
    report = read("from,to,calls\na,b,2\nb,c,-1.5\nc,c,1\n").notes
    assert facts(report)[1:] == [
        ("direction", "guess", {"directed": False, "mutual": 0, "edges": 2}),
        ("negative_weights", "info", {"count": 1, "first": -1.5, "where": "edges.csv, line 3", "handling": "keep"}),
        ("self_loops", "info", {"count": 1}),
    ]
    assert json.dumps(report[-1]) == '"Kept 1 self-loop."' and facts(copy.deepcopy(report)) == facts(report)


def test_two_readings_of_one_graph_share_an_id_and_the_store_keeps_the_later_notes(home):
    plain, titled = read("from,to\na,b\n"), read("My friends\nfrom,to\na,b\n")
    assert plain.digest == titled.digest and plain.notes != titled.notes
    for dataset in (plain, titled, plain):
        stored = Store().dataset(Store().keep(replace(dataset)))
        assert facts(stored.notes) == facts(dataset.notes)


def test_notes_of_format_1_get_their_codes_and_keep_them(home):
    shutil.copytree(FIXTURES / "store-v1", home)
    write_dataset(home / "again.npz", saved.load("calls"))
    report = read_dataset(home / "again.npz").notes
    assert [fact for fact in facts(report) if fact[0] != "format_1"] == [
        ("leak", "warning", {"column": "team", "target": "label"}),
        ("negative_weights", "info", {"where": "edges.csv, line 5"}),
    ]


def test_a_dataset_of_format_2_opens_whole():
    dataset = read_dataset(FIXTURES / "dataset-v2.npz")
    assert (dataset.digest, dataset.graph.ids.tolist()) == ("287d408497621d1913022640", ["a", "b"])
    assert facts(dataset.notes)[0] == ("title_rows", "guess", {"file": "edges.csv", "count": 1, "title": "My friends"})


@pytest.mark.parametrize("note", ["Words.", {"code": "leak"}, notes.self_loops(1).to_json() | {"arguments": []}])
def test_a_malformed_note_is_damage(note, tmp_path):
    arrays = files.read_arrays(FIXTURES / "dataset-v2.npz")
    header = files.array_json(arrays["dataset"]) | {"notes": [note]}
    files.write_arrays(tmp_path / "bad.npz", arrays | {"dataset": files.json_array(header)})
    with pytest.raises(StoreError, match="damaged"):
        read_dataset(tmp_path / "bad.npz")
