"""The app's entry point: ``streamlit run app.py``."""

import streamlit as st
from starlette.middleware import Middleware

from gnnviz.ui import gate, server, shell

app = st.App(
    shell.run,
    routes=server.routes(),
    middleware=[Middleware(gate.Gate)],
    lifespan=server.lifespan,
    on_script_error=shell.show_error,
)
