"""How much each node listens to each neighbour."""

from gnnviz.ui.panels import attention_view, run_controls, run_needed

run = run_controls.current_run()
if run and attention_view.has_weights(run):
    attention_view.attention_view(run)
elif run and run.recipe.own:
    run_needed.offer("Your model has no GATConv, GATv2Conv or TransformerConv, so no attention was recorded.", "gat")
else:
    run_needed.offer("Train a GAT to see it learn whom to listen to. The graph 'informants' shows it best.", "gat")
