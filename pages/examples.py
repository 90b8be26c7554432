"""A worked example for each question, which opens already set up."""

from gnnviz.ui.panels import welcome

welcome.gallery()
