"""From a file to the answer: recommendations, triples, labels on edges, and several labels on a node."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import gnnviz
from tests.browser.test_upload import drop
from tests.tasks.test_edge_questions import payments

pytestmark = pytest.mark.browser


def edges_of(name, source, target):
    graph = gnnviz.load(name).graph
    return pd.DataFrame(dict(zip((source, target), graph.ids[graph.records.ends], strict=True))), graph


def train_on(visitor, table, file, *said):
    table.to_csv(file, index=False)
    drop(visitor, file)
    for words in said:
        visitor.text(words).wait_for()
    visitor.button("Train").click()


def test_ratings_to_recommendations(visitor, tmp_path):
    train_on(visitor, edges_of("films:viewers=60", "user", "film")[0], tmp_path / "seen.csv", "the task is 'Recommend'")
    visitor.text("Test recall@20").wait_for()
    before = visitor.canvas("recommended").text_content()
    visitor.choose("Find a user", "Viewer 12")
    visitor.text("Recommendations for Viewer 12").wait_for()
    expect(visitor.canvas("recommended")).not_to_have_text(before)
    second = visitor.canvas("recommended").locator("tr[data-key]").nth(1)
    title = second.locator("td").nth(1).inner_text()
    second.click()
    expect(visitor.canvas("paths")).to_contain_text(f"Why {title}?")


def test_triples_to_a_completion(visitor, tmp_path):
    table, graph = edges_of("atlas:countries=3", "head", "tail")
    table.insert(1, "relation", graph.edge_table.types.labels())
    train_on(visitor, table, tmp_path / "facts.csv", "the task is 'Complete triples'")
    visitor.text("Test MRR").wait_for()
    visitor.choose("Find a node", "Town B2c")
    visitor.text("Complete (Town B2c, near, ?)").wait_for()
    visitor.choose("Relation", "speaks")
    expect(visitor.canvas("known")).to_contain_text("Language B")


def test_payments_to_the_frauds_that_were_missed(visitor, tmp_path):
    train_on(visitor, payments(), tmp_path / "payments.csv", "the task is 'Classify edges'")
    visitor.text("Test AUC").wait_for()
    visitor.button("See where it is wrong").click()
    visitor.choose("Slice by", "By type")
    expect(visitor.canvas("slices")).to_contain_text("transfer")


def test_tags_to_a_score_for_each(visitor, tmp_path):
    table, graph = edges_of("clubs:nodes=80", "source", "target")
    group = graph.target.group
    labels = {f"label_{name}": column.astype(int) for name, column in zip(group.names, group.values.T, strict=True)}
    table.to_csv(tmp_path / "edges.csv", index=False)
    pd.DataFrame({"id": graph.ids} | labels).to_csv(tmp_path / "nodes.csv", index=False)
    drop(visitor, tmp_path / "edges.csv", tmp_path / "nodes.csv")
    visitor.text("Colour is the column to predict").wait_for()
    visitor.button("Train").click()
    expect(visitor.canvas("targets")).to_contain_text("rowing")
