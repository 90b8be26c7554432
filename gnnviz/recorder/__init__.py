"""``gnnviz.Recorder``, which makes a run of a user's own model and training loop."""
