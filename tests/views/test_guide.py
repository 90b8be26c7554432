import re
from pathlib import Path

import gnnviz
from tests.boards import build, control, said, scenes_of

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")


def test_the_view_in_the_contributors_guide():
    names = {}
    exec(re.search(r"(# gnnviz/views/reach\.py.*?)```", GUIDE, re.DOTALL)[1], names)
    board = build(names["REACH"], gnnviz.load("ring:nodes=12"), hops=3, selection=("5",))
    assert (said(board), list(scenes_of(board)), control(board, "hops").value) == (
        "7 nodes are within reach.",
        ["reach"],
        3,
    )
