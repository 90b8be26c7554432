"""Presentation mode: any deck, one slide at a time, in the whole window."""
