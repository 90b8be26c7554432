"""A measured figure with its bounds, and the table that a benchmark prints of them."""

from __future__ import annotations

from collections.abc import Iterable

Figure = tuple[str, float, float | None, float | None]  # what, its value, and the least and the most allowed


def report(figures: Iterable[Figure]) -> int:
    """Print each as it comes. The exit status is 1 if any misses its bound."""
    missed = False
    for what, value, least, most in figures:
        misses = (least is not None and value < least) or (most is not None and value > most)
        bound = f"at least {least:g}" if least is not None else f"at most {most:.4g}" if most is not None else ""
        print(f"{what:<56}{value:>9.4g}  {bound}{'  MISSED' * bool(misses)}", flush=True)
        missed |= bool(misses)
    return int(missed)
