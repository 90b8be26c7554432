"""From a table of SMILES to the prediction for a molecule that is typed."""

import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.graphs import molecules
from tests.browser.test_upload import drop, enter

pytestmark = pytest.mark.browser


def test_upload_train_see_why_and_try_another(visitor, tmp_path):
    made = gnnviz.load("molecules:graphs=40")
    rows = [
        f"{smiles},{value:.2f}"
        for smiles, value in zip(molecules.graph_column(made, "smiles"), made.target.values, strict=True)
    ]
    (file := tmp_path / "greasy.csv").write_text("\n".join(["smiles,logP", *rows, "C1CC,1.5"]))
    drop(visitor, file)
    visitor.text("Left out 1 row that RDKit can't read").first.wait_for()
    visitor.shows("upload", "['C', 'O'].every((atom) => view.scene.symbols?.includes(atom))")
    visitor.button("Train").click()
    visitor.text("validation RMSE").wait_for()
    visitor.text("Test RMSE").first.wait_for()
    visitor.go("Inspect")
    visitor.page.get_by_role("radio", name="Why").click()
    expect(visitor.canvas("explanation")).to_contain_text("What each atom adds")
    visitor.text("What if").click()
    visitor.canvas("shifts")
    enter(visitor, "Type a SMILES", "OCC(O)CO")
    expect(visitor.canvas("shifts")).to_contain_text("OCC(O)CO")
    visitor.page.get_by_role("combobox", name="Change an atom").click()
    visitor.page.get_by_role("option", name="O1 → Cl").click()
    expect(visitor.canvas("shifts")).to_contain_text("OCC(O)CCl")
