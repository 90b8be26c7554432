"""One node: how it is computed, why it is predicted as it is, and what would change that."""

from gnnviz.ui.panels import inspect_view, run_controls, run_needed

run = run_controls.current_run()
if run and (run.status.active or run.snapshot_epochs):
    inspect_view.inspect_view(run)
else:
    run_needed.offer("Train a model to follow one node's computation through it, and to ask why and what if.")
