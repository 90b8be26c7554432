"""Train graph neural networks and see inside them."""
