"""Recommendations, triples and labels on edges: what is chosen, how it is scored, and what it answers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gnnviz
from gnnviz.analysis import answers
from gnnviz.cli import gnnviz as command
from gnnviz.exports import replay
from gnnviz.graphs import Part
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.recipes import incompatibility, make_recipe
from gnnviz.recipes.edge_splits import edge_split, time_cuts
from gnnviz.recipes.queries import phase_queries, queries_of, state_scorer
from gnnviz.recipes.recipe import Split
from gnnviz.scoring.rankings import rank_predictions
from tests.exports.test_replay import unpacked

EPOCHS = {"films": 15, "atlas": 80, "trust": 15}


@cache
def trained(name, **settings):
    return gnnviz.train(name, baselines=False, **{"epochs": EPOCHS[name]} | settings)


def payments(count=300, **more):
    """Large transfers are frauds."""
    rng = np.random.default_rng(0)
    amount, kind = rng.lognormal(3, 1, count).round(2), rng.choice(["transfer", "card"], count)
    ends = {end: [f"a{n}" for n in rng.integers(40, size=count)] for end in ("source", "target")}
    fraud = (amount > 30) & (kind == "transfer")
    return pd.DataFrame(ends | {"amount": amount, "type": kind, "is_fraud": fraud.astype(int)} | more)


@pytest.mark.parametrize(
    ("graph", "settings", "chosen"),
    [
        ("films", {}, ("recommend", "lightgcn", "recall@20", "time")),
        ("atlas", {}, ("complete", "rgcn", "mrr", "random")),
        ("trust", {}, ("edge", "rgcn", "auc", "time")),
        ("trust", {"edge_weights": "absolute"}, ("link", "gcn", "auc", "time")),
        ("films", {"metric": "auc", "split": "random"}, ("link", "gcn", "auc", "random")),
        ("tables/umls", {}, ("complete", "rgcn", "mrr", "public")),
        ("cases/payments/payments.csv", {}, ("edge", "rgcn", "auc", "time")),
        ("cases/user-item/tastes.csv", {}, ("recommend", "lightgcn", "recall@20", "random")),
        ("grid", {"task": "link"}, ("link", "gcn", "auc", "random")),
    ],
)
def test_the_question_follows_from_the_data(graph, settings, chosen, data):
    recipe = make_recipe(gnnviz.load(data / graph if "/" in graph else graph), **settings)
    assert (recipe.task.name, recipe.model.name, recipe.task.metric, recipe.split.split) == chosen


@pytest.mark.parametrize(
    ("graph", "settings", "words"),
    [
        ("karate", {"task": "recommend"}, "two kinds of node"),
        ("karate", {"task": "complete"}, "edges with types"),
        ("karate", {"task": "edge"}, "no classes, and no negative weights"),
        ("karate", {"task": "edge-regression"}, "no number to predict"),
        ("karate", {"split": "time"}, "holds out edges"),
        ("atlas", {"split": "time"}, "no times"),
        ("atlas", {"split": "public"}, "no split of their own"),
        ("films", {"task": "recommend", "split": "inductive"}, "holds out nodes"),
    ],
)
def test_what_can_t_be_asked_says_why(graph, settings, words):
    dataset = gnnviz.load(graph)
    assert words in incompatibility(dataset, make_recipe(dataset, **settings))


def test_ranks_leave_out_what_is_known_and_count_ties_against():
    asked, known, scores = np.array([[0, 0], [0, 0], [1, 3]]), np.array([[0], [0], [0]]), [[9, 5, 5, 7, 1]]
    assert queries_of(asked, known, np.arange(5)).ranks(lambda *_: scores).tolist() == [3, 1]
    assert queries_of(asked, np.c_[known, asked], np.arange(5)).ranks(lambda *_: scores).tolist() == [2, 1]


def test_the_scores_of_ranks():
    users, ranks = np.array([4, 4, 7]), np.array([1, 21, 3])
    ndcg = (1 / (1 + 1 / np.log2(3)) + 0.5) / 2
    assert rank_predictions("recall@20", users, ranks)[1].scores("recall@20") == pytest.approx(
        {"recall@20": 0.75, "ndcg@20": ndcg}
    )
    assert rank_predictions("mrr", users, ranks)[1].scores("mrr") == pytest.approx(
        {"mrr": (1 + 1 / 21 + 1 / 3) / 3, "hits@10": 2 / 3, "hits@1": 1 / 3}
    )


@pytest.mark.parametrize(
    ("name", "settings"),
    [("films", {}), ("films", {"metric": "ndcg@20"}), ("atlas", {}), ("atlas", {"metric": "hits@1"})],
)
def test_the_curve_and_the_final_ranking_agree(name, settings):
    run = trained(name, **settings)
    graph, model = run.dataset.graph, Checkpoint(run)
    queries, trained_on = phase_queries(graph, run.recipe, Part.VALIDATION), model.task.facts.numpy()
    states = model.task.states(model.network, model.task.curves[Part.TRAIN].visible)
    ranks = queries.ranks(
        state_scorer(states["states"], states.get("relation_vectors"), queries.candidates, trained_on)
    )
    found = rank_predictions(run.metric, queries.facts[0], ranks)[1]
    assert found.score(run.metric) == pytest.approx(run.status.validation, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "floor", "baseline", "ceiling"),
    [("films", 0.6, "popularity", 0.3), ("atlas", 0.8, "popularity", 0.2), ("trust", 0.85, "commonest_class", 0.5)],
)
def test_each_example_is_learned_and_stands_beside_baselines(name, floor, baseline, ceiling):
    found = gnnviz.assess(run := trained(name))
    low, high = found.intervals[run.metric]
    assert floor < run.test and low < run.test <= high and found.baselines[baseline] <= ceiling


def test_a_split_by_time_keeps_equal_times_together_and_no_part_empty():
    shares = Split(train_share=0.7, validation_share=0.1)
    assert time_cuts(np.arange(100.0), shares).tolist() == [70, 80]
    assert time_cuts(np.repeat([1.0, 2, 3], [98, 1, 1]), shares).tolist() == [2, 3]
    assert time_cuts(np.repeat([1.0, 2, 3], [1, 1, 98]), shares).tolist() == [2, 3]
    assert time_cuts(np.arange(10.0), Split(train_share=1, validation_share=0)).tolist() == [np.inf, np.inf]


def test_a_user_s_recommendations_are_new_and_of_her_taste(tmp_path):
    run, file = trained("films"), tmp_path / "top.csv"
    graph = run.dataset.graph
    assert (
        CliRunner().invoke(command, ["predict", run.id, "--for", "Viewer 1", "--top", "3", "-o", file]).exit_code == 0
    )
    top, had = pd.read_csv(file), graph.neighbours(np.array([0]))
    assert list(top) == ["user", "rank", "item", "score"] and top["rank"].tolist() == [1, 2, 3]
    assert not set(top["item"]) & set(graph.ids[had]) and top["score"].is_monotonic_decreasing
    assert top["item"][0].split()[0] == pd.Series(graph.columns["genre"][had]).mode()[0]
    everyone = gnnviz.predict(run, "films", top=3)
    assert len(everyone) == 450 and everyone["item"][:3].tolist() == top["item"].tolist()
    with pytest.raises(gnnviz.GnnvizError, match="'Western 1' is no user"):
        gnnviz.predict(run, for_="Western 1")


def test_the_paths_behind_a_recommendation_are_those_of_the_third_power():
    run = trained("films")
    a = run.dataset.graph.adjacency().toarray()
    p, item = (
        a / np.sqrt(np.outer(a.sum(0), a.sum(0)).clip(min=1)),
        150 + int((a[0] @ a @ a * (a[0] == 0))[150:].argmax()),
    )
    found = answers.paths(answers.answerer_of(run), 0, item, 3)
    through = p[0] * (p @ p[:, item])
    assert found.counts.sum() == (a @ a @ a)[0, item]
    np.testing.assert_allclose(found.shares, through[found.items] / through.sum())


def test_a_triple_that_was_taken_away_is_found_again():
    dataset = gnnviz.load("atlas")
    graph, table = dataset.graph, dataset.graph.edge_table
    gone = (table.ends[0] == graph.index["Town B2c"]) & (table.types.labels() == "speaks")
    run = gnnviz.train(replace(dataset, graph=graph.with_edge_table(table.take(~gone))), epochs=80, baselines=False)
    best = gnnviz.predict(run, for_="Town B2c", relation="speaks", top=1)
    assert best.iloc[0, :3].tolist() == ["Town B2c", "speaks", "Language B"]
    with pytest.raises(gnnviz.GnnvizError, match="no relation 'sings'"):
        gnnviz.predict(run, relation="sings")


def test_edges_are_predicted_from_what_they_carry_also_in_a_file_without_labels(tmp_path):
    run = gnnviz.train(gnnviz.load(payments(), directed=True), epochs=30, baselines=False)
    own = gnnviz.predict(run)
    assert run.test > 0.95 and list(own)[:6] == ["source", "target", "type", "split", "true", "predicted"]
    assert set(gnnviz.predict(run, for_="a3")[["source", "target"]].eq("a3").any(axis=1)) == {True}
    new = payments(120)
    new.drop(columns="is_fraud").to_csv(tmp_path / "new.csv", index=False)
    found = gnnviz.predict(run, tmp_path / "new.csv")
    assert len(found) > 110 and (found["type"][found["probability"].nlargest(10).index] == "transfer").all()


def test_stars_are_predicted_without_being_given():
    rng = np.random.default_rng(0)
    users, films = np.divmod(rng.permutation(1600)[:700], 40)
    stars = 1 + films % 5 + rng.normal(0, 0.3, 700).round(1)
    ratings = gnnviz.load(pd.DataFrame({"user": users, "film": films, "rating": stars}))
    run = gnnviz.train(ratings, task="edge-regression", epochs=25, baselines=False)
    assert run.metric == "rmse" and 0.25 < run.test < 0.5


def test_what_restates_an_edge_s_label_is_left_out_until_it_is_put_back():
    rng = np.random.default_rng(1)
    rating = rng.choice([-3, -1, 2, 5], 300)
    table = payments().assign(amount=rating, is_fraud=(rating < 0).astype(int))
    fair, told = (gnnviz.train(table, epochs=30, baselines=False, giveaways=way) for way in ("leave-out", "keep"))
    assert fair.test < 0.7 and told.test > 0.95 and "Left out the edges' 'weight'" in " ".join(fair.remarks)


def test_unlabelled_edges_are_in_no_part_and_get_predictions():
    table = payments().astype({"is_fraud": "Int64"})
    table.loc[::10, "is_fraud"] = None
    run = gnnviz.train(table, epochs=3, baselines=False)
    unused = edge_split(run.dataset.graph, run.recipe).parts == Part.UNUSED
    found = gnnviz.predict(run)[unused]
    assert len(found) == 30 and set(found["true"]) == {""} and found["probability"].between(0, 1).all()


def test_a_row_and_its_copy_are_held_out_together():
    """The labels are noise, so only a copy could give one away."""
    table = (
        payments(400).drop(columns=["amount", "type"]).assign(is_fraud=np.random.default_rng(2).integers(2, size=400))
    )
    dataset = gnnviz.load(pd.concat([table, table]), directed=True)
    parts = edge_split(dataset.graph, make_recipe(dataset)).parts
    assert len(parts) == 800 and (parts[:400] == parts[400:]).all() and set(parts) == {1, 2, 3}


def test_a_blank_rating_is_no_label_and_summed_ones_are_refused():
    users, films = np.divmod(np.random.default_rng(0).permutation(400)[:200], 20)
    table = pd.DataFrame({"user": users, "film": films, "rating": 1.0 + films % 5})
    blanked = gnnviz.load(table.assign(rating=table["rating"].mask(table.index < 20)))
    parts = edge_split(blanked.graph, make_recipe(blanked, task="edge-regression")).parts
    assert np.flatnonzero(parts == Part.UNUSED).tolist() == list(range(20))
    with pytest.raises(gnnviz.GnnvizError, match="were added up"):
        gnnviz.train(pd.concat([table, table[:5]]), task="edge-regression")


def test_triples_that_only_mirror_each_other_get_a_caution():
    rng = np.random.default_rng(0)
    heads, tails = (np.char.add("e", rng.integers(60, size=200).astype(str)) for _ in range(2))
    table = pd.DataFrame(
        {"head": [*heads, *tails], "relation": ["owns"] * 200 + ["owned by"] * 200, "tail": [*tails, *heads]}
    )
    cautions = [
        gnnviz.assess(run, baselines=False).cautions
        for run in (gnnviz.train(table, epochs=2, baselines=False), trained("atlas"))
    ]
    assert ["the other way round" in " ".join(each) for each in cautions] == [True, False]


@pytest.mark.parametrize("name", EPOCHS)
def test_each_leaves_as_a_replay_of_every_kept_epoch(name):
    scene, _ = unpacked(replay.page(run := trained(name)))
    assert [frame["epoch"] for frame in scene["frames"]] == list(run.snapshot_epochs)
