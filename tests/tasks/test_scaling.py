"""Skewed numbers, words and many categories as inputs: fitted on training nodes, and the same wherever they are applied."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from sklearn.feature_extraction.text import TfidfVectorizer

import gnnviz
from gnnviz.graphs import Part
from gnnviz.recipes import make_recipe
from gnnviz.tasks import make_task

EDGES = pd.DataFrame({"source": np.arange(200), "target": (np.arange(200) * 7 + 1) % 200})
HELD = np.arange(200) >= 120


def people(seed=0):
    rng = np.random.default_rng(seed)
    label = rng.integers(2, size=200)
    filler = [f"filler{letter}{other}" for letter in "abcdefghijklmno" for other in "abcdefghij"]
    return pd.DataFrame(
        {
            "id": np.arange(200),
            "age": rng.normal(40, 9, 200),
            "pay": np.where(rng.random(200) < 0.1, np.nan, rng.lognormal(8, 2, 200)),
            "shop": [f"shop{number}" for number in rng.integers(30, size=200)],
            "bio": [" ".join([*rng.choice(filler, 4), ("chess", "rugby")[each]]) for each in label],
            "split": ["train"] * 120 + ["val", "test"] * 40,
            "label": np.array(["p", "q"])[label],
        }
    )


def inputs_of(nodes, **settings):
    """The scaled features, by name."""
    dataset = gnnviz.load(EDGES, nodes=nodes)
    task = make_task(dataset, make_recipe(dataset, "mlp", added_features="none", **settings), torch.device("cpu"))
    assert sp.issparse(task.shown.features) and ((task.parts > Part.TRAIN) == HELD).all()
    return pd.DataFrame(task.shown.features.toarray(), columns=dataset.graph.feature_names)


def test_held_out_values_do_not_change_what_training_nodes_get():
    nodes, other = people(), people(1)
    other = other.assign(age=other.age**9, pay=other.pay * 1e6, shop=other.shop + "x", bio=other.bio + " new chess")
    changed = pd.concat([nodes[~HELD], other[HELD]])
    before, after = (inputs_of(table) for table in (nodes, changed))
    pd.testing.assert_frame_equal(*(x.loc[~HELD, x.any()] for x in (before, after)), check_exact=True)
    assert "word(bio)=new" in after and not after["word(bio)=new"].any()
    assert not np.allclose(*(inputs_of(table, scaling="standard").age[~HELD] for table in (nodes, changed)))


def test_words_are_scikit_learns_tf_idf_and_only_skewed_numbers_are_bent():
    nodes = people()
    x, reference = inputs_of(nodes), TfidfVectorizer(min_df=2).fit(nodes.bio[~HELD])
    words = [f"word(bio)={word}" for word in reference.get_feature_names_out()]
    np.testing.assert_allclose(x[words], reference.transform(nodes.bio).toarray(), atol=1e-6)
    assert not x.filter(like="word(").drop(columns=words).any(axis=None)
    np.testing.assert_allclose(x.age, (nodes.age - nodes.age[~HELD].mean()) / nodes.age[~HELD].std(ddof=0), atol=1e-5)
    assert x.pay.corr(np.log(nodes.pay)) > 0.99 and np.allclose(x.pay[nodes.pay.isna()], 0, atol=1e-6)
    np.testing.assert_allclose(inputs_of(nodes.assign(pay=nodes.pay / 1e9)).pay, x.pay, atol=1e-5)


def test_a_few_new_nodes_are_encoded_as_in_training():
    """Among so few, each shop looks like a code and most words are too rare to count."""
    nodes = people().assign(name=lambda table: "n" + table.id.astype(str))
    run = gnnviz.train(gnnviz.load(EDGES, nodes=nodes), "mlp", network="textbook", device="cpu")
    few = gnnviz.load(pd.DataFrame({"source": [150, 151], "target": [152, 153]}), nodes=nodes[150:158])
    assert run.test > 0.8 and few.graph.num_features < 10
    np.testing.assert_allclose(gnnviz.predict(run, few).confidence, gnnviz.predict(run).confidence[150:158], atol=1e-6)


def test_named_graphs_keep_their_scaling():
    karate = gnnviz.load("karate")
    assert [make_recipe(each).inputs.scaling for each in (karate, replace(karate, origin=""))] == ["standard", "auto"]


@pytest.mark.parametrize(
    ("case", "model", "floor"),
    [("many-categories", "mlp", 0.96), ("heavy-tails", "mlp", 0.83), ("repeated", "gcn", 0.94)],
)
def test_scores_on_the_cases(data, case, model, floor):
    assert gnnviz.train(data / "cases" / case, model, baselines=False, device="cpu").test >= floor
