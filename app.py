"""The app's entry point: ``streamlit run app.py``."""

import streamlit as st

from gnnviz.ui import server, shell

app = st.App(shell.run, routes=server.ROUTES, lifespan=server.lifespan, on_script_error=shell.show_error)
