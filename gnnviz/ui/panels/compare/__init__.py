"""The panels of the Compare page."""

from gnnviz.ui.panels.sections import Sections

SECTIONS = Sections(
    "compare-section",
    {
        "runs": "Runs",
        "pair": "Side by side",
        "comparison": "Models",
        "best": "Best",
        "sweep": "Sweep",
        "search": "Search",
    },
)
