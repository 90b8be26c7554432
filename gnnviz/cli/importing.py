"""``gnnviz import``"""

from __future__ import annotations

import json
from pathlib import Path

import click

from gnnviz.cli.progress import progress_bar
from gnnviz.exceptions import GnnvizError


@click.command("import")
@click.argument("path", metavar="FILE", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print the run's id as JSON.")
def import_bundle(path: Path, as_json: bool) -> None:
    """Add the run in a bundle to this machine's runs, and print its id."""
    from gnnviz.runs import bundle

    try:
        with path.open("rb") as file, progress_bar(f"Reading {path}"):
            run = bundle.read(file, path.name)
    except OSError as error:
        raise GnnvizError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    click.echo(json.dumps({"id": run.id}) if as_json else run.id)
    click.echo(f"Imported. In the app it is at /train?run={run.id}", err=True)
