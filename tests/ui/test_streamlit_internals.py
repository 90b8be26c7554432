"""What gnnviz assumes of Streamlit's private parts. A failure here means that Streamlit has changed."""

import gc
import re
import weakref
from pathlib import Path

import pytest
import streamlit as st
from streamlit.errors import StreamlitAPIException
from streamlit.file_util import get_static_dir
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.testing.v1 import AppTest

from gnnviz.ui import streamlit_internals

ROOT = Path(__file__).parents[2]


def test_no_other_module_reaches_into_streamlit():
    """``DeltaGenerator`` is the type that its public functions return."""
    reaching = re.compile(
        r"^\s*(from streamlit(?!\.delta_generator)|import streamlit\.)|\bst\.(_|runtime|config|web)", re.M
    )
    sources = [ROOT / "app.py", *(ROOT / "gnnviz").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    assert [path.name for path in sources if reaching.search(path.read_text("utf-8"))] == ["streamlit_internals.py"]


def test_a_server_option_can_be_set_only_privately_and_decides_on_hosts():
    before = st.get_option("server.allowedHosts")
    with pytest.raises(StreamlitAPIException):
        st.set_option("server.allowedHosts", ["lab.example"])
    try:
        streamlit_internals.set_server_option("allowedHosts", ["lab.example"])
        allowed = [streamlit_internals.is_host_allowed(host) for host in ("lab.example:8501", "other.example", None)]
        streamlit_internals.set_server_option("allowedHosts", [])
        assert allowed == [True, False, False] and streamlit_internals.is_host_allowed("other.example")
    finally:
        streamlit_internals.set_server_option("allowedHosts", before)


def test_our_script_runs_first_and_streamlit_reads_the_address_that_it_sets():
    scripts = re.findall(r"<script([^>]*)>(.*?)</script>", streamlit_internals.index_page("first()"), re.S)
    assert scripts[0] == ("", "first()") and any('type="module"' in attributes for attributes, _ in scripts[1:])
    assert "BACKEND_BASE_URL" in (ROOT / "assets" / "start.js").read_text("utf-8")
    assert any(b"BACKEND_BASE_URL" in path.read_bytes() for path in Path(get_static_dir()).rglob("*.js"))


def test_the_timer_that_is_sent_again_is_the_one_that_streamlit_sends():
    def script(listen):
        import streamlit as st

        from gnnviz.ui import streamlit_internals

        context = listen()

        @st.fragment(run_every=0.5)
        def poll():
            streamlit_internals.resend_timer(9)  # with the whole page, Streamlit's own is on its way
            context.fragment_ids_this_run = ["any"]
            streamlit_internals.resend_timer(0.5)
            context.fragment_ids_this_run = None

        poll()

    def listen():
        context = get_script_run_ctx()
        enqueue = context.enqueue
        context.enqueue = lambda message: (sent.append(message), enqueue(message))
        return context

    sent = []
    assert not AppTest.from_function(script, args=(listen,)).run().exception
    timers = [message.auto_rerun for message in sent if message.HasField("auto_rerun")]
    assert len(timers) == 2 and timers[0] == timers[1] and timers[0].fragment_id and timers[0].interval == 0.5


@pytest.mark.parametrize(("kept", "alive"), [(100, [0, 1, 2, 3, 4]), (1, [3, 4])])
def test_widgets_that_have_gone_hold_memory_until_they_are_forgotten(kept, alive):
    def script(held, kept):
        import streamlit as st

        from gnnviz.ui import streamlit_internals

        st.button("Stays")
        held[number := st.session_state["number"]] = callback = lambda: None
        st.button("Goes", key=f"goes-{number}", on_click=callback)
        streamlit_internals.forget_gone_widgets(kept)

    held = weakref.WeakValueDictionary()
    app = AppTest.from_function(script, args=(held, kept))
    for number in range(5):
        app.session_state["number"] = number
        assert not app.run().exception
    gc.collect()
    assert sorted(held) == alive
