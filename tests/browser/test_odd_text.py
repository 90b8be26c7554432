"""Users' names stay text once Chromium has drawn them."""

import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz.runs import Store
from tests.odd_text import odd, oddly_named

pytestmark = pytest.mark.browser

# What any of a name's markup would have become.
MADE = (
    'b:text-matches("graph|name|target|feature|run"), em:text-is("a"), code:text-is("b"), a[href="f"], a[href*=".test"]'
)


@pytest.fixture
def run():
    dataset = oddly_named()
    runs = [gnnviz.train(dataset, model, epochs=2, device="cpu") for model in ("gcn", "gat")]
    runs[1].rename(odd("run"))
    yield runs[1]
    for made in runs:
        Store().delete(made)


def assert_text(visitor, *roles):
    def shown():
        return visitor.page.get_by_test_id("stMain").inner_text().replace("\N{WORD JOINER}", "")

    for role in roles:
        visitor.until(lambda role=role: odd(role) in shown(), role)
    assert visitor.page.locator(MADE).count() == 0
    assert visitor.page.locator(".katex").filter(has_text="c^2").count() == visitor.page.get_by_text("😄").count() == 0


def test_names_stay_text_in_labels_tooltips_and_tables(visitor, run):
    visitor.open(f"/?run={run.id}")
    visitor.page.mouse.click(*visitor.node_at("graph", 7))
    expect(visitor.canvas("graph")).to_contain_text(odd("name 7"))  # its tooltip
    assert_text(visitor, "name 7", "about", "leak")

    visitor.go("Train")
    expect(visitor.canvas("class-scores")).to_contain_text(run.dataset.target.classes[0])
    assert_text(visitor)

    for page, canvas in (("Attention", "ranking"), ("Embeddings", "about"), ("Inspect", "steps")):
        visitor.go(page)
        expect(visitor.canvas(canvas)).to_contain_text("</b> *a* `b` $c^2$")
        assert_text(visitor)

    visitor.go("Compare")
    expect(visitor.canvas("overlay")).to_contain_text(odd("run"))
    assert_text(visitor, "graph")


def test_names_stay_text_in_a_plotly_figure(visitor):
    run = gnnviz.train(oddly_named("regression"), epochs=2, device="cpu")
    visitor.open(f"/train?run={run.id}")
    plot = visitor.page.locator(".js-plotly-plot")
    expect(plot.locator(".xtitle")).to_have_text(f"true {odd('target')}")

    def tooltips():
        """The figure moves from under the pointer when the baselines' cautions arrive above it."""
        plot.locator(".point").first.hover(force=True)
        return plot.locator(".hovertext").all_text_contents()

    assert odd("name 0").partition("0")[2] in visitor.until(tooltips, "the tooltip")[0]
    assert_text(visitor)
