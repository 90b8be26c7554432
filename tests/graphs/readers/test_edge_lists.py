import gzip
import io

import openpyxl
import pytest

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers import Roles, Source, build, guess_roles, parse

CLEAN = "source,target,weight\n张三,007,1.5\n007,Bob,1250.25\nBob,李四,2\n"
EDGES = {("007", "张三"): 1.5, ("007", "Bob"): 1250.25, ("Bob", "李四"): 2}
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1250", "1.250"),
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"'),
    "sep line": "sep=;\n" + GERMAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gbk": CLEAN.encode("gbk"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Who knows whom\nExported: May, 2024\n\n" + CLEAN,
    "padded title": "Who knows whom,,\n,,\n" + CLEAN,
    "title and no header": "Who knows whom\n\n" + BODY,
    "comments": "# made by hand\n% twice\n" + CLEAN.replace("Bob,李", "# a remark, with a comma\nBob,李"),
    "commented header": "# " + CLEAN,
    "glued comment header": "#" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n"),
    "upper case": HEADER.upper() + "\n" + BODY,
    "chinese header": "起点,终点,权重\n" + BODY,
    "unknown header": "Erste,Zweite,Stärke\n" + BODY,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "quoted": "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()),
    "reversed columns": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    "pandas index": "\n".join(f"{n - 1 if n else ''},{line}" for n, line in enumerate(CLEAN.splitlines())),
    "r row names": "\n".join(f"{n},{line}" if n else line for n, line in enumerate(CLEAN.splitlines())),
    "repeated header": CLEAN.replace("Bob,李", HEADER + "\nBob,李"),
    "totals": CLEAN + "Total,,1253.75\n",
    "footnote": CLEAN + "\nSource: a survey\n",
    "markdown table": f"|{HEADER}|\n|---|:---|---|\n".replace(",", " | ")
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.splitlines()),
    "code fence": f"```csv\n{CLEAN}```\n",
    "networkx": "张三 007 {'weight': 1.5}\n007 Bob {'kind': 'x', 'weight': 1250.25}\nBob 李四 {'weight': 2}\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_equals_the_clean_one(read, edges_of, form):
    assert edges_of(read(SAVED_AS[form])) == EDGES


def test_ids_stay_as_typed(read):
    assert read("007,7\nNA,C#\n7,NA\n").graph.ids.tolist() == ["007", "7", "NA", "C#"]
    assert read("007 7\nNA C#\n7 NA\n").graph.ids.tolist() == ["007", "7", "NA", "C#"]
    assert read("#ai,#ml\n#ml,data\ndata,#ai\n").graph.ids.tolist() == ["#ai", "#ml", "data"]
    assert read('"Li, Na",5"\n5",1e3\n').graph.ids.tolist() == ["Li, Na", '5"', "1e3"]
    assert read('"Li, Na",b\nb,"Wu, Yi"\n').graph.ids.tolist() == ["Li, Na", "b", "Wu, Yi"]


def test_long_titles_as_ids(read):
    title = " ".join(["word"] * 60)
    assert read(f"a,b\n{title},b\n").graph.ids.tolist() == ["a", "b", title]


def test_both_directions_of_an_undirected_edge_merge(read, edges_of):
    dataset = read("a,b,2\nb,a,2\n")
    assert (dataset.graph.directed, edges_of(dataset)) == (False, {("a", "b"): 2})
    assert any(note.startswith("Merged 1 repeated edge") for note in dataset.notes)


@pytest.mark.parametrize(
    ("text", "directed"),
    [
        ("a,b\nb,c\n", False),
        ("a,b\nb,a\nb,c\n", True),
        ("a,b,1\nb,a,2\n", True),
        ("Source,Target,Type\na,b,Directed\n", True),
        ("Source,Target,Type\na,b,Undirected\nb,a,Undirected\nb,c,Undirected\n", False),
    ],
)
def test_direction(read, text, directed):
    assert read(text).graph.directed is directed
    assert read(text, directed=not directed).graph.directed is not directed


def test_negative_weights_are_kept_and_their_line_named(read, edges_of):
    text = "source,target,weight\n\na,b,3\nb,c,-2\n"
    assert edges_of(read(text))["b", "c"] == -2
    assert any("(-2) at edges.csv, line 4" in note for note in read(text).notes)
    assert edges_of(read(text, negative_weights="absolute"))["b", "c"] == 2
    assert read(text, negative_weights="ignore").graph.weights is None


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("u,v\nv,w\n", 2),
        ("n1,n2\nn3,n4\n", 2),
        ("gene1,gene2\nTP53,MDM2\n", 1),
        ("node_id\tnode_id\n1\t2\n", 1),
        ("source,a\na,target\n", 2),
        ("a,1\nb,1\nc,2\n", 3),
        ("1,2,3\n2,3,1\n3,1,2\n", 3),
        ("0 1 1\n1 2 1\n2 0 1\n", 3),
        ("a,b\nb,c,2\nc,d,3\n", 3),
        ("a b\nb c 2\nc d 3\n", 3),
        ("a,b", 1),
    ],
)
def test_header_or_first_edge(read, text, count):
    assert read(text).graph.num_edges == count


@pytest.mark.parametrize("text", ["a -> b\nb -> c\n", "a\tcites\tb\nb\tcites\tc\n"])
def test_a_relation_between_the_ends(read, edges_of, text):
    assert set(edges_of(read(text))) == {("a", "b"), ("b", "c")}
    assert read(text).graph.directed is ("->" in text)


def test_a_doubtful_header_is_reported_and_can_be_set(read):
    assert any("was read as an edge" in note for note in read("cat,dog\nant,bee\n").notes)
    assert read("cat,dog\nant,bee\n", header=True).graph.ids.tolist() == ["ant", "bee"]


def test_a_number_that_reads_both_ways_is_reported(read, edges_of):
    dataset = read("a;b;1,234\n")
    assert edges_of(dataset) == {("a", "b"): 1.234}
    assert any("line 1: '1,234' could have a decimal comma" in note for note in dataset.notes)
    assert edges_of(read("a;b;1,234\n", decimal=".")) == {("a", "b"): 1234}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Müller Jürgen Björn Weiß Schäfer"),
        ("cp1252", "Empfänger"),
        ("mac-roman", "Müller Jürgen Björn Weiß Schäfer"),
        ("cp1250", "Łukasz Dvořák Żaneta Jiří Paweł"),
        ("cp1251", "Иван Пётр Мария Ольга Сергей"),
        ("big5", "張偉 王芳 李娜 劉洋 陳靜"),
        ("cp932", "佐藤 鈴木 高橋 田中 さくら"),
        ("cp949", "김민준 이서연 박지훈 최수빈 정우진"),
    ],
)
def test_a_code_page_is_detected_and_reported(read, encoding, names):
    dataset = read(("source,target\n" + "".join(f"{name},hub\n" for name in names.split())).encode(encoding))
    assert set(dataset.graph.ids) == {"hub", *names.split()} and "encoding" in [n.code for n in dataset.notes]


def test_unicode_is_taken_without_a_note_wherever_its_first_accent_is(read):
    assert read("a,+ZeVnLIqe-\n").graph.ids.tolist() == ["a", "+ZeVnLIqe-"]
    dataset = read("ann,ben\n" * 30_000 + "ben,Zoë\n")
    assert dataset.graph.ids[-1] == "Zoë" and "encoding" not in [note.code for note in dataset.notes]


def test_a_named_encoding(read):
    assert read("Иван,Пётр\n".encode("cp1251"), encoding="cp1251").graph.ids.tolist() == ["Иван", "Пётр"]
    with pytest.raises(GraphError, match="can't be read as utf-8"):
        read("Иван,Пётр\n".encode("cp1251"), encoding="utf-8")


def test_ids_that_look_alike_are_reported(read):
    for twin in ("JOSÉ", "Jose\u0301"):
        assert any("look alike" in note for note in read(f"José,b\nb,{twin}\n").notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("# only a comment\n", "no rows of data"),
        ("source,target\n", "no edges and no nodes"),
        ("a\nb\n", "line 1 has one column"),
        ("a,b\n\nc\nb,d\n", "line 3: the edge needs both"),
        ("source,target\na,b\nb,c\nd\n", "line 4: the edge needs both"),
        ("source,target\na,b\nLi, Na,c\nb,c\n", "line 3 has 3 cells"),
        ("source,target,weight\n# note\na,b,1\nb,c,heavy\n", "line 4: the weight 'heavy'"),
        ("a,b,1\nb,c,1e999\n", "line 2: the weight '1e999'"),
        ('source,target,note,weight\na,b,"two\nlines",1\nb,c,,x\n', "line 4: the weight 'x'"),
        ('a,b\nb,"c\nc,d\n', "line 2: a quote"),
        ("source,target\na,b\nb,c\nc d\n", "line 4: the edge needs both"),
        ("Ann Li Bob Wu\nBob Wu Cy\n", "line 2 has 3 words"),
        ("source,weight\na,1\n", "two columns for the ends"),
    ],
)
def test_a_bad_file_names_its_line(read, text, message):
    with pytest.raises(GraphError, match=f"edges.csv.*{message}"):
        read(text)


def test_roles_change_without_parsing_again(edges_of):
    tables = parse(Source("pasted", b"id,who,whom,calls,minutes\n1,a,b,2,30\n2,b,c,1,5\n"))
    roles = guess_roles(tables)
    assert (roles.edge_source, roles.edge_target, roles.weight, roles.header) == ("who", "whom", "", True)
    assert guess_roles(tables, roles) == roles
    assert tables.edges.preview().loc[3, "whom"] == "c"
    changed = Roles(edge_source="whom", edge_target="who", weight="Minutes", directed=True)
    assert edges_of(build(tables, changed, "calls")) == {("b", "a"): 30, ("c", "b"): 5}
    with pytest.raises(GraphError, match=r"no column 'hours' for the weights.*'minutes'"):
        guess_roles(tables, Roles(weight="hours"))


def test_a_workbook_with_a_sheet_of_nodes(read, edges_of):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    people, links = book.create_sheet("People"), book.create_sheet("Calls")
    for row in [["id", "team"], ["01001", "x"], [2, "y"], [3, "x"]]:
        people.append(row)
    for row in [["Calls in May"], [], [None, "From", "To", "Weight"], [None, 1001, 2, 1.5], [None, 2.0, 3, 2]]:
        links.append(row)
    links["B4"].number_format = "00000"
    book.save(file := io.BytesIO())
    dataset = read(file.getvalue(), file="calls.xlsx")
    assert edges_of(dataset) == {("01001", "2"): 1.5, ("2", "3"): 2}
    assert dataset.graph.columns["team"].tolist() == ["x", "y", "x"]


def test_an_adjacency_list(read, edges_of):
    dataset = read("# from networkx\na b c\nb c\nd\n", file="g.adjlist")
    assert (set(edges_of(dataset)), dataset.graph.num_nodes) == ({("a", "b"), ("a", "c"), ("b", "c")}, 4)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n",
        "node,c,b,a\na,0,2,0\nb,1,0,2\nc,0,1,0\n",
        "a,b,c\n0,2,0\n2,0,1\n0,1,0\n",
        "a b c\na 0 2 0\nb 2 0 1\nc 0 1 0\n",
        "Friends\n;A;B;C\na;;2,0;\nb;2;;1\nc;;1;\n",
        ",a,b,c\na,,2,0\nb,,,1\nc,,,\n",
        ",e1,e2\na,1,0\nb,1,1\nc,0,1\n",
    ],
)
def test_matrices_with_names(read, edges_of, text):
    assert edges_of(read(text)) == {("a", "b"): 1 if "e1" in text else 2, ("b", "c"): 1}


def test_matrices_without_names(read, edges_of):
    assert set(edges_of(read("0 1 0\n0 0 1\n1 0 0\n"))) == {("0", "1"), ("1", "2"), ("2", "0")}
    assert set(edges_of(read(",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0\n"))) == {("0", "1"), ("1", "2")}
    assert set(edges_of(read("0,1,2\n0,1,0\n1,0,1\n0,1,0\n"))) == {("0", "1"), ("1", "2")}
    assert set(edges_of(read("-1,0\n1,1\n0,-1\n", layout="node-edge incidence"))) == {("0", "1"), ("2", "1")}
    assert read("0 1 0\n0 0 1\n1 0 0\n", layout="edge list", weight="").graph.num_nodes == 2


def test_a_bad_matrix(read):
    with pytest.raises(GraphError, match="line 3: 'x' is not a number"):
        read(",a,b,c\na,0,1,0\nb,1,0,x\nc,0,1,0\n")
    with pytest.raises(GraphError, match="'c', 'cc' must name both a row and a column"):
        read(",a,b,c\na,0,1,0\nb,1,0,1\ncc,0,1,0\n")
