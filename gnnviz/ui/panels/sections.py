"""Which section of a page is shown. It is kept in the address, so that a link or a reload returns to it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st

from gnnviz.ui import state


@dataclass(frozen=True)
class Sections:
    name: str  # under which the choice is remembered
    labels: Mapping[str, str]

    def current(self, default: str | None = None) -> str:
        section = state.remembered(self.name, st.query_params.get("section", ""))
        return section if section in self.labels else default or next(iter(self.labels))

    def go(self, section: str) -> None:
        state.remember(self.name, section)

    def picker(self, default: str | None = None) -> None:
        """A button for each section. A ``default`` may differ on the next visit, so the address then always names one."""
        self.go(section := self.current(default))
        state.choice(
            st.segmented_control,
            "Section",
            self.name,
            list(self.labels),
            format_func=self.labels.get,
            required=True,
            label_visibility="collapsed",
        )
        if st.query_params.get("section", None if default else next(iter(self.labels))) != section:
            st.query_params["section"] = section
