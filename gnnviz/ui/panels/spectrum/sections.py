"""The sections of the lab."""

from gnnviz.ui.panels.sections import Sections

SECTIONS = {
    "spectrum": "Spectrum",
    "fourier": "Fourier transform",
    "filters": "Filters",
    "propagation": "Propagation",
    "learned": "Learned filters",
}

_LAB = Sections("spectrum-section", SECTIONS)
current, picker = _LAB.current, _LAB.picker
