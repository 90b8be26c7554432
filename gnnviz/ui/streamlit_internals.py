"""Every use of Streamlit's private parts, for what it has no public way to do.

Any release may change them, so ``pyproject.toml`` holds Streamlit to one minor version, and
``tests/ui/test_streamlit_internals.py`` fails when one has changed.
"""

from __future__ import annotations

from pathlib import Path

from streamlit import config
from streamlit.file_util import get_static_dir
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx
from streamlit.web import cli
from streamlit.web.server.starlette import starlette_websocket


def run_app(script: Path, flags: list[str], program: str) -> None:
    """``streamlit run``, in this process. ``st.App.run`` would look for the settings beside ``sys.argv[0]``."""
    cli.main(["run", str(script), *flags], prog_name=program)


def set_server_option(name: str, value: object) -> None:
    """Change ``server.<name>`` on a running server. ``st.set_option`` refuses all but the client's options."""
    config.set_option(f"server.{name}", value)


def is_host_allowed(host: str | None) -> bool:
    """Whether Streamlit would give a socket to a request with this Host header."""
    return starlette_websocket.is_host_allowed(host)


def index_page(script: str) -> str:
    """Streamlit's HTML page, in which this JavaScript runs before any of Streamlit's own."""
    page = (Path(get_static_dir()) / "index.html").read_text(encoding="utf-8")
    return page.replace("<head>", f"<head><script>{script}</script>", 1)


def runs_alone() -> bool:
    """Whether this is a rerun of fragments, without the page around them."""
    return bool((context := get_script_run_ctx()) and context.fragment_ids_this_run)


def resend_timer(seconds: float) -> None:
    """In a rerun of a fragment alone, tell the browser again to run it this often. It ignores a timer that it has."""
    if runs_alone() and (context := get_script_run_ctx()):
        timer = ForwardMsg()
        timer.auto_rerun.interval, timer.auto_rerun.fragment_id = seconds, ThreadState.get().fragment_id or ""
        context.enqueue(timer)


def forget_gone_widgets(kept: int) -> None:
    """At the end of a whole page, drop all but the ``kept`` widgets that went last, for which a click may yet arrive.

    Streamlit keeps every widget that a tab has ever shown, and with its callback whatever that refers to.
    """
    if context := get_script_run_ctx():
        with context.session_state._lock:
            known = context.session_state._state._new_widget_state.widget_metadata
            shown = context.shared.widget_ids_this_run.snapshot() & known.keys()
            for widget in shown:
                known[widget] = known.pop(widget)
            for widget in list(known)[: -len(shown) - kept]:
                del known[widget]
