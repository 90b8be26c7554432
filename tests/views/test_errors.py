"""The Errors view and its command, against what pandas makes of the same predictions."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz.analysis import tables
from gnnviz.cli import gnnviz as command
from gnnviz.graphs import Graph
from gnnviz.views import selection
from gnnviz.views.controls import Download
from gnnviz.views.errors.view import ERRORS
from tests.boards import build, context_of, control, said
from tests.samples import TASK_VARIANTS, sample
from tests.tasks.test_metrics import trained, uneven

MIXED = "communities:nodes=1000,homophily=0.55,signal=2"


@pytest.fixture(scope="module")
def run():
    dataset = gnnviz.load(MIXED)
    columns = {"city": np.array(["Rome", "50% & <b>", ""], dtype=object)[np.arange(1000) % 3]}
    names = np.array([f"Page {row}" for row in range(1000)], dtype=object)
    return trained(replace(dataset, graph=replace(dataset.graph, columns=columns, names=names)), "gcn", epochs=100)


def printed(*arguments):
    return json.loads(CliRunner().invoke(command, ["errors", *arguments, "--json"], catch_exceptions=False).stdout)


def column(board, name, heading):
    return next(list(each["values"]) for each in board.canvases[name].scene["columns"] if each["heading"] == heading)


def click(board, name, **event):
    return board.canvases[name].on_event(event)


def test_slices_are_those_that_pandas_finds_and_the_worst_comes_first(run):
    table, graph = gnnviz.predict(run), run.dataset.graph
    table["agreement"] = [np.mean(table.true[graph.neighbours(np.array([v]))] == table.true[v]) for v in range(1000)]
    validation = table.assign(right=table.true == table.predicted, city=graph.columns["city"]).query(
        "split == 'validation'"
    )
    found, few = printed(run.id), validation[validation.agreement < 0.25]
    by_name = {(each["by"], each["slice"]): (each["count"], each["score"]) for each in found["slices"]}
    assert by_name["neighbourhood agreement", "under 25%"] == (len(few), pytest.approx(few.right.mean()))
    for city, rows in validation.groupby("city"):
        assert by_name["city", city or "blank"] == (len(rows), pytest.approx(rows.right.mean()))
    assert found["slices"][0]["by"] == "neighbourhood agreement" and "neighbours share the class" in found["summary"]
    assert all(each["low"] <= each["score"] <= each["high"] for each in found["slices"])
    assert {each["by"] for each in printed(run.id, "--by", "city", "--part", "test")["slices"]} == {"city"}


def test_three_quarters_of_the_top_suspects_are_the_flipped_labels():
    dataset, rng = gnnviz.load("communities:nodes=1000"), np.random.default_rng(0)
    flipped, values = rng.choice(1000, 30, replace=False), dataset.target.values.copy()
    values[flipped] = (values[flipped] + rng.integers(1, 4, 30)) % 4
    run = trained(replace(dataset.graph, target=replace(dataset.target, values=values)), "gcn", epochs=3)
    top = printed(run.id)["suspects"][:30]
    assert np.isin([each["id"] for each in top], dataset.graph.ids[flipped]).mean() >= 0.75
    assert {each["split"] for each in top} == {"train", "validation", "test"}


def test_it_opens_on_validation_and_says_what_the_test_set_costs(run):
    board = build(ERRORS, run)
    assert control(board, "part").value == "validation" and "the test set is spent" in said(board)
    assert column(board, "cases", "name")[0].startswith("Page ")


def test_a_slice_a_cell_and_a_row_select_their_nodes(run):
    table, board = gnnviz.predict(run).query("split == 'validation'"), build(ERRORS, run, by="class")
    changes = click(board, "slices", key="1")
    assert set(changes["selection"]) == set(table.id[table.true == run.dataset.target.classes[1]])
    after = build(ERRORS, run, by="class", **changes)
    assert len(after.canvases["graph"].scene["selection"]) == len(changes["selection"])
    assert after.canvases["embedding"].scene["selection"] == after.canvases["graph"].scene["selection"]
    assert click(after, "cases", key="0") == {"selection": changes["selection"][:1]}
    true, taken = run.dataset.target.classes[0], run.dataset.target.classes[2]
    cell = click(build(ERRORS, run, section="confusion"), "confusion", cell=[0, 3])
    assert set(cell["selection"]) == set(table.id[(table.true == true) & (table.predicted == taken)]) != set()


def test_it_follows_the_epoch_and_sets_another_run_beside(run):
    early, best = (column(build(ERRORS, run, by="class", epoch=epoch), "slices", "accuracy") for epoch in (1, None))
    assert np.mean(early) < np.mean(best) - 0.1
    other = trained(run.dataset, "mlp", seed=1)
    board = build(ERRORS, context_of(run, compared=(other,)), by="class")
    both = (run.parts == 2) & (other.parts >= 2)
    assert sum(column(board, "slices", "nodes")) == both.sum() and f"Both held out {both.sum()} of" in said(board)
    right = gnnviz.predict(other)[both].assign(right=lambda t: t.true == t.predicted).groupby("true").right.mean()
    assert column(board, "slices", "B") == [f"{share:.1%}" for share in right]


def test_the_threshold_moves_the_confusion_matrix():
    run = trained(uneven([0.9, 0.1]))
    table = gnnviz.predict(run).query("split == 'validation'")
    for threshold in (0.05, 0.4):
        board = build(ERRORS, run, section="confusion", threshold=threshold)
        assert np.nansum(column(board, "confusion", "b")) == np.sum(table.probability > threshold)
    assert np.nansum(column(build(ERRORS, run, section="confusion"), "confusion", "b")) == np.sum(
        table.predicted == "b"
    )


def test_an_untrained_network_is_said_to_be_too_unsure(run):
    assert "mostly too low" in said(build(ERRORS, run, section="calibration", epoch=9))


@pytest.mark.parametrize("task", TASK_VARIANTS)
def test_every_task_has_every_section_that_it_offers(task):
    run = trained(sample(task), "gcn", epochs=4, **TASK_VARIANTS[task])
    offered = list(control(build(ERRORS, run), "section").labels)
    assert len(offered) == (4 if task in ("node", "graph") else 3)
    for section in offered:
        board = build(ERRORS, run, section=section, listed="all")
        assert {"graph", "embedding", "cases"} < set(board.canvases)
        assert len(click(board, "cases", key="0")["selection"]) >= 1 + (task in ("link", "graph"))
    for by in control(build(ERRORS, run), "by").labels:
        assert sum(build(ERRORS, run, by=by).canvases["slices"].scene["columns"][1 + (by == "worst")]["values"]) > 0


def test_a_search_and_its_downloads_cover_all_rows(run):
    table = gnnviz.predict(run).query("split == 'train'")
    board = build(ERRORS, run, part="train", listed="all", cases_search="page 9 probability>50%")
    wanted = table[table.id.str.contains("9") & (table.confidence > 0.5)]
    assert f"{len(wanted)} of 600 rows match" in board.canvases["cases"].scene["note"] and len(wanted) > 50
    assert len(control(board, "cases-csv", Download).content().splitlines()) == 1 + len(wanted)


def test_latex_keeps_text_as_text_and_three_digits():
    table = {"who": np.array([r"[a] 50% & \x_1", "b"], dtype=object), "n": np.array([1200, 3])}
    table |= {"share": np.array([0.123456, np.nan]), "income": np.array([61290.4, -1500.0])}
    assert tables.as_latex(table).decode().splitlines()[1:] == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"who & n & share & income \\",
        r"\midrule",
        r"{[}a] 50\% \& \textbackslash{}x\_1 & 1,200 & 0.123 & 61,290 \\",
        r"b & 3 &  & $-$1,500 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert tables.matching(table, 'who="B" n<=3').tolist() == [1] and tables.matching(table, "n>x").tolist() == []


def test_finding_a_node_gives_every_match():
    names = np.array(
        [f"Washington County {row}" if row % 100 == 0 else f"Other {row}" for row in range(3200)], dtype=object
    )
    box = selection.finder(gnnviz.load(Graph(np.arange(3200), [[0], [1]], names=names)))
    assert len(box.matches("washington")) == 32 and box.matches("3100") == {"3100": "Washington County 3100 (3100)"}
