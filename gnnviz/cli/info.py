"""``gnnviz info``"""

from __future__ import annotations

import json
from dataclasses import asdict

import click

from gnnviz.cli.options import graph_argument, json_option
from gnnviz.cli.progress import progress_bar
from gnnviz.graphs import Dataset
from gnnviz.graphs.statistics import statistics


@click.command()
@graph_argument
@json_option
def info(dataset: Dataset, as_json: bool) -> None:
    """Describe GRAPH, a name or a path, and say how it was read."""
    target = dataset.target
    with progress_bar("Counting"):
        counted = statistics(dataset.graph)
    facts = asdict(counted) | {
        "graphs": dataset.num_graphs,
        "target": target.name if target else None,
        "classes": len(target.classes) if target and target.classes else None,
    }
    if as_json:
        click.echo(json.dumps(facts | {"notes": dataset.notes}))
        return
    click.echo(f"{dataset.name}{': ' if dataset.about else ''}{dataset.about}")
    for name, value in facts.items():
        if value is not None and name != "homophily_with_loops":
            shown = (
                ("no", "yes")[value]
                if isinstance(value, bool)
                else f"{value:.3g}"
                if isinstance(value, float)
                else value
            )
            click.echo(f"  {name.replace('_', ' '):<12} {shown}")
    for note in filter(None, [counted.loops_note, *dataset.notes]):
        click.echo(note)
