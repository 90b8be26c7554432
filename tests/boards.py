"""Views as plain functions: a board built in this process, and what it shows and says."""

import json
from dataclasses import replace

from gnnviz.figures.encoding import encode
from gnnviz.runs import Run
from gnnviz.views.board import Markdown, Text
from gnnviz.views.controls import Control
from gnnviz.views.view import Context
from tests.inline import InlinePool


def context_of(subject, **more):
    """About a run or a dataset. Its jobs are done at once."""
    dataset, run = (subject.dataset, subject) if isinstance(subject, Run) else (subject, None)
    return replace(Context(InlinePool(), dataset, run), **more)


def build(view, subject, **options):
    """``subject`` is a run, a dataset or a context. The board must have no error, and scenes that a browser can read."""
    board = view.board(subject if isinstance(subject, Context) else context_of(subject), view.options(**options))
    json.dumps(encode(scenes_of(board)), allow_nan=False)
    assert [text.words for text in board.find(Text) if text.style == "error"] == []
    assert "nan" not in said(board).split()
    return board


def scenes_of(board):
    return {name: canvas.scene for name, canvas in board.canvases.items()}


def said(board):
    return " ".join([*(text.words for text in board.find(Text)), *(text.source for text in board.find(Markdown))])


def control(board, name, kind=Control):
    (found,) = (one for one in board.find(kind) if one.name == name)
    return found


def names(scene):
    return scene["names"].array.tolist()
