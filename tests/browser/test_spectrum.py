import numpy as np
import pytest
from playwright.sync_api import expect

import gnnviz
from gnnviz import spectral

pytestmark = pytest.mark.browser

KARATE = gnnviz.load("karate").graph


def on_page(visitor, name, expression):
    """Where on the page a canvas's point is, which ``expression`` gives in the canvas's own pixels."""
    box, (x, y) = visitor.canvas(name).bounding_box(), visitor.view(name, expression)
    return box["x"] + x, box["y"] + y


def painted(visitor, name):
    return np.array(visitor.view(name, "[...view.scene.fill.values]"))


def gains(visitor):
    return visitor.view("learned-gains", "[...view.scene.series.find((one) => one.name === 'all channels').y]")


def test_clicking_an_eigenvalue_paints_its_eigenvector_and_the_matrices_point_at_the_drawing(visitor):
    visitor.open("/spectrum")
    box = visitor.canvas("eigenvector").bounding_box()
    assert box["y"] + box["height"] <= 720
    visitor.page.mouse.click(*on_page(visitor, "eigenvalues", "[view.x.pixel(30), view.y.pixel(1.5)]"))
    visitor.text("Eigenvector 30,").wait_for()
    vector = pytest.approx(spectral.spectrum(KARATE).eigenvectors[:, 30].tolist(), abs=1e-6)
    visitor.shows("eigenvector", "[...view.scene.fill.values]", vector)

    visitor.canvas("matrix-L").scroll_into_view_if_needed()
    cell = on_page(visitor, "matrix-A", "[view.box.left + 2.5 * view.box.wide, view.box.top + 8.5 * view.box.tall]")
    visitor.page.mouse.move(*cell)
    assert visitor.view("matrix-graph", "view.pointed") == visitor.view("matrix-L", "view.pointed") == [8, 2]
    visitor.page.mouse.click(*cell)
    visitor.shows("eigenvector", "[...view.selected]", [8])
    visitor.page.mouse.move(*visitor.node_at("matrix-graph", 16))
    assert visitor.view("matrix-D", "view.pointed") == [16]


def test_a_click_a_slider_and_a_dragged_curve_change_the_filter(visitor):
    visitor.open("/spectrum?section=filters")
    visitor.page.mouse.click(*visitor.node_at("before", 11))
    visitor.text("It spreads 2 hops, to 17 of 34 nodes").wait_for()
    visitor.page.get_by_role("slider", name="Polynomial order K").press("ArrowLeft")
    visitor.shows("approximated", "[...view.lit()]", [0, 11])

    visitor.choose("Filter", "Your own curve")
    expect(visitor.canvas("response")).to_have_attribute("data-kind", "curve")
    visitor.button("Reset the curve").wait_for()
    visitor.shows("response", "Boolean(view.x) && !view.surface.frame")
    handle = "[view.x.pixel(view.handles[3][0]), view.y.pixel(view.handles[3][1])]"
    visitor.page.mouse.move(*on_page(visitor, "response", handle))
    visitor.page.mouse.down()
    visitor.page.mouse.move(*on_page(visitor, "response", "[view.x.pixel(0.8), view.y.pixel(0.9)]"), steps=5)
    visitor.page.mouse.up()
    handles = visitor.view("response", "view.handles")
    assert handles[3] == pytest.approx([0.8, 0.9], abs=0.02)
    expected = spectral.apply_filter(spectral.spectrum(KARATE), spectral.curve(handles), painted(visitor, "before"))
    visitor.until(lambda: np.allclose(painted(visitor, "filtered"), expected, atol=1e-5), "the filtered signal")
    visitor.button("Reset the curve").click()
    visitor.shows("response", "view.handles[3][1]", 0.1)


def test_learned_filters_move_in_training_and_follow_the_epoch(visitor):
    visitor.open("/spectrum?section=learned")
    visitor.button("Train").click()
    early = gains(visitor)
    visitor.until(lambda: gains(visitor) != early, "a live update")
    visitor.button("Stop").click()
    visitor.text("(stopped)").wait_for()
    untrained = visitor.view("learned-gains", "[...view.scene.series.at(-1).y]")
    visitor.until(lambda: gains(visitor) != untrained, "the trained filter")
    visitor.canvas("timeline").get_by_role("slider").press("Home")
    visitor.until(lambda: gains(visitor) == untrained, "epoch 0")
