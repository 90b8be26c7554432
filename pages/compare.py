"""Which model is best, does the graph help, and how do two runs differ?"""

import streamlit as st

from gnnviz.runs import Store
from gnnviz.ui.panels.compare import SECTIONS, pair_panel, run_table, study_form

summaries = Store().summaries()
default = "runs" if any(not summary.group for summary in summaries) else "comparison"
section = SECTIONS.current(default)
toolbar = st.container(horizontal=True, vertical_alignment="center", key="toolbar")
with toolbar:
    SECTIONS.picker(default)

if section == "runs":
    run_table.show(summaries, toolbar)
elif section == "pair":
    pair_panel.show(summaries, toolbar)
else:
    study_form.show(section, toolbar)
