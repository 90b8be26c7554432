"""Tables as people bring them from their work: each is read rightly, or asked about."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz.cli import gnnviz as command
from gnnviz.exceptions import GraphError
from gnnviz.graphs import Part
from gnnviz.graphs.readers import Question, Roles, Source, guess_roles, parse

ROWS = 400


def table(header=True, **columns):
    """CSV text. A column is a list, or a word for what it holds: 'C60' is 60 ids that begin with C, '#60' is 1 to 60."""
    rng = np.random.default_rng(0)
    made = {
        "row": lambda: np.arange(1, ROWS + 1),
        "date": lambda: (np.datetime64("2021-01-01") + rng.integers(700, size=ROWS)).astype(str),
        "epoch": lambda: 1_600_000_000 + rng.integers(10**7, size=ROWS),
        "real": lambda: (rng.random(ROWS) * 100).round(2),
        "phone": lambda: 2_025_550_100 + 7_919 * rng.integers(60, size=ROWS),
    }

    def column(held):
        if not isinstance(held, str):
            return np.resize(held, ROWS)
        if held in made:
            return made[held]()
        drawn = rng.permutation(np.arange(ROWS) % int(held[1:])) + 1
        return drawn if held[0] == "#" else [f"{held[0]}{number}" for number in drawn]

    return pd.DataFrame({name: column(held) for name, held in columns.items()}).to_csv(index=False, header=header)


def roles_of(text, *nodes, **chosen):
    sources = [Source(name, content.encode()) for name, content in nodes]
    return guess_roles(parse(Source("edges.csv", text.encode()), sources), Roles(**chosen))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            table(day="date", channel="k4", paid_by="A60", fee="real", paid_to="A60"),
            "paid_by paid_to time=day edge_type=channel",
        ),
        (
            table(Datum="date", Art="k3", Absender="K50", Empfaenger="K50", Betrag="real"),
            "Absender Empfaenger time=Datum weight=Betrag",
        ),
        (table(start="date", end="date", worker="P50", helper="P50"), "worker helper time=start"),
        (table(source="k3", a="P50", b="P50", target=[0, 1, 1]), "a b edge_type=source"),
        (
            table(date="date", home_team="T20", away_team="T20", home_score="#6", away_score="#6", city="c30"),
            "home_team away_team",
        ),
        (
            table(tx_id="row", ts="epoch", customer_id="C50", merchant_id="M30", amount="real"),
            "customer_id merchant_id two_kinds=True weight=amount",
        ),
        (table(caller="phone", called="phone", when="epoch", duration="#90"), "caller called time=when"),
        (table(x="phone", y="phone", z="epoch", header=False), "column_1 column_2 time=column_3"),
        (table(dst="P50", src="P50", relation=[0, 1, 2]), "src dst edge_type=relation weight="),
        (table(head="E50", relation="r30", tail="E50"), "head tail edge_type=relation directed=True"),
        (table(a="E50", b="r30", c="E50", header=False), "column_1 column_3 edge_type=column_2"),
        (
            table(a="E50", b="r90", c="E50", d="date", header=False),
            "column_1 column_3 edge_type=column_2 directed=True",
        ),
        (table(a="#80", b="#6", c="#80", header=False), "column_1 column_3 edge_type=column_2 weight="),
        (table(a="#80", b="#80", c="#10", header=False), "column_1 column_2 weight=column_3 two_kinds=False"),
        (table(person="P80", company="F30", role="r4"), "person company edge_type=role two_kinds=True"),
        (table(MOVIEID="#80", USERID="#40"), "USERID MOVIEID two_kinds=True"),
        (table(STEP="#9", NAMEORIG="C400", NAMEDEST="M400"), "NAMEORIG NAMEDEST directed=True time=STEP"),
        (table(user_id="#80", friend_id="#80"), "user_id friend_id two_kinds=False"),
        (table(student_id="#80", course_id="#20", grade="#6"), "student_id course_id two_kinds=True"),
        (table(source="#80", target="#80", travel_time="#50"), "source target time= two_kinds=False"),
        (table(source="P50", target="P50", year=[2019, 2020, 2021]), "source target time=year weight="),
        (
            table(protein1="G50", protein2="G50", fusion="#300", combined_score="#300"),
            "protein1 protein2 weight=combined_score",
        ),
        (table(Row="row", Sender="P50", Subject="s390", Recipient="P50", Sent="date"), "Sender Recipient time=Sent"),
        (
            table(employee=[f"E{i}" for i in range(ROWS)], office="o5", reports_to="E40"),
            "employee reports_to two_kinds=False",
        ),
    ],
    ids=lambda value: value.partition("\n")[0][:30],
)
def test_roles_by_names_and_content(text, expected):
    roles, (source, target, *others) = roles_of(text), (word.replace("column_", "column ") for word in expected.split())
    assert (roles.edge_source, roles.edge_target) == (source, target)
    assert [f"{name}={getattr(roles, name)}" for name in (other.partition("=")[0] for other in others)] == others


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (table(doctor="D30", patient="P90", ward="W20"), "--from doctor --to patient"),
        (table(InvoiceNo="I90", StockCode="S50", Quantity="#9", CustomerID="C30"), "--from CustomerID --to StockCode"),
        (table(beeId="#60", flowerId="#25"), "--two-kinds"),
        (table(a="#40", b="#100", c="#5", d="epoch", header=False), "--one-kind"),
        (table(a="#40", b=range(1, 700, 7), c="#5", d="epoch", header=False), "--two-kinds"),
        ("source,target,date\na,b,03/04/2020\nb,c,05/06/2020\n", "--month-first"),
    ],
    ids=lambda value: value.partition("\n")[0][:30],
)
def test_a_doubt_is_asked_and_each_answer_reads(text, flags, read):
    with pytest.raises(Question, match=flags) as asked:
        read(text)
    digests = {read(text, **reading.roles.chosen()).digest for reading in asked.value.readings}
    assert len(digests) == len(asked.value.readings) > 1


def test_edges_without_loops_are_of_one_kind_whatever_the_ends_are_called(read):
    rows = [row for row in table(ego="#30", alter="#30").splitlines() if len(set(row.split(","))) == 2]
    assert read("\n".join(rows)).graph.num_nodes == 30


def test_each_kind_has_its_own_table():
    ratings = pd.DataFrame({"userId": [1, 1, 2], "movieId": [1, 2, 2], "rating": [4, 5, 3]})
    users, movies = (
        pd.DataFrame({"userId": [2, 1], "age": [30, 40]}),
        pd.DataFrame({"movieId": [1, 2, 3], "length": [90, 80, 70]}),
    )
    graph = gnnviz.load(ratings, nodes=[users, movies]).graph
    assert list(graph.ids) == ["user:2", "user:1", "movie:1", "movie:2", "movie:3"] and list(graph.own_ids) == list(
        "21123"
    )
    assert graph.adjacency()[graph.index["movie:2"], graph.index["user:1"]] == 5
    features = pd.DataFrame(graph.features, index=graph.ids, columns=graph.feature_names)
    assert (features.loc["user:1", "age"], features.loc["movie:1", "length"]) == (40, 90)


def test_a_table_of_no_clear_kind_is_refused(read):
    with pytest.raises(GraphError, match="could be about any kind of node"):
        read("userId,movieId\n1,2\n2,1\n", "id,age\n1,30\n2,40\n")


def test_kinds_from_columns_of_the_edges(read):
    graph = read(
        "relation,x_id,x_type,y_id,y_type\ntreats,1,drug,1,disease\nbinds,1,drug,7,gene\nbinds,7,gene,1,gene\n"
    ).graph
    assert graph.kinds.counts() == {"drug": 1, "disease": 1, "gene": 2} and graph.edge_table.feature_names == ()


def test_tables_with_no_node_in_common_are_kinds(tmp_path):
    for name, text in {
        "links": "source,target\na,x\nb,x\nb,y\n",
        "people": "id,age\na,3\nb,4\n",
        "shops": "id,area\nx,1\ny,2\n",
    }.items():
        (tmp_path / f"{name}.csv").write_text(text)
    graph = gnnviz.load(tmp_path).graph
    assert graph.kinds.counts() == {"people": 2, "shops": 2} and list(graph.ids) == list("abxy")


@pytest.mark.parametrize(
    "cells",
    [
        ("2020-04-03", "2020-04-13"),
        ("2020-04-03T02:00:00+02:00", "2020-04-13 00:00:00Z"),
        ("03/04/2020", "13/04/2020"),
        ("4/3/2020 0:00", "4/13/2020 0:00"),
        ("03.04.2020", "13.04.2020"),
        ("3 Apr 2020", '"April 13, 2020"'),
        ("43924", "43934"),
        ("20200403", "20200413"),
        ("1585872000", "1586736000"),
        ("1585872000000", "1586736000000"),
    ],
)
def test_dates_however_they_are_written(read, cells):
    edges = read("source,target,date\na,b,{}\nb,c,{}\nc,a,\n".format(*cells)).graph.edge_table
    np.testing.assert_array_equal(edges.times, [1585872000, 1586736000, np.nan])
    assert edges.dated and edges.weights is None


def test_a_bad_time_names_its_line(read):
    with pytest.raises(GraphError, match="line 3: the time 'soon' in 'date'"):
        read("source,target,date\na,b,2020-04-03\nb,c,soon\n", time="date")


@pytest.mark.parametrize(
    ("ends", "nodes"),
    [("1,2.0\n2,3.0\n", 3), ("1.0,2.0\n2.0,3.0\n", 3), ("1,2\n1.0,3\n", 4), ("1.0,2.5\n2.0,1.0\n", 3)],
)
def test_ids_that_pandas_made_floats(read, ends, nodes):
    assert read(f"source,target\n{ends}").graph.num_nodes == nodes


def test_a_target_and_a_split_on_the_edges(read):
    text = "source,target,stars,split,id\na,b,1.5,train,x\nb,c,4,val,y\nc,a,,test,z\n"
    dataset = read(text, target="Stars")
    edges = dataset.graph.edge_table
    assert (edges.weights, edges.target.name, list(edges.parts)) == (
        None,
        "stars",
        [Part.TRAIN, Part.VALIDATION, Part.TEST],
    )
    assert [note.arguments["columns"] for note in dataset.notes if note.code == "unused_edge_columns"] == [["id"]]


@pytest.mark.parametrize(
    "text", ["name,smiles,active\nethanol,CCO,1\nbenzene,c1ccccc1,0\n", "CC(=O)O acid\nc1ccccc1 benzene\n"]
)
def test_molecules_are_no_edges(read, text):
    assert read(text).num_graphs == 2


def test_every_role_has_a_flag_and_a_keyword(tmp_path):
    edges, nodes = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    edges.write_bytes("p,q,r,s,u\n1,é,x,2,5\n1,é,x,2,7\n2,é,y,3,1\n".encode("cp1252"))
    nodes.write_text("id,u,q\n9,a,1\n8,b,2\n")
    roles = {
        "from": "p",
        "to": "q",
        "edge_type": "r",
        "time": "s",
        "weight": "u",
        "repeats": "max",
        "encoding": "cp1252",
        "id": "q",
    }
    graph = gnnviz.load(edges, nodes=nodes, two_kinds=False, **roles).graph
    assert (list(graph.ids), list(graph.edge_table.weights), list(graph.edge_table.times)) == (
        ["1", "2", "é"],
        [7, 1],
        [2, 3],
    )
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in roles.items()]
    facts = json.loads(CliRunner().invoke(command, ["info", str(edges), *flags[:-1], "--two-kinds", "--json"]).stdout)
    assert (facts["ends"], facts["kinds"], facts["edge_types"]) == (["p", "q"], {"p": 2, "q": 1}, {"x": 1, "y": 1})


@pytest.mark.parametrize(
    ("path", "nodes", "records", "directed", "weighted"),
    [
        ("cases/payments", 120, 600, True, True),
        ("cases/triples", 79, 300, True, False),
        ("cases/user-item/ratings.csv", 250, 2250, False, True),
        ("cases/timestamps/ts.csv", 79, 300, False, False),
        ("cases/timestamps/created_at.csv", 79, 300, False, False),
        ("cases/timestamps/contacts.dat", 79, 300, False, False),
        ("cases/citations", 150, 900, True, False),
        ("tables/movielens/ratings.csv", 610 + 9724, 100_836, False, True),
        ("tables/bitcoin_otc", 5881, 35_592, True, True),
    ],
)
def test_tables_from_peoples_work(data, path, nodes, records, directed, weighted):
    graph = gnnviz.load(data / path).graph
    assert (graph.num_nodes, graph.num_records, graph.directed, graph.weights is not None) == (
        nodes,
        records,
        directed,
        weighted,
    )
