"""A view's controls in the address."""

import pytest

import gnnviz


@pytest.mark.parametrize(
    ("asked", "kept"),
    [
        ({"layer": "0", "head": "2", "threshold": "0.2"}, {"layer": "0", "head": "2", "threshold": "0.2"}),
        ({"head": "99", "threshold": "7", "top": "nan"}, {}),
        ({"layer": "1", "head": "2"}, {"layer": "1"}),  # the last layer has one head
    ],
)
def test_an_address_chooses_only_what_the_controls_offer(visit, asked, kept):
    run = gnnviz.train("karate", "gat", epochs=2, baselines=False)
    app = visit("attention", run=run.id, **asked)
    assert not app.exception and not app.error
    assert {name: "".join(value) for name, value in app.query_params.items()} == kept | {"run": run.id}
