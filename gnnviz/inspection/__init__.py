"""Trained networks put back to work: checkpoints, predictions, computation graphs, explanations and a script's data."""

import gnnviz.training  # noqa: F401  (it sets the variables that torch reads on import)
