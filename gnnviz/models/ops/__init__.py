"""Sparse products, softmaxes over edges and sampled blocks: the operators that every layer is written in."""
