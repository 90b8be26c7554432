"""A worked example for each question, which opens already set up."""

from gnnviz.ui import welcome

welcome.gallery()
