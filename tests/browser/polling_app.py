"""A counter of polls, whose server is held up at the worst moment when the button is pressed. Run it with ``--port``."""

import sys
import time

import streamlit as st
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState, get_script_run_ctx
from streamlit.web import cli

from gnnviz.ui import polling


def hold_up(fragment):
    """The server passes nothing on until the page has ended, and then first handles a poll of the page before."""
    session = Runtime.instance()._session_mgr.get_session_info(get_script_run_ctx().session_id).session

    def late_poll():
        time.sleep(1)
        session.request_rerun(ClientState(fragment_id=fragment))

    session._event_loop.call_soon_threadsafe(late_poll)


def page():
    if st.button("Hold up"):
        st.session_state.update(polls=0, phase="After")
        hold_up(st.session_state.fragment)

    @polling.every(0.2)
    def count():
        st.session_state.update(fragment=ThreadState.get().fragment_id, polls=st.session_state.get("polls", 0) + 1)
        st.text(f"{st.session_state.get('phase', 'Before')}: {'polling' if st.session_state.polls > 8 else 'waiting'}")

    count()


if Runtime.exists():
    page()
elif __name__ == "__main__":
    cli.main(["run", __file__, "--server.port", sys.argv[-1]])
