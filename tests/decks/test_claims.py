"""Each sentence of the tour, beside the test that holds its slide to it. The tests read what the audience is shown."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import linalg, signal
from sklearn.metrics import roc_auc_score, silhouette_score

from gnnviz.figures import scenes
from gnnviz.graphs import Part
from tests.touring import SLIDES, graph_of, readings, show, stops, values  # noqa: F401

# ruff: noqa: F811

CLAIMED = set()


def claims(*sentences):
    CLAIMED.update(sentences)
    return lambda test: test


def dense(graph):
    return graph.adjacency().toarray().astype(float)


def normalised(adjacency):
    roots = adjacency.sum(axis=1) ** -0.5
    return roots[:, None] * adjacency * roots


def laplacian(graph):
    return np.eye(graph.num_nodes) - normalised(dense(graph))


def square(panel):
    return getattr(values(panel), "array", values(panel)).reshape(len(panel.scene["rows"].array), -1)


def lines(panel, style):
    return [line for line in panel.scene["series"] if line["style"] == style]


def falling(numbers):
    return all(later < earlier for earlier, later in pairwise(numbers))


def separation(panel):
    """The silhouette of the drawn points by their colours: 0 where they mingle, and 1 where they lie far apart."""
    return silhouette_score(panel.scene["positions"], panel.scene["fill"]["index"])


def test_every_sentence_is_claimed_by_a_test():
    options = [option for slide in SLIDES.values() for control in slide.controls for option in control.buttons]
    assert {sentence for part in (*SLIDES.values(), *options) for sentence in part.sentences} == CLAIMED


@pytest.mark.parametrize("name", SLIDES)
def test_every_stop_of_every_control_has_a_picture(show, name):
    slide = SLIDES[name]
    for settings in slide.variants():
        assert 1 <= len(slide.wording(settings)[0]) <= 2
        [slider] = [control for control in slide.offered(settings) if control.kind == "slider"]
        offered = slider.stops or show(name, **settings).stops[slider.name]
        assert settings[slider.name] in offered and len(offered) > 1
        for stop in offered:
            assert np.isfinite(readings(show(name, **settings | {slider.name: stop}))).all()


@claims("One kernel slides over a whole image: every pixel has neighbours in the same places.")
def test_the_kernel_correlates_the_image(show):
    settings = SLIDES["pixels"].options
    image = np.array([list(row) for row in settings["image"]]) == "#"
    pictures = [show("pixels", step=step) for step in show("pixels").stops["step"]]
    windows = np.array([picture.panels[0].scene["covered"] for picture in pictures])
    assert len(np.unique(windows - windows[:, [4]], axis=0)) == 1
    assert len(np.unique(windows)) == image.size
    found = values(pictures[-1].panels[1]).reshape(image.shape)[1:-1, 1:-1]
    np.testing.assert_array_equal(found, signal.correlate2d(image, settings["kernel"], "valid"))


@claims("In a network their number varies and they have no order, so which weight goes where?")
def test_the_network_has_neighbourhoods_of_many_sizes(show):
    counts = [len(show("pixels", step=step).panels[2].scene["covered"]) for step in range(1, 35)]
    assert counts == dense(graph_of("pixels", "network")).sum(axis=1).tolist()
    assert (min(counts), max(counts)) == (1, 17)


@claims("Each row of L = D − A compares a node with its neighbours, in any order.")
def test_the_laplacian_is_degrees_less_adjacency(show):
    A, D, L = (square(show("laplacian", matrix=name).panels[0]) for name in "ADL")
    x = values(show("laplacian").panels[1])
    np.testing.assert_array_equal(A, dense(graph_of("laplacian")))
    np.testing.assert_array_equal(L, D - A)
    np.testing.assert_allclose(L @ x, (A * (x[:, None] - x)).sum(axis=1), atol=1e-5)


@claims("Let a signal diffuse: as neighbours come to agree, xᵀLx falls towards 0.")
def test_diffusion_smooths(show):
    pictures = [show("laplacian", time=time) for time in stops("laplacian", "time")]
    energies = [readings(picture)[1] for picture in pictures]
    gaps = [np.subtract(*values(picture.panels[1])[graph_of("laplacian").edges]) for picture in pictures]
    np.testing.assert_allclose(energies, np.square(gaps).sum(axis=1), atol=1e-5)
    assert falling(energies) and energies[-1] < 0.002 * energies[0]


@claims(
    "On a ring, the Laplacian's eigenvectors are the sines and cosines of the Fourier transform.",
    "The larger the eigenvalue, the faster the wave.",
)
def test_each_eigenvector_of_the_ring_is_one_frequency(show):
    found = []
    for index in stops("fourier", "ring_wave"):
        picture = show("fourier", ring_wave=index)
        vector, eigenvalue = values(picture.panels[0]), readings(picture)[-1]
        [turns] = np.flatnonzero(abs(np.fft.rfft(vector)) > 1e-4)
        assert eigenvalue == pytest.approx(1 - np.cos(2 * np.pi * turns / len(vector)), abs=1e-9)
        [wave] = lines(picture.panels[1], "line")
        np.testing.assert_allclose(np.interp(range(len(vector)), wave["x"], wave["y"]), vector, atol=1e-5)
        found.append(turns)
    assert found == sorted(found) and found[-1] == len(vector) // 2


@claims(
    "Any graph has such waves: slow ones follow communities, fast ones flip at edges.",
    "Eigenvector 1 foretells the side that all but two members took when this club split.",
)
def test_the_waves_of_the_karate_club(show):
    club, slow = graph_of("fourier", "network"), show("fourier", graph="network")
    vector, (flips, foretold, eigenvalue) = values(slow.panels[0]), readings(slow)
    np.testing.assert_allclose(laplacian(club) @ vector, eigenvalue * vector, atol=1e-6)
    assert eigenvalue == pytest.approx(np.linalg.eigvalsh(laplacian(club))[1])
    wrong = np.sum((vector > 0) != club.target.values)
    assert min(wrong, 34 - wrong) == 2 and foretold == 32
    fastest = show("fourier", graph="network", network_wave=33)
    assert flips < 0.15 * club.num_edges and readings(fastest)[0] > 0.6 * club.num_edges


@claims(
    "Transform, scale each frequency by a gain g, and transform back; a spectral CNN learns that gain.",
    "Keep only the lowest frequencies, and two communities emerge from the noise.",
)
def test_a_low_pass_filter_finds_the_communities(show):
    graph, picture = graph_of("spectral-cnn"), show("spectral-cnn")
    eigenvalues, U = np.linalg.eigh(laplacian(graph))
    y = U @ ((eigenvalues <= SLIDES["spectral-cnn"].options["cutoff"]) * (U.T @ graph.features[:, 0]))
    np.testing.assert_allclose(values(picture.panels[2]), y - y.mean(), atol=1e-5)
    noisy, kept, filtered = readings(picture)
    assert noisy < 0.8 and kept == 2 and filtered > 0.95


@claims(
    "U takes about n³ steps to find and n² numbers to hold, and it fits this one graph only.",
    "Nor is the filter local: one node's value reaches every other.",
)
def test_the_basis_is_dense_and_the_filter_global(show):
    graph = graph_of("spectral-cnn")
    for cutoff in stops("spectral-cnn", "cutoff"):
        counts = readings(show("spectral-cnn", show="cost", cutoff=cutoff))
        assert counts == [graph.num_nodes + 2 * graph.num_edges, graph.num_nodes**2, graph.num_nodes]


@claims(
    "A polynomial in L needs no eigenvectors, only one sparse product for each order.",
    "Order K reaches exactly K hops, and each further order fits the filter more closely.",
)
def test_order_k_reaches_k_hops(show):
    graph, node, errors = graph_of("chebnet"), int(SLIDES["chebnet"].options["selection"][0]), []
    hops = abs(graph.positions - graph.positions[node]).sum(axis=1)
    for order in stops("chebnet", "order"):
        picture = show("chebnet", order=order)
        np.testing.assert_array_equal(values(picture.panels[1]) != 0, hops <= order)
        errors.append(readings(picture)[0])
        assert readings(picture)[1:] == [order, np.sum(hops <= order)]
    exact = linalg.expm(-SLIDES["chebnet"].options["time"] * laplacian(graph))[node]
    assert falling(errors) and np.linalg.norm(values(picture.panels[1]) - exact) <= errors[-1] < 0.01


def propagated(show, name, matrix):
    """The size and the first node's value at each step, once each picture is seen to be that power of the matrix."""
    pictures = [show("gcn", matrix=name, step=step) for step in show("gcn").stops["step"]]
    for step, picture in enumerate(pictures):
        wanted, shown = np.linalg.matrix_power(matrix, step)[0], values(picture.panels[0])
        np.testing.assert_allclose(shown * readings(picture)[1], wanted, rtol=1e-5)
    return np.array([readings(picture)[1:] for picture in pictures]).T


@claims(
    "GCN keeps just one hop in each layer, and stacks layers.",
    "Simply summing the neighbours makes the signal explode.",
)
def test_sums_explode(show):
    sizes, _ = propagated(show, "sum", dense(graph_of("gcn")))
    assert falling(sizes[::-1]) and sizes[-1] > 10_000


@claims(
    "Dividing by the root of both degrees keeps the size from growing.",
    "But a node forgets its own value, which on this tree blinks on and off for ever.",
)
def test_normalised_sums_blink(show):
    sizes, own = propagated(show, "normalised", normalised(dense(graph_of("gcn"))))
    assert np.diff(sizes).max() < 1e-12 and sizes[-1] > 0.2
    assert not own[1::2].any() and own[::2].min() > 0.25


@claims(
    "With Ã = A + I, each node also hears itself.",
    "Now the signal neither explodes nor blinks: it settles. This is GCN.",
)
def test_self_loops_settle(show):
    adjacency = dense(graph_of("gcn"))
    sizes, own = propagated(show, "with self-loops", normalised(adjacency + np.eye(len(adjacency))))
    assert np.diff(sizes).max() < 1e-12 and sizes[-1] > 0.1
    assert own.min() > 0.1 and np.ptp(own[-3:]) < 0.02


def senders(tree, parent):
    return [place["name"] for place in tree if place["parent"] == parent]


@claims("In each layer a node sums its neighbours' messages, so two layers unfold into a tree.")
def test_the_tree_is_the_neighbourhood_unfolded(show):
    graph = graph_of("message-passing")
    looped = dense(graph) + np.eye(graph.num_nodes)
    for node in graph.ids:
        tree = show("message-passing", selection=[node]).panels[1].scene["places"]
        assert tree[0]["name"] == node and max(place["hop"] for place in tree) == 2
        for index, place in enumerate(tree):
            heard, wanted = set(senders(tree, index)), set(graph.ids[looped[int(place["name"])] > 0])
            assert place["hop"] == 2 or (heard <= wanted and len(heard) + (place["omitted"] or 0) == len(wanted))


@claims("A sum has no order: renumber the nodes, and A changes but no prediction does.")
def test_renumbering_changes_no_prediction(show):
    first, *others = (show("message-passing", numbering=k) for k in show("message-passing").stops["numbering"])
    for picture in others:
        moved, sure, cells = readings(picture)
        numbers = picture.panels[0].scene["names"].array.astype(int)
        np.testing.assert_array_equal(square(picture.panels[2])[np.ix_(numbers, numbers)], square(first.panels[2]))
        assert moved < 1e-5 and sure == pytest.approx(readings(first)[1], abs=1e-5) and cells > 50


@claims(
    "Neighbourhoods grow fast, so each step draws a few: here 3, and then 2 of each.",
    "However large the graph, this tree never has more than 12 inputs.",
)
def test_samples_are_three_and_then_two(show):
    adjacency, draws = dense(graph_of("graphsage")), set()
    for draw in show("graphsage").stops["draw"]:
        picture = show("graphsage", draw=draw)
        tree = picture.panels[1].scene["places"]
        for index, place in enumerate(tree):
            drawn = [int(name) for name in senders(tree, index) if name != place["name"]]
            assert len(drawn) == (3, 2, 0)[place["hop"]] and adjacency[int(place["name"]), drawn].all()
        within, used = readings(picture)
        assert sum(place["hop"] == 2 for place in tree) == 12 and used <= 12 < within / 2
        draws.add(tuple(place["name"] for place in tree))
    assert len(draws) == draw


@claims(
    "What is learned is a function of a neighbourhood, not a vector for each node.",
    "So it classifies nodes that were not in the graph at all in training.",
)
def test_unseen_nodes_are_classified(show):
    picture, graph = show("graphsage", show="unseen"), graph_of("graphsage")
    before, after = (panel.scene for panel in picture.panels)
    new = after["marks"]["index"] & scenes.RING > 0
    assert picture.link.subject.recipe.flat()["split"] == "inductive"
    assert before["names"].array.tolist() == graph.ids[~new].tolist()
    assert np.mean(after["fill"]["index"][new] == graph.target.values[new]) == pytest.approx(readings(picture)[1])
    assert readings(picture)[1] > 0.85 and readings(show("graphsage", show="unseen", epoch=0))[1] < 0.6


@claims("Only the informants show their true class; all other nodes show a random one.")
def test_informants_tell_the_truth(show):
    graph = graph_of("gat", "gat")
    ringed = show("gat").panels[0].scene["marks"]["index"] & scenes.RING > 0
    truthful = graph.features[:, :3].argmax(axis=1) == graph.target.values
    assert truthful[ringed].all() and 0.2 < truthful[~ringed].mean() < 0.5


@claims("Attention begins spread out, and learns whom to trust.")
def test_attention_finds_the_informants(show):
    first, last = show("gat", epoch=0), show("gat")
    scene = last.panels[0].scene
    sources = scene["edges"]["ends"].array[0]
    assert readings(first)[1] < 0.25 and first.panels[0].scene["edges"]["strength"].max() < 0.4 * 255
    assert min(readings(last)) > 0.9
    assert (scene["marks"]["index"][sources[scene["edges"]["strength"] > 128]] & scenes.RING).all()


@claims(
    "GCN's weights are fixed by the degrees, and training cannot move them.",
    "The gossip drowns out the informants, and more nodes come out wrong.",
)
def test_gcn_cannot_find_them(show):
    pictures = [show("gat", model="gcn", epoch=epoch) for epoch in show("gat", model="gcn").stops["epoch"]]
    assert len({picture.panels[0].scene["edges"]["strength"].tobytes() for picture in pictures}) == 1
    right, trust = np.array([readings(picture) for picture in pictures]).T
    assert trust.max() < 0.25 and right.max() < readings(show("gat"))[0] - 0.2


def off_the_curves(panel):
    """How far the weights that the model gave lie from the curves that its equation draws."""
    curves = lines(panel, "line")
    return max(
        abs(y - np.interp(x, curve["x"], curve["y"])).max(initial=0)
        for dots in lines(panel, "points")
        for curve, x, y in zip(curves, *(dots[axis].reshape(len(curves), -1) for axis in "xy"), strict=True)
    )


@claims(
    "Give each edge a coordinate u, and weigh its message by a function w(u).",
    "GCN is the same layer with one fixed function of the two degrees.",
    "GAT is the same layer too, with a coordinate that is learned from the features.",
)
@pytest.mark.parametrize("model", ["monet", "gcn", "gat"])
def test_every_weight_lies_on_its_models_function(show, model):
    for node in graph_of("monet", model).ids:
        for epoch in (0, 100):
            assert off_the_curves(show("monet", model=model, selection=[node], epoch=epoch).panels[1]) < 0.01


@claims(
    "MoNet learns several such functions: Gaussians, in a learned warp of u.",
    "Play the epochs, and its line stays where it is.",
    "As it trains, the informant moves up the curve.",
)
def test_what_training_does_to_each_function(show):
    def ends(model, style):
        panels = (show("monet", model=model, epoch=epoch).panels[1] for epoch in (0, 100))
        return [lines(panel, style) for panel in panels]

    before, after = ends("monet", "line")
    assert len(after) > 1 and all(abs(a["y"] - b["y"]).max() > 0.05 for a, b in zip(before, after, strict=True))
    [before], [after] = ends("gcn", "line")
    np.testing.assert_array_equal(before["y"], after["y"])
    (_, before), (others, after) = ends("gat", "points")
    assert after["name"] == "informant" and after["x"] > max(*before["x"], *others["x"])
    assert before["y"] < 0.3 and after["y"] > 0.9


@claims(
    "The layers give each node an embedding, and the task decides what is read from it.",
    "To classify nodes, a few labels are enough: the edges carry them to the rest.",
)
def test_a_few_labels_classify_the_nodes(show):
    picture = show("tasks")
    run = picture.link.subject
    assert run.recipe.flat()["features"] == "one-hot", "the features must not give the class away"
    assert np.sum(run.parts == Part.TRAIN) == 9
    assert readings(picture)[0] > 0.9 and readings(show("tasks", epoch=0))[0] < 0.6
    assert separation(picture.panels[1]) > 0.6


@claims(
    "Hide some edges, and score each pair of nodes by the product of their embeddings.",
    "Among as many pairs that were never joined, the hidden edges come out on top.",
)
def test_hidden_edges_score_highest(show):
    picture, adjacency = show("tasks", task="links"), dense(graph_of("tasks", "links"))
    scene, run = picture.panels[0].scene, picture.link.subject
    pairs, z = run.result["test_pairs"], run.snapshot(picture.link.options["epoch"]).embedding(-1)
    joined, (hits, auc, _) = adjacency[*pairs] > 0, readings(picture)
    assert joined.mean() == 0.5
    assert auc == pytest.approx(roc_auc_score(joined, (z @ z.T)[*pairs]), abs=0.01) and auc > 0.85
    assert adjacency[*scene["links"]["ends"]].mean() == pytest.approx(hits) and hits > 0.8
    assert not set(map(frozenset, scene["edges"]["ends"].T)) & set(map(frozenset, pairs.T))


@claims(
    "Sum a graph's nodes into one vector, and classify that.",
    "Rings, ladders, trees and stars are told apart by structure, despite stray edges.",
)
def test_shapes_are_told_apart(show):
    picture = show("tasks", task="graphs")
    run = picture.link.subject
    assert run.recipe.task.readout == "sum" and run.dataset.graph.features is None
    assert picture.panels[0].scene["fill"]["names"][:4] == ["ring", "ladder", "tree", "star"]
    assert readings(picture)[0] > 0.9 and readings(show("tasks", task="graphs", epoch=0))[0] < 0.6


@claims(
    "Pull together the nodes that meet on random walks, and push random ones apart.",
    "The communities separate, though the model was never shown their colours.",
)
def test_communities_separate_without_labels(show):
    first, last = (show("tasks", task="unlabelled", epoch=epoch) for epoch in (0, 40))
    settings = last.link.subject.recipe.flat()
    assert (settings["task"], settings["objective"], settings["features"]) == ("embed", "walk", "one-hot")
    assert separation(last.panels[1]) > max(0.6, separation(first.panels[1]) + 0.1)


@claims(
    "Each layer averages once more, and a deep stack is hard to train.",
    "With too many layers all nodes look alike, and GCN does no better than a guess.",
)
def test_too_many_layers(show):
    shallow, deep = show("failures", depth=2), show("failures")
    assert readings(shallow)[1] < 0.5 and readings(shallow)[2] > 0.9
    assert square(deep.panels[1]).min() > 0.95 and readings(deep)[2] < 1 / 3 + 0.1


@claims(
    "Averaging helps only while neighbours are alike.",
    "When most edges join different classes, GCN loses to a model that ignores them.",
)
def test_unlike_neighbours(show):
    pictures = [show("failures", show="unlike", rewiring=step) for step in range(5)]
    blind = graph_of("failures", "mlp")
    for picture in pictures:
        run, (alike, gcn, mlp) = picture.link.subject, readings(picture)
        np.testing.assert_array_equal(run.dataset.graph.features, blind.features)
        np.testing.assert_array_equal(run.parts, pictures[0].link.subject.parts)
        assert alike == pytest.approx(np.equal(*blind.target.values[picture.panels[0].scene["edges"]["ends"]]).mean())
        assert gcn > mlp + 0.05 if alike > 0.7 else alike > 0.4 or gcn < mlp - 0.05
    assert readings(pictures[0])[0] > 0.9 and readings(pictures[-1])[0] < 0.2


@claims(
    "A bare layer replaces each state by an average.",
    "After many of them nothing of a node's own is left, and the signal fades.",
)
def test_bare_layers_fade(show):
    _, size, score = readings(deep := show("rescue"))
    assert square(deep.panels[0]).min() > 0.9 and size < 1e-3 and score < 1 / 3 + 0.1


@claims(
    "A skip connection adds the layer's result to the state, so the input always has a way through.",
    "But each layer now builds on a larger state, and the sizes explode.",
)
def test_skips_alone_explode(show):
    picture = show("rescue", network="skip")
    assert picture.link.subject.recipe.model.skip and readings(picture)[1] > 100


@claims(
    "Normalisation hands every layer a state of one size, so each adds only a little.",
    "Classes stay apart, and the deep network is as good as the shallow one.",
)
def test_both_rescue_depth(show):
    likeness, size, score = readings(show("rescue", network="both"))
    assert likeness < 0.9 and size < readings(show("rescue", network="skip"))[1] / 20
    assert score > max(0.85, readings(show("rescue", network="both", depth=2))[2] - 0.05)
