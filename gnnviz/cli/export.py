"""``gnnviz export``"""

from __future__ import annotations

from pathlib import Path

import click

from gnnviz.analysis import exports
from gnnviz.errors import GnnvizError
from gnnviz.runs import Store


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("--as", "kind", type=click.Choice(exports.KINDS), required=True, help="What to write.")
@click.option("-o", "--output", type=Path, metavar="FILE", help="The CSV file. By default, standard output.")
@click.option(
    "--epoch", type=click.IntRange(0), metavar="N", help="The nearest kept epoch is used. By default the best."
)
@click.option(
    "--layer",
    type=click.IntRange(1),
    metavar="N",
    help="By default all for attention, and the last hidden for embeddings.",
)
def export(run_id: str, kind: str, output: Path | None, epoch: int | None, layer: int | None) -> None:
    """Write the attention, embeddings or predictions of RUN as CSV, with the graph's own node ids."""
    run = Store().open(run_id)
    content = exports.export(run, kind, epoch, None if layer is None else layer - 1)
    try:
        with click.open_file(str(output or "-"), "wb") as file:
            file.write(content)
    except BrokenPipeError:
        raise  # click ends quietly, as a command before `head` should
    except OSError as error:
        raise GnnvizError(f"Can't write {output}: {error.strerror}. Choose another file with -o.") from error
    snapshot = run.snapshot(epoch)
    assert snapshot is not None
    if kind == "attention" and (weights := snapshot.edge_weights(0)) and weights[0] != kind:
        click.echo(f"{run.recipe.model.label} has no attention, so the weights are its {weights[0]}.", err=True)
    if output:
        click.echo(f"Wrote the {kind} of epoch {snapshot.epoch} to {output}", err=True)
