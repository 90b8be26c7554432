"""``gnnviz predict``"""

from __future__ import annotations

from pathlib import Path

import click

from gnnviz import api
from gnnviz.analysis.exports import as_csv
from gnnviz.cli.output import print_notes, write_table
from gnnviz.cli.progress import progress_bar
from gnnviz.runs import Store


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("graph", required=False)
@click.option("--nodes", multiple=True, type=Path, metavar="FILE", help="A table of GRAPH's nodes. May repeat.")
@click.option("--for", "for_", metavar="ID", help="Only what is about this node, user, graph or molecule.")
@click.option("--relation", metavar="NAME", help="Only the triples of this relation.")
@click.option(
    "--top", type=click.IntRange(1), metavar="K", help="Only the K likeliest, surest or highest; or K for each user."
)
@click.option("-o", "--output", type=Path, metavar="FILE", help="The CSV file. Without it, standard output.")
def predict(
    run_id: str,
    graph: str | None,
    nodes: tuple[Path, ...],
    for_: str | None,
    relation: str | None,
    top: int | None,
    output: Path | None,
) -> None:
    """Write what RUN predicts on GRAPH, a name or a path, or by default on its own graph."""
    run = Store().open(run_id)
    with progress_bar("Predicting"):
        dataset = None if graph is None else api.load_for(run, graph, nodes)
        table = api.predict(run, dataset, for_=for_, top=top, relation=relation)
    if dataset:
        print_notes(dataset, only_warnings=True)
    write_table(as_csv(table), output)
