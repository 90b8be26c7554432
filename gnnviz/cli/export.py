"""``gnnviz export``"""

from __future__ import annotations

import io
from pathlib import Path

import click

from gnnviz.analysis import exports
from gnnviz.cli.options import progress_bar
from gnnviz.errors import GnnvizError
from gnnviz.runs import Run, Store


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
def export(run_id: str, kind: str, output: Path | None, epoch: int | None, layer: int | None) -> None:
    """Take RUN away.

    \b
    script  a PyTorch Geometric script that retrains it: NAME.py with its data beside it, or both in NAME.zip
    bundle  the whole run in one file, which gnnviz import opens on another machine
    html    one page that replays it in a browser

    Its attention, embeddings and predictions are written as CSV, with the graph's own node ids.
    """
    run = Store().open(run_id)
    if kind in exports.KINDS:
        _table(run, kind, output, epoch, layer)
        return
    if output is None or str(output) == "-":
        raise click.UsageError(f"--as {kind} needs a file to write. Name one with -o.")
    if epoch is not None or layer is not None:
        raise click.UsageError(f"--as {kind} takes the whole run. Leave out --epoch and --layer.")
    {"script": _script, "bundle": _bundle, "html": _html}[kind](run, output)


def _write(output: Path | None, content: bytes) -> None:
    try:
        with click.open_file(str(output or "-"), "wb") as file:
            file.write(content)
    except BrokenPipeError:
        raise  # click ends quietly, as a command before `head` should
    except OSError as error:
        raise GnnvizError(f"Can't write {output}: {error.strerror}. Choose another file with -o.") from error


def _script(run: Run, output: Path) -> None:
    from gnnviz.exports import script
    from gnnviz.jobs.work import obtain

    if reason := script.obstacle(run):
        raise GnnvizError(reason)
    with progress_bar() as report:
        data = obtain("training.script_data", lambda share, doing, partial=None: report(share, doing), run=run.id)
    contents = script.script_files(run, data, output.stem)
    if output.suffix.lower() == ".zip":
        _write(output, script.zipped(contents))
        click.echo(f"Wrote {output}, which holds {' and '.join(contents)}.", err=True)
        return
    (_, text), (data_file, arrays) = contents.items()
    _write(output, text)
    _write(output.with_name(data_file), arrays)
    click.echo(f"Wrote {output}, and beside it {data_file}, which it reads. Run it with python.", err=True)


def _html(run: Run, output: Path) -> None:
    from gnnviz.exports import replay

    with progress_bar() as report:
        page = replay.page(run, lambda share, doing, partial=None: report(share, doing))
    _write(output, page)
    click.echo(f"Wrote {output}. It opens in any browser, with no network.", err=True)


def _bundle(run: Run, output: Path) -> None:
    from gnnviz.runs import bundle

    training = run.status.active
    bundle.write(run, packed := io.BytesIO())
    _write(output, packed.getvalue())
    if training:
        click.echo("The run is still training, so the bundle holds it as far as it has got, unscored.", err=True)
    click.echo(f"Wrote {output}. Open it elsewhere with gnnviz import, or drop it on the Upload page.", err=True)


def _table(run: Run, kind: str, output: Path | None, epoch: int | None, layer: int | None) -> None:
    snapshot = run.snapshot(epoch)
    if snapshot and snapshot.trimmed:
        from gnnviz.training.rebuilt import untrimmed

        snapshot = untrimmed(run, snapshot)
    _write(output, exports.export(run, kind, epoch, None if layer is None else layer - 1, snapshot=snapshot))
    assert snapshot is not None
    if kind == "attention" and (weights := snapshot.edge_weights(0)) and weights[0] != kind:
        click.echo(f"{run.recipe.model.label} has no attention, so the weights are its {weights[0]}.", err=True)
    if output:
        click.echo(f"Wrote the {kind} of epoch {snapshot.epoch} to {output}", err=True)
