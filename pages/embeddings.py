"""What each layer makes of the nodes."""

from gnnviz.ui.panels import embedding_view, run_controls, run_needed

run = run_controls.current_run()
if run and (run.status.active or run.snapshot_epochs):
    embedding_view.embedding_view(run)
else:
    run_needed.offer("Train a model to see where each of its layers places the nodes.")
