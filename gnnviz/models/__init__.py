"""One file for each model's layer, the network that stacks them, and the sparse operators that make them fast."""
