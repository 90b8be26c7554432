"""A network as a row of small boxes. ``assets/app.css`` gives them their look."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from gnnviz.recipes.models.network import Diagram


def diagram_html(diagram: Diagram) -> str:
    def boxes(names: Sequence[str]) -> str:
        return "".join(f"<span>{escape(name)}</span>" for name in names)

    skip = " with a skip connection" * diagram.skip
    block = f"{', '.join(diagram.block)}{skip}, {diagram.repeats} times"
    said = escape("; then ".join(filter(None, [", ".join(diagram.before), block, ", ".join(diagram.after)])))
    inner = f'<div class="gv-block{" gv-skip" * diagram.skip}">{boxes(diagram.block)}</div><b>× {diagram.repeats}</b>'
    row = boxes(diagram.before) + inner + boxes(diagram.after)
    return f'<div class="gv-network" role="img" aria-label="{said}" title="{said}">{row}</div>'
