"""Runs and studies set against each other."""
