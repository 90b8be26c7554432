"""``gnnviz``: start the app."""

from __future__ import annotations

from gnnviz.files import app_folder


def start_app(port: int | None) -> None:
    """Streamlit reads the server's settings from ``.streamlit/config.toml`` beside ``app.py``."""
    from streamlit.web import cli

    cli.main(["run", str(app_folder() / "app.py"), *(["--server.port", str(port)] if port else [])], prog_name="gnnviz")
