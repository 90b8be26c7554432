"""A study as it fills in: its chart, its table and at last its verdict."""

from __future__ import annotations

from gnnviz.exceptions import StoreError
from gnnviz.figures import leaderboard
from gnnviz.figures import studies as figures
from gnnviz.studies import Best, Study, StudyProgress, StudyResults
from gnnviz.views.board import Bar, Board, Box, Canvas, Columns, Element, Markdown, Text, caption, tall
from gnnviz.views.text import plain
from gnnviz.views.view import Context, Options, View

_HEIGHT = tall(330)
_ENDINGS = {"stopped": "Stopped", "interrupted": "Cut short by a restart", "new": "Not begun", "failed": "Failed"}


def _board(context: Context, options: Options) -> Board:
    if (study := context.study) is None:
        raise StoreError("This view needs a study. Start one on the Compare page.")
    plan, progress = study.plan, study.progress
    results = study.results(progress)
    if isinstance(plan, Best):
        scene, table, guide = leaderboard.chart(results), leaderboard.table(plan, results), leaderboard.HOW_TO_READ
    else:
        scene, table, guide = figures.chart(plan, results), figures.table(plan, results), figures.how_to_read(plan)
    chart, standings = Canvas("study", scene, _HEIGHT), Canvas("standings", table, _HEIGHT)
    body = [
        Box(_headline(study, progress, results), "study-head"),
        Columns([7, 5], [[chart], [standings]], "medium"),
        caption(guide, *plan.cautions(results)),
    ]
    return Board(body, live=progress.state == "running", stage=progress.state)


# By the kind of study, each of which has its own section.
STUDIES = {kind: View(kind, Options, _board, "compare", kind) for kind in ("comparison", "sweep", "search", "best")}


def _headline(study: Study, progress: StudyProgress, results: StudyResults) -> list[Element]:
    """The verdict, or how far the study is, or why it ended early."""
    share, count = study.plan.extent(results)
    if progress.state == "finished":
        answer, *grounds = study.plan.verdict(results)
        return [Markdown(f"#### {plain(answer)}"), Markdown(plain(" ".join(grounds)))]
    if progress.state == "running":
        doing = "Stopping" if study.stopping else progress.message or "Training"
        return [Bar(share, f"{doing} · {count}")]
    said = f"{_ENDINGS[progress.state]} after {count}. {progress.message or 'Resume trains only the rest.'}"
    return [Text(said, "error" if progress.state == "failed" else "info")]
