"""``gnnviz export``"""

from __future__ import annotations

import io
import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gnnviz.analysis import exports
from gnnviz.cli.output import write_files, write_table
from gnnviz.cli.progress import progress_bar
from gnnviz.exceptions import GnnvizError
from gnnviz.jobs import Pool
from gnnviz.jobs.work import inspection, training
from gnnviz.runs import Run, Store

if TYPE_CHECKING:
    from gnnviz.decks import Deck


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "--as",
    "kind",
    type=click.Choice(["script", "bundle", "html", *exports.KINDS]),
    required=True,
    help="What to write.",
)
@click.option("-o", "--output", type=Path, metavar="FILE", help="The file. A CSV goes to standard output without it.")
@click.option(
    "--epoch", type=click.IntRange(0), metavar="N", help="For a CSV: the nearest kept epoch. By default the best."
)
@click.option(
    "--layer",
    type=click.IntRange(1),
    metavar="N",
    help="For a CSV. By default all for attention, and the last hidden for embeddings.",
)
@click.option("--force", is_flag=True, help="For a script: replace the NAME_data.npz that is beside it.")
def export(run_id: str, kind: str, output: Path | None, epoch: int | None, layer: int | None, force: bool) -> None:
    """Take RUN away; or with --as html, the tour or a deck by its id, as a lecture in one file.

    \b
    script  a PyTorch Geometric script that retrains it: NAME.py with its data beside it, or both in NAME.zip
    bundle  the whole run in one file, which gnnviz import opens on another machine
    html    one page that replays it in a browser

    Its attention, embeddings and predictions are written as CSV, with the graph's own node ids.
    """
    output = None if str(output) == "-" else output
    if output and not output.parent.is_dir():
        raise GnnvizError(f"There is no folder {output.parent}. Choose another file with -o.")
    if (deck := _deck(run_id)) and (kind != "html" or output is None or epoch is not None or layer is not None):
        raise click.UsageError("A deck is exported whole, with --as html -o FILE.")
    if deck and output:
        _lecture(deck, output)
        return
    run = Store().open(run_id)
    if kind in exports.KINDS:
        _table(run, kind, output, epoch, layer)
        return
    if output is None:
        raise click.UsageError(f"--as {kind} needs a file to write. Name one with -o.")
    if epoch is not None or layer is not None:
        raise click.UsageError(f"--as {kind} takes the whole run. Leave out --epoch and --layer.")
    if kind == "script":
        _script(run, output, force)
    else:
        {"bundle": _bundle, "html": _html}[kind](run, output)


def _deck(name: str) -> Deck | None:
    """The tour, or the deck with this id. A run's id has dashes, which theirs lack."""
    if "-" in name:
        return None
    from gnnviz.decks import deck_store, tour

    if name == "tour":
        return tour()
    return deck_store.presented(name) if any(one.id == name for one in deck_store.listed()) else None


def _lecture(deck: Deck, output: Path) -> None:
    from gnnviz.decks.lecture import lecture
    from gnnviz.decks.preparer import Preparer

    with closing(Pool()) as pool, progress_bar("Making the lecture") as report:
        write_files({output: lecture(deck, Preparer(pool), report)})
    click.echo(f"Wrote {output}. It opens in any browser, with no network.", err=True)


def _script(run: Run, output: Path, force: bool) -> None:
    from gnnviz.exports import script

    if reason := script.obstacle(run):
        raise GnnvizError(reason)
    zipping, beside = output.suffix.lower() == ".zip", output.parent / script.data_name(output.stem)
    if not (zipping or force) and os.path.lexists(beside):
        raise GnnvizError(
            f"The script's data would replace {beside}. Choose another name with -o, or add --force to replace it."
        )
    with progress_bar("Making the script") as report:
        contents = script.script_files(run, training.script_data(run.id).compute(report), output.stem)
    if zipping:
        write_files({output: script.zipped(contents)})
        click.echo(f"Wrote {output}, which holds {' and '.join(contents)}.", err=True)
        return
    text, arrays = contents.values()
    write_files({beside: arrays, output: text})
    click.echo(f"Wrote {output}, and beside it {beside.name}, which it reads. Run it with python.", err=True)


def _html(run: Run, output: Path) -> None:
    from gnnviz.exports import replay

    with progress_bar("Making the replay") as report:
        write_files({output: replay.page(run, report)})
    click.echo(f"Wrote {output}. It opens in any browser, with no network.", err=True)


def _bundle(run: Run, output: Path) -> None:
    from gnnviz.runs import bundle

    training = run.status.active
    with progress_bar("Packing the run"):
        bundle.write(run, packed := io.BytesIO())
        write_files({output: packed.getvalue()})
    if training:
        click.echo("The run is still training, so the bundle holds it as far as it has got, unscored.", err=True)
    click.echo(f"Wrote {output}. Open it elsewhere with gnnviz import, or drop it on the Upload page.", err=True)


def _table(run: Run, kind: str, output: Path | None, epoch: int | None, layer: int | None) -> None:
    with progress_bar(f"Working out the {kind}") as report:
        snapshot = run.snapshot(epoch)
        if snapshot and snapshot.trimmed:
            from gnnviz.inspection.checkpoint import untrimmed

            snapshot = untrimmed(run, snapshot)
        links = None
        if (
            snapshot
            and kind == "predictions"
            and "missing_pairs" in run.result
            and snapshot.epoch != run.status.best_epoch
        ):
            links = inspection.links(run.id, snapshot.epoch).compute(report)
        table = exports.export(run, kind, epoch, None if layer is None else layer - 1, snapshot=snapshot, links=links)
    write_table(table, output)
    assert snapshot is not None
    if kind == "attention" and (weights := snapshot.edge_weights(0)) and weights[0] != kind:
        click.echo(f"{run.recipe.model.label} has no attention, so the weights are its {weights[0]}.", err=True)
    if output:
        click.echo(f"Wrote the {kind} of epoch {snapshot.epoch} to {output}", err=True)
