"""Scores: which one suits a target, how it is written, and how sure it is. Arrays in, numbers out, without torch."""
