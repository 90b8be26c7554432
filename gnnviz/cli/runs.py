"""``gnnviz runs``"""

from __future__ import annotations

import json

import click
from tqdm import tqdm

from gnnviz.cli.options import json_option
from gnnviz.cli.studies import aligned
from gnnviz.runs import RunSummary, Store
from gnnviz.scoring.metrics import METRIC_NAMES, format_score


@click.command()
@click.argument("words", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="List the runs of studies and tours too.")
@click.option("--delete", multiple=True, metavar="RUN", help="Delete the run with this id, for good. May repeat.")
@json_option
def runs(words: tuple[str, ...], everything: bool, delete: tuple[str, ...], as_json: bool) -> None:
    """List stored runs, newest first. With WORDS, those whose id, name, graph, model, task or state hold them all."""
    store = Store()
    if delete:
        doomed = [store.open(run_id) for run_id in dict.fromkeys(delete)]
        ids = [run.id for run in doomed]
        _ask_about_decks(ids)
        for run in doomed:
            store.delete(run)
        click.echo(json.dumps({"deleted": ids}) if as_json else f"Deleted {', '.join(ids)}.")
        return
    found = [summary for summary in store.summaries() if summary.matches(" ".join(words))]
    shown = [summary for summary in found if everything or not summary.group]
    if as_json:
        click.echo(json.dumps([summary.facts for summary in shown]))
    else:
        heads = ["run", "graph", "model", "task", "state", "test", "name"]
        click.echo(aligned([heads, *map(_row, shown)]) if shown else "No runs." if not words else "No run matches.")
        click.echo(f"{store.root} holds {tqdm.format_sizeof(store.size(), 'B')}.", err=True)
    if folded := len(found) - len(shown):
        click.echo(f"{folded} runs of studies and tours are left out. --all lists them.", err=True)


def _row(summary: RunSummary) -> list[str]:
    metric = summary.status.metric
    test = "" if summary.test is None else f"{format_score(metric, summary.test)} {METRIC_NAMES.get(metric, metric)}"
    cells = summary.id, summary.graph, summary.model, summary.task, summary.state, test, summary.name
    # A name may come from somebody else's bundle, and must not steer the terminal.
    return ["".join(filter(str.isprintable, cell)) for cell in cells]


def _ask_about_decks(ids: list[str]) -> None:
    from gnnviz.decks import deck_store  # slow to import, and only deleting needs it

    if warnings := deck_store.warnings(ids):
        click.confirm("\n".join([*warnings, "Delete anyway?"]), abort=True, err=True)
