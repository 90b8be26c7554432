"""The Errors page, from a result that doesn't beat its baselines to one node on the Inspect page."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.test_inside import address, press, selected
from tests.tasks.test_metrics import trained, uneven

pytestmark = pytest.mark.browser


def test_from_a_result_to_a_mistake(visitor):
    dataset = uneven([0.9, 0.1], count=300, signal=2)
    run, other = trained(dataset, "gcn", network="textbook"), trained(dataset, "mlp")
    visitor.open(f"/train?run={run.id}")
    expect(visitor.text("No better than trees")).to_be_visible()
    visitor.button("See where it is wrong").click()
    visitor.choose("Slice by", "By class")
    visitor.canvas("slices").get_by_role("row").filter(has_text="b").last.click()
    table = gnnviz.predict(run).query("split == 'validation'")
    rare = table.index[table.true == "b"].tolist()
    visitor.until(lambda: selected(visitor, "graph") == selected(visitor, "embedding") == rare)
    visitor.choose("Compare with", "B: MLP")
    expect(visitor.canvas("slices")).to_contain_text("B − A")
    visitor.page.reload()
    expect(visitor.canvas("slices")).to_contain_text("B − A")
    assert address(visitor, "b") == [other.id]

    press(visitor, "Confusion")
    visitor.canvas("confusion").locator('td[data-cell="0 2"]').click()
    alarms = table.index[(table.true == "a") & (table.predicted == "b")].tolist()
    visitor.until(lambda: selected(visitor, "graph") == alarms)
    with visitor.page.expect_download() as download:
        visitor.button("LaTeX").click()
    assert Path(download.value.path()).read_text().count(r" & a & b & ") == len(alarms) > 0
    visitor.canvas("cases").get_by_role("row").nth(1).click()
    visitor.until(lambda: len(address(visitor, "node")) == 1)
    (node,) = address(visitor, "node")
    visitor.button("Inspect").click()
    expect(visitor.canvas("outcome")).to_contain_text(f"Prediction for node {node}")
    expect(visitor.canvas("outcome")).to_contain_text("That makes it b")


def test_a_name_that_many_nodes_share_is_listed(visitor):
    dataset = gnnviz.load("communities:nodes=3100")
    names = np.array([f"Lincoln {row}" if row % 1000 == 7 else f"Other {row}" for row in range(3100)], dtype=object)
    graph = replace(dataset.graph, names=names, positions=np.random.default_rng(0).random((3100, 2)))
    visitor.open(f"/inspect?run={trained(graph, epochs=1).id}")
    box = visitor.page.get_by_role("combobox", name="Find a node")
    box.fill("lincoln")
    visitor.page.get_by_role("option", name="Add: lincoln").click()
    expect(visitor.text("4 match 'lincoln'")).to_be_visible()
    assert address(visitor, "node") == []
    visitor.choose("Find a node", "Lincoln 2007")
    visitor.until(lambda: address(visitor, "node") == ["2007"])
