"""The ``gnnviz`` command. Each subcommand is a module, and imports what is slow only when it runs."""

from __future__ import annotations

import signal

import click

from gnnviz.cli.app import start_app
from gnnviz.cli.best import best
from gnnviz.cli.compare import compare
from gnnviz.cli.doctor import doctor
from gnnviz.cli.errors import errors
from gnnviz.cli.export import export
from gnnviz.cli.importing import import_bundle
from gnnviz.cli.info import info
from gnnviz.cli.options import cluster_option
from gnnviz.cli.predict import predict
from gnnviz.cli.runs import runs
from gnnviz.cli.spectrum import spectrum
from gnnviz.cli.sweep import sweep
from gnnviz.cli.train import train
from gnnviz.recipes.layer_files import offer_files


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", type=click.IntRange(1, 65535), help="The app's port. By default 8501, or the next free one.")
@click.option(
    "--address", metavar="IP", help="Listen here, such as 0.0.0.0, and not on 127.0.0.1. Visitors then need a token."
)
@click.option(
    "--layers", multiple=True, metavar="FILE", help="Offer the layers in this Python file as models. May repeat."
)
@cluster_option
@click.version_option(package_name="gnnviz")
@click.pass_context
def gnnviz(
    context: click.Context, port: int | None, address: str | None, layers: tuple[str, ...], cluster: str | None
) -> None:
    """Train graph neural networks and see inside them. With no command, start the app."""
    if layers:
        offer_files(layers, apart=context.invoked_subcommand is None)
    if context.invoked_subcommand is None:
        start_app(port, address, cluster)
    elif cluster:
        raise click.UsageError(
            f"Put --cluster after the command: gnnviz {context.invoked_subcommand} ... --cluster {cluster}"
        )
    else:  # a command that is told to end keeps its work, as after Ctrl-C
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        context.call_on_close(lambda: signal.signal(signal.SIGTERM, before))


for command in (train, compare, sweep, best, errors, predict, runs, info, spectrum, export, import_bundle, doctor):
    gnnviz.add_command(command)
