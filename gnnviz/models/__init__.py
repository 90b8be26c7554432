"""One file for each model's layer, the network that stacks them, and in ``ops`` the operators that they use."""
