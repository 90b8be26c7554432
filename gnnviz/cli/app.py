"""``gnnviz``: start the app."""

from __future__ import annotations

import os
import socket

from gnnviz.exceptions import GnnvizError
from gnnviz.files import app_folder


def start_app(port: int | None, address: str | None, cluster: str | None) -> None:
    """Serve the app until it is stopped.

    Streamlit reads the server's other settings from ``.streamlit/config.toml`` beside ``app.py``.
    """
    from gnnviz.ui import addresses, streamlit_internals

    addresses.public_url()  # one that is no address is reported now
    flags = ["--server.port", str(port)] if port else []
    if address:
        _check_address(address)
        flags += ["--server.address", address]
    if cluster:
        from gnnviz.ui import server

        os.environ["GNNVIZ_CLUSTER"] = cluster
        server.pool()  # a cluster that can't be reached is reported now, and not to the first visitor
    streamlit_internals.run_app(app_folder() / "app.py", flags, "gnnviz")


def _check_address(address: str) -> None:
    try:
        socket.create_server((address, 0), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except OSError as error:
        raise GnnvizError(
            f"Can't listen on '{address}', which is not an address of this machine. Give one without a port, or "
            "0.0.0.0 for all of them."
        ) from error
