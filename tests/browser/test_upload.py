from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from gnnviz.graphs import saved
from gnnviz.graphs.readers import Source, read_sources
from gnnviz.runs import Store
from tests.graphs.readers.test_edge_roles import table

pytestmark = pytest.mark.browser


def drop(visitor, *files):
    visitor.open("/upload")
    visitor.canvas("upload")
    if files:
        visitor.page.locator("input[type=file]").set_input_files(files)


def enter(visitor, label, words):
    box = visitor.page.get_by_role("textbox", name=label)
    box.fill(words)
    box.blur()


def test_upload_the_county_tables_and_run_a_regression(visitor, data):
    edges, nodes = (data / "tables/us_counties" / name for name in ("edges.csv", "nodes.csv"))
    drop(visitor, edges)
    visitor.text("9,228 edges").wait_for()
    visitor.page.locator("input[type=file]").set_input_files(nodes)
    visitor.text("3,111 nodes · 9,228 edges · 6 features").wait_for()
    visitor.text("Took 'gop_margin_2016' as the target, read as numbers").wait_for()
    visitor.choose("Column to predict", "median_income")
    expect(visitor.canvas("upload")).to_contain_text("median_income")
    visitor.page.reload()
    expect(visitor.canvas("upload")).to_contain_text("median_income")
    enter(visitor, "Name of the graph", "counties")
    visitor.button("Save").click()
    visitor.text("Saved as 'counties'").wait_for()
    visitor.button("Train").click()
    visitor.text("validation R²").wait_for()
    visitor.button("Stop").click()
    visitor.text("Test R²").wait_for()
    run = Store().runs()[0]
    assert (run.dataset.name, run.recipe.task.name, run.dataset.target.name) == (
        "counties",
        "regression",
        "median_income",
    )
    assert run.dataset.graph.ids[0] == "01001"


def test_a_question_is_answered_and_the_graph_shows_its_kinds_types_and_times(visitor):
    rows = table(beeId="#60", flowerId="#25", type=["<b>fed</b>", "rested"], date=["2021-03-01", "2021-03-02"])
    drop(visitor, {"name": "visits.csv", "mimeType": "text/csv", "buffer": rows.encode()})
    visitor.text("2 kinds: bee (60), flower (25)").wait_for()
    visitor.button("Use this reading").click()
    visitor.text("85 nodes ·").wait_for()
    visitor.page.reload()
    expect(visitor.text("'date' as the time")).to_be_in_viewport()
    visitor.button("Save").click()
    visitor.text("Saved as 'visits'").wait_for()
    visitor.go("Graph")
    picture, graph = visitor.canvas("graph"), saved.load("visits").graph
    visitor.page.mouse.move(*visitor.node_at("graph", graph.index["flower:7"]))
    expect(picture.locator(".gv-tip-row")).to_contain_text(["kindflower", "id7"])

    visitor.page.get_by_role("slider").last.press("ArrowLeft")
    expect(picture.locator(".gv-note")).to_contain_text("edges, 2021-03-01")
    visitor.choose("Types of edge", "<b>fed</b>")
    visitor.page.keyboard.press("Escape")
    expect(picture.locator(".gv-legend")).to_have_text("kindbeeflower<b>fed</b>")
    with visitor.page.expect_download() as download:
        picture.get_by_role("button", name="Download as SVG").dispatch_event("click")
    svg = ElementTree.parse(download.value.path())
    squares = [path for path in svg.iterfind(".//{*}path") if path.get("d").endswith("Z") and path.get("fill")]
    assert (len(svg.findall(".//{*}circle")), len(squares)) == (60 + 1, 25 + 1)  # the legend has one of each
    assert "<b>fed</b>" in [text.text for text in svg.iterfind(".//{*}text")]


def test_a_column_that_gives_the_target_away_is_left_out_until_it_is_put_back(visitor, data):
    drop(visitor, *(data / "files/csv").glob("Media-*"))
    warning = visitor.page.get_by_role("alert").filter(has_text="'media.type' gives away")
    expect(visitor.page.get_by_role("alert").filter(has_text="Left 'media.type' out")).to_be_in_viewport()
    visitor.choose("Features", "media.type")
    visitor.page.keyboard.press("Escape")
    expect(warning).to_be_in_viewport()
    visitor.button("Remove media.type").click()
    expect(warning).to_have_count(0)


def test_pasted_text_is_checked_saved_replaced_downloaded_and_deleted(visitor):
    drop(visitor)
    visitor.page.get_by_role("tab", name="Paste").click()
    enter(visitor, "Edges, or a whole graph", "from;to\n007;7\n7;NA\n")
    visitor.text("3 nodes · 2 edges").wait_for()
    enter(visitor, "Name of the graph", "Cora")
    visitor.button("Save").click()
    visitor.text("'Cora' is a name that gnnviz keeps").wait_for()
    enter(visitor, "Name of the graph", "*spies*")
    visitor.button("Save").click()
    visitor.text("Saved as '*spies*'").wait_for()

    enter(visitor, "Edges, or a whole graph", "from,to,weight\na,b,1\nb,c,lots\n")
    visitor.text("pasted edges, line 3").wait_for()
    assert "spies" in visitor.page.url
    enter(visitor, "Edges, or a whole graph", "from,to\na,b\n")
    visitor.text("2 nodes · 1 edge").wait_for()
    enter(visitor, "Name of the graph", "*spies*")
    visitor.button("Save").click()
    visitor.button("Replace it").wait_for()
    assert saved.load("*spies*").graph.ids.tolist() == ["007", "7", "NA"]
    visitor.button("Replace it").click()
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    assert saved.load("*spies*").graph.ids.tolist() == ["a", "b"]

    visitor.page.get_by_role("tab", name="Saved graphs").click()
    row = visitor.page.locator(f".st-key-saved-{b'*spies*'.hex()}")
    row.get_by_role("button", name="Download").click()
    with visitor.page.expect_download() as download:
        visitor.button("CSV").click()
    file = Source("spies.zip", Path(download.value.path()).read_bytes())
    assert read_sources([file]).graph.digest == saved.load("*spies*").graph.digest
    visitor.page.keyboard.press("Escape")
    row.get_by_role("button", name="Delete").click()
    visitor.button("Delete it").click()
    expect(row).to_have_count(0)
    visitor.open("/?graph=*spies*")
    visitor.text("it has since been deleted").wait_for()
