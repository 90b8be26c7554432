"""``gnnviz spectrum``"""

from __future__ import annotations

import json
from typing import get_args

import click

from gnnviz import spectral
from gnnviz.cli.options import graph_argument, json_option
from gnnviz.cli.progress import progress_bar
from gnnviz.graphs import Dataset


@click.command()
@graph_argument
@click.option(
    "--laplacian", type=click.Choice(get_args(spectral.LaplacianKind)), default="normalized", show_default=True
)
@click.option("--lowest", type=click.IntRange(1), metavar="K", help="Only the lowest K, which a large graph needs.")
@json_option
def spectrum(dataset: Dataset, laplacian: spectral.LaplacianKind, lowest: int | None, as_json: bool) -> None:
    """Print the eigenvalues of the Laplacian of GRAPH, ascending."""
    with progress_bar("Solving") as progress:
        found = spectral.spectrum(dataset.graph, laplacian, lowest=lowest, progress=progress)
    if as_json:
        facts = {"laplacian": laplacian, "components": found.components, "lambda_max": found.lambda_max}
        click.echo(json.dumps({"eigenvalues": found.eigenvalues.tolist(), **facts, "notes": found.notes}))
        return
    for note in found.notes:
        click.echo(note, err=True)
    click.echo("\n".join(f"{value:.10g}" for value in found.eigenvalues))
