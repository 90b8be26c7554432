"""``gnnviz info``"""

from __future__ import annotations

import json
from dataclasses import asdict

import click
import numpy as np

from gnnviz.cli.options import graph_argument, json_option
from gnnviz.cli.progress import progress_bar
from gnnviz.graphs import Dataset, Target
from gnnviz.graphs.statistics import statistics
from gnnviz.phrases import listed


@click.command()
@graph_argument
@json_option
def info(dataset: Dataset, as_json: bool) -> None:
    """Describe GRAPH, a name or a path, and say how it was read."""
    graph, table = dataset.graph, dataset.graph.edge_table
    target = dataset.target or (table.target if table else None)
    with progress_bar("Counting"):
        counted = statistics(graph)
    facts = asdict(counted) | {
        "edges": graph.num_records,
        "pairs": graph.num_edges,
        "graphs": dataset.num_graphs,
        "target": target.name if target else None,
        "classes": len(target.classes) if target and target.classes else None,
        "targets": list(target.group.names) if target and target.group else [target.name] if target else [],
        "unlabelled": _unlabelled(target) if target else None,
        "ends": next((note.arguments["ends"] for note in dataset.notes if note.code == "roles"), None) or None,
        "kinds": graph.kinds.counts() if graph.kinds else {},
        "edge_types": table.types.counts() if table and table.types else {},
        "edge_features": len(table.feature_names) if table else 0,
    }
    if as_json:
        click.echo(json.dumps(facts | {"notes": dataset.notes}))
        return
    click.echo(f"{dataset.name}{': ' if dataset.about else ''}{dataset.about}")
    said_elsewhere = {"homophily_with_loops", "ends", "kinds"}
    said_elsewhere |= {name for name in ("edge_types", "edge_features", "unlabelled") if not facts[name]}
    said_elsewhere |= {
        name for name, same in (("pairs", not table), ("targets", not (target and target.group))) if same
    }
    for name, value in facts.items():
        if value is not None and name not in said_elsewhere:
            click.echo(f"  {name.replace('_', ' '):<13} {_shown(value)}")
    for note in filter(None, [counted.loops_note, *dataset.notes]):
        click.echo(note)


def _unlabelled(target: Target) -> int:
    return int((np.isnan(target.group.values).all(axis=1) if target.group else ~target.known).sum())


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return f"{len(value)}: {listed(list(value), 6)}"
    return (
        ("no", "yes")[value] if isinstance(value, bool) else f"{value:.3g}" if isinstance(value, float) else str(value)
    )
