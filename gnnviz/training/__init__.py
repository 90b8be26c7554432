"""The one training loop, the choice of device, and trained networks put back to work."""
