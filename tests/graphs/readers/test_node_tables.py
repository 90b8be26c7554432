import io

import numpy as np
import pytest
import scipy.sparse as sp

from gnnviz.exceptions import GraphError
from gnnviz.graphs.notes import leaks_left_out
from gnnviz.graphs.readers import Roles, read_matrix, read_path

PATH = "a,b\nb,c\nc,d\nd,e\ne,f\n"
PEOPLE = """id,name,age,city,zip,split,lon,lat,label
a,Ann,31,Rome,01001,train,1,2,red
b,Ben,,Oslo,01001,training,2,3,blue
c,Cy,28.5,Rome,02002,dev,3,4,
d,Di,52,,02002,valid,4,5,blue
e,Ed,NA,Oslo,01001,test,5,6,red
f,Flo,61,Rome,02002,Test,6,7.5,NA
"""


def dense(graph):
    return graph.features.toarray() if sp.issparse(graph.features) else graph.features


def test_each_column_finds_its_role(read):
    graph = read(PATH, PEOPLE).graph
    assert graph.feature_names == ("age", "city=Oslo", "city=Rome", "zip=01001", "zip=02002")
    np.testing.assert_array_equal(dense(graph)[:, 0], [31, np.nan, 28.5, 52, np.nan, 61])
    assert dense(graph)[:, 1:3].tolist() == [[0, 1], [1, 0], [0, 1], [0, 0], [1, 0], [0, 1]]
    assert graph.target.labels().tolist() == ["red", "blue", "", "blue", "red", ""]
    assert (graph.names[2], graph.positions[5].tolist()) == ("Cy", [6, 7.5])
    assert graph.columns["split"].tolist() == ["train", "training", "dev", "valid", "test", "Test"]
    assert list(graph.columns) == ["age", "city", "zip", "split", "lon", "lat"]


def test_a_spreadsheets_node_table_equals_the_clean_one(read):
    saved = ("People;;\r\n\r\n" + PEOPLE.replace(",", " ; ").replace(".", ",").replace("\n", "\r\n")).encode("utf-16")
    assert read(PATH, saved).graph.digest == read(PATH, PEOPLE).graph.digest


def test_the_user_chooses(read):
    graph = read(PATH, PEOPLE, target="AGE", features=("label", "lat"), name="", positions=()).graph
    assert (graph.target.name, graph.target.classes, graph.names, graph.positions) == ("age", None, None, None)
    assert graph.feature_names == ("label=blue", "label=red", "lat")
    assert read(PATH, PEOPLE, target="").graph.target is None
    assert read(PATH, PEOPLE, target="lon", target_kind="classes").graph.target.classes == tuple("123456")
    with pytest.raises(GraphError, match="line 2: 'Rome' in 'city' is not a number"):
        read(PATH, PEOPLE, target="city", target_kind="numbers")


@pytest.mark.parametrize(
    "labels", ["id,label\n0,x\n1,y\n2,x\n", "id,label\n2,x\n0,x\n1,y\n", "label\nx\ny\nx\n", "x\ny\nx\n"]
)
def test_labels_land_on_their_own_nodes(read, edges_of, labels):
    dataset = read("2,0\n0,1\n", labels)
    assert dict(zip(dataset.graph.ids, dataset.target.labels(), strict=True)) == {"0": "x", "1": "y", "2": "x"}
    assert set(edges_of(dataset)) == {("0", "2"), ("0", "1")}


def test_the_id_column_is_the_one_that_the_edges_use(read):
    graph = read("ann,ben\nben,cy\n", "id,login,group\n1,ann,x\n2,ben,y\n3,cy,x\n").graph
    assert (graph.ids.tolist(), graph.num_features) == (["ann", "ben", "cy"], 0)


def test_unmatched_nodes_are_kept_and_reported(read):
    dataset = read("01,2\n2,3\n", "id,size\n1,5\n2,6\n3,7\n")
    assert dataset.graph.ids.tolist() == ["1", "2", "3", "01"]
    assert np.isnan(dataset.graph.features[3, 0])
    assert any("no row for 1 node ('01')" in note and "leading zeros" in note for note in dataset.notes)
    assert "Kept 1 node without edges: '1'." in dataset.notes


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("id,size\nA,1\nB,2\n", "No id in nodes.csv.*letter case"),
        ("id,size\na,1\nb,2\na,3\n", "line 4: the id 'a' is already at line 2"),
        ("id,size\na,1\n,2\n", "line 3: the node has no id"),
    ],
)
def test_bad_node_tables(read, nodes, message):
    with pytest.raises(GraphError, match=message):
        read(PATH, nodes)


def test_a_stray_word_among_numbers_is_reported(read):
    dataset = read(PATH, "id,size\na,1\nb,2\nc,about 3\nd,4\ne,5%\nf,(6)\n")
    np.testing.assert_allclose(dataset.graph.features[:, 0], [1, 2, np.nan, 4, 0.05, -6])
    assert any("line 4: 'about 3'" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("heading", "values", "classes"),
    [
        ("label", "0 1 2 0 -1 1", ("0", "1", "2")),
        ("label", "1.0 2.0 nan 10.0 1.0 2.0", ("1", "2", "10")),
        ("y", "-1 1 1 -1 1 1", ("1", "-1")),
        ("class", "EU NA AS NA EU AS", ("AS", "EU", "NA")),
        ("target", "0.5 1.5 2 7 3 9", None),
        ("target", "120 340 95 410 77 230", None),
    ],
)
def test_classes_or_numbers(read, heading, values, classes):
    rows = "".join(f"{node},{value}\n" for node, value in zip("abcdef", values.split(), strict=True))
    assert read(PATH, f"id,{heading}\n{rows}").target.classes == classes


def test_two_painted_nodes_are_a_target(read):
    assert read(PATH, "id,label\na,x\nf,y\n").target.labels().tolist() == ["x", "y", "", "", "", ""]


def test_masks_become_a_split_column(read):
    graph = read("a,b\nb,c\n", "id,train_mask,test_mask\na,True,False\nb,False,True\nc,False,False\n").graph
    assert (graph.columns["split"].tolist(), graph.num_features) == (["train", "test", ""], 0)


@pytest.mark.parametrize(
    "features",
    [
        '{"1": [1], "0": [0, 2]}',
        '{"1": [0, 1, 0], "0": [1, 0, 1]}',
        "[[1, 0, 1], [0, 1, 0]]",
        'id,x\n0,"[1. 0. 1.]"\n1,"[0, 1, 0]"\n',
        "id\tfeature\n0\t1,0,1\n1\t0,1,0\n",
        "id,features\n0,0:1 2:1\n1,1:1\n",
    ],
)
def test_vectors(read, features):
    graph = read("0,1\n", features).graph
    assert dense(graph)[[graph.index["0"], graph.index["1"]]].tolist() == [[1, 0, 1], [0, 1, 0]]


def test_features_from_numpy_count_rows_as_the_edges_do(read):
    np.save(file := io.BytesIO(), np.array([[1.0, 2], [3, 4], [5, 6]]))
    graph = read("3,1\n1,2\n", file.getvalue()).graph
    assert graph.features[graph.index["3"]].tolist() == [5, 6]


def test_only_giveaways_are_left_out(read):
    random = np.random.default_rng(0)
    score = random.normal(size=60)
    columns = {
        "logged": np.exp(score),
        "word": np.where(score > 0, "up", "down"),
        "noisy": score + random.normal(size=60),
        "coin": random.choice(["h", "t"], 60),
        "score": score,
        "sign": (score > 0).astype(int),
    }
    rows = [["id", *columns], *zip(range(60), *columns.values(), strict=True)]
    nodes = "\n".join(",".join(map(str, row)) for row in rows)

    def left_out(target, **roles):
        dataset = read("0,1\n", nodes, target=target, **roles)
        gone = set(columns) - {target, *(name.partition("=")[0] for name in dataset.graph.feature_names)}
        assert gone == set(leaks_left_out(dataset.notes))
        return gone

    assert left_out("sign") == {"logged", "word", "score"}
    assert left_out("score") == {"logged"}
    assert left_out("sign", keep="Word") == {"logged", "score"}
    assert left_out("score", features=tuple(columns)) == set()


@pytest.mark.parametrize("sparse", [False, True])
def test_giveaways_inside_a_block_are_left_out_and_strong_features_stay(sparse):
    rng, label = np.random.default_rng(0), np.arange(300) % 3
    honest = [rng.normal(size=300) + 9 * label, np.where(rng.random(300) < 0.05, 0, label), label == 1]

    def kept(*extra, **roles):
        x = np.column_stack([*honest, *extra, np.zeros((300, 40 * sparse))])
        dataset = read_matrix(sp.eye_array(300, k=1), features=x, labels=label, roles=Roles(**roles))
        return [name for name in dataset.graph.feature_names if int(name[2:-1]) < 3 + len(extra)]

    assert kept() == kept(7 - label) == kept(label + rng.normal(0, 0.01, 300)) == ["x[0]", "x[1]", "x[2]"]
    assert kept(label == 0, label == 2) == ["x[0]", "x[1]"]
    assert kept(label, keep="x[3]") == kept(label, keep="x") == ["x[0]", "x[1]", "x[2]", "x[3]"]


def test_an_agreement_on_a_few_nodes_is_only_warned_of(read):
    dataset = read(PATH, "id,flag,label\na,1,x\nb,1,x\nc,1,x\nd,0,y\ne,0,y\nf,0,y\n")
    assert (dataset.graph.feature_names, dataset.notes[0].code) == (("flag",), "leak")


def test_a_missing_position_is_made_up(read):
    dataset = read("a,b\nb,c\n", "id,x,y\na,0,0\nb,,\nc,2.5,4.5\n")
    np.testing.assert_allclose(dataset.graph.positions[1], [1.25, 2.25])
    assert any(note.startswith("Made up positions for 1 node") for note in dataset.notes)


def test_an_id_is_the_same_however_its_accent_is_encoded_but_letter_case_counts(read):
    nodes = "id,city,label\nZoe\u0308,Rome,x\nb,ROME,y\nc,Rome,x\nd,Oslo,y\ne,Oslo,y\n"
    dataset = read("source,target\nZo\u00eb,b\nc,d\nd,e\n", nodes)
    found = {note.code: note.arguments for note in dataset.notes}
    assert (dataset.graph.ids.tolist(), dataset.target.known.all()) == (["Zo\u00eb", *"bcde"], True)
    assert found["similar_classes"] == {"column": "city", "classes": ["ROME", "Rome"]}


@pytest.mark.parametrize(
    ("files", "edges", "labelled"),
    [
        ("few-labels.xlsx", 26, 4),
        ("amis.csv personnes.csv", 12, 3),
        ("person-friend.xlsx", 12, 7),
        ("numbered.csv", 12, 0),
    ],
)
def test_tables_that_were_typed_under_a_title(data, files, edges, labelled):
    first, *nodes = (data / "cases/typed" / name for name in files.split())
    graph = read_path(first, nodes=nodes).graph
    assert (graph.num_nodes, graph.num_edges, graph.target.known.sum() if graph.target else 0) == (10, edges, labelled)


@pytest.mark.parametrize("top", ["", "Who,Side\n", "Our club\nWho,Side\n", "Our club,\n\nMay,\nWho,Side\n"])
def test_few_labels_are_not_taken_for_titles_or_headings(read, top):
    graph = read(PATH, top + "a\nb,\nc,red\nd\ne,blue\nf,red\ng\nh\n").graph
    assert (graph.ids.tolist(), graph.target.labels()[:3].tolist()) == (list("abcdefgh"), ["", "", "red"])


@pytest.mark.parametrize(
    ("first", "header"),
    [("user,item", True), ("Person,Friend name", True), ("user9,item9", False), ("User A,Item A", False)],
)
def test_a_first_row_that_names_things_is_a_header(read, first, header):
    dataset = read(f"{first}\nann,x\nben,x\n")
    assert dataset.graph.num_edges == 3 - header
    assert not (header and any(note.code == "first_row" for note in dataset.notes))


@pytest.mark.parametrize("units", [",kg,cm", "id,kg,cm", "Unit,kg,cm", "(name),(kg),[cm]"])
def test_a_row_of_units_is_skipped(read, units):
    dataset = read("from,to,weight\n,,km\na,b,2\nb,c,3\n", f"id,mass,height\n{units}\na,60,170\nb,70,180\nc,80,165\n")
    assert (dataset.graph.features.tolist(), dataset.graph.weights.tolist()) == (
        [[60, 170], [70, 180], [80, 165]],
        [2, 3],
    )
    assert [note.code for note in dataset.notes].count("units_row") == 2


def test_each_kind_has_its_own_names_and_features(read):
    users = "userId,name,age,split\n1,Ann,31,train\n2,Ben,45,test\n"
    films = "movieId,name,minutes\n1,Up,96\n2,Jaws,\n3,Heat,170\n"
    dataset = read("userId,movieId\n1,1\n1,2\n2,3\n", users, films)
    assert dataset.graph.names.tolist() == ["Ann", "Ben", "Up", "Jaws", "Heat"]
    assert dataset.graph.feature_names == ("age", "minutes")
    assert dataset.graph.columns["split"].tolist() == ["train", "test", "", "", ""]
    assert [note.arguments["columns"] for note in dataset.notes if note.code == "blank_features"] == [["minutes"]]


def test_free_text_becomes_words_but_names_and_codes_do_not(read):
    bios = [
        "likes chess and chess books",
        "plays Chess at night",
        "reads books at home",
        "喜欢下棋和读书",
        "喜欢在家里做饭",
    ]
    people = ["Ann Marie Lee", "Ben van Dijk", "Cy John Ray", "Di Mae West", "Ed Lee Fox"]
    rows = (f"{node},{bio},{who},{node}@example.org\n" for node, bio, who in zip("abcde", bios, people, strict=True))
    graph = read("a,b\n", "id,bio,person,mail\n" + "".join(rows)).graph
    assert graph.feature_names == tuple(f"word(bio)={word}" for word in ("at", "books", "chess", "喜", "欢"))
    assert (dense(graph)[0].tolist(), graph.names.tolist()) == ([0, 1, 2, 0, 0], people)
