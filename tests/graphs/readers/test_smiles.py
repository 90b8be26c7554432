"""A table with a column of SMILES is a set of molecules."""

import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import gnnviz
from gnnviz.exceptions import GraphError
from gnnviz.graphs import chemistry, molecules, readers

ROWS = [
    ("ethanol", "CCO", -0.5),
    ("benzene", "c1ccccc1", 2.25),
    ("acetic acid", "CC(=O)O", 0.5),
    ("nitrile", "CC#N", 1.5),
]
TABLE = pd.DataFrame(ROWS, columns=["name", "smiles", "logp"])


def read(tmp_path, text, name="set.csv", **roles):
    (path := tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return gnnviz.load(path, **roles)


def test_atoms_bonds_and_places():
    dataset = gnnviz.load(TABLE)
    acid = dataset.member(2)
    features = pd.DataFrame(sp.csr_array(acid.features).toarray(), columns=acid.feature_names)
    assert acid.shown_names.tolist() == ["C1", "C2", "O3", "O4"] and molecules.bond_orders(acid).tolist() == [1, 2, 1]
    assert features["element=O"].tolist() == [0, 0, 1, 1] and features["hydrogens=3"].tolist() == [1, 0, 0, 0]
    assert molecules.bond_orders(dataset.member(1)).tolist() == [4] * 6
    np.testing.assert_allclose(np.linalg.norm(np.subtract(*acid.positions[acid.edges]), axis=1), 1.5, atol=0.01)
    assert molecules.graph_names(dataset, np.arange(4)).tolist() == TABLE.name.tolist()
    assert (dataset.target.name, dataset.target.values.tolist()) == ("logp", TABLE.logp.tolist())


@pytest.mark.parametrize(
    "text",
    [
        TABLE.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig"),
        TABLE.to_csv(index=False, sep=";", decimal=","),
        TABLE.to_csv(sep="\t").encode("utf-16"),
        TABLE.rename(columns={"smiles": "structure"}).to_csv(index=False),
        TABLE.assign(smiles=TABLE.smiles + " ").to_csv(index=False, quoting=1),
    ],
    ids=["excel", "commas", "utf-16", "unnamed", "quoted"],
)
def test_as_people_save_it(tmp_path, text):
    dataset, clean = read(tmp_path, text), gnnviz.load(TABLE)
    assert dataset.graph.ids.tolist() == clean.graph.ids.tolist()
    assert dataset.target.values.tolist() == TABLE.logp.tolist()


def test_a_workbook_a_bare_column_and_a_list(tmp_path):
    TABLE.to_excel(tmp_path / "set.xlsx", index=False)
    bare = read(tmp_path, "\n".join(TABLE.smiles), "set.smi")
    for dataset in (gnnviz.load(tmp_path / "set.xlsx"), bare, gnnviz.load(TABLE.smiles.tolist())):
        assert molecules.graph_column(dataset, "smiles").tolist() == TABLE.smiles.tolist()


def test_rows_that_cannot_be_read_are_listed_and_the_rest_keep_their_labels(tmp_path):
    dataset = read(tmp_path, "smiles,y\nCCO,1.5\nC1CC,2.5\n,3.5\nC(C)(C)(C)(C)C,4.5\nCé,5.5\nC or N,6\nCN,6.5\n")
    (note,) = (note for note in dataset.notes if note.code == "unread_molecules")
    assert dataset.target.values.tolist() == [1.5, 6.5]
    assert note.arguments["places"] == [3, 4, 5, 6, 7]
    assert "line 4, '': It is empty" in " ".join(dataset.notes) and "valence" in " ".join(dataset.notes)


def test_several_measurements_are_a_question():
    table = TABLE.assign(melting=[1.5, 7.25, 3.5, 9.5])
    with pytest.raises(readers.Question, match="--target melting"):
        gnnviz.load(table)
    assert gnnviz.load(table, target=["logp", "melting"]).target.group.names == ("logp", "melting")


@pytest.mark.parametrize("heading", ["smiles1,smiles2", "source,target"])
def test_pairs_of_molecules_are_edges(tmp_path, heading):
    dataset = read(tmp_path, f"{heading}\nCC(=O)O,c1ccccc1\nc1ccccc1,CC(C)O\n")
    assert not dataset.many and dataset.graph.num_edges == 2


def test_without_rdkit_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit", None)
    with pytest.raises(GraphError, match=r'^Reading molecules needs RDKit.*"gnnviz\[molecules\]"'):
        gnnviz.load(TABLE)


def test_edits():
    assert chemistry.with_atom("Cc1ccccc1", 2, "N") == "Cc1ccccn1"
    assert chemistry.with_atom("CCO", 2, None) == "CC"
    assert chemistry.with_bond("CCO", 1, 2, "double") == "CC=O"
    with pytest.raises(GraphError, match=r"no molecule.*valence"):
        chemistry.with_bond("CCO", 1, 2, "triple")


def test_pyg_and_networkx_give_the_set_back():
    dataset = gnnviz.load(TABLE)
    for other in (gnnviz.load(dataset.to_pyg()), gnnviz.load(dataset.to_networkx())):
        assert (
            molecules.from_smiles(other) and molecules.graph_names(other, np.arange(4)).tolist() == TABLE.name.tolist()
        )


@pytest.mark.parametrize(
    ("name", "graphs", "target"), [("esol", 1128, "measured log solubility in mols per litre"), ("bbbp", 2039, "p_np")]
)
def test_public_sets(data, name, graphs, target):
    dataset = gnnviz.load(data / "tables" / "molecules" / f"{name}.csv")
    assert (dataset.num_graphs, dataset.target.name) == (graphs, target)


def test_mutag_has_elements_that_fit_their_valences(data):
    graph = gnnviz.load("mutag").graph
    most = pd.Series(np.bincount(graph.edges.ravel())).groupby(graph.columns["element"]).max()
    assert molecules.is_molecular(graph) and most.to_dict() == {
        "Br": 1,
        "C": 4,
        "Cl": 1,
        "F": 1,
        "I": 1,
        "N": 3,
        "O": 2,
    }
