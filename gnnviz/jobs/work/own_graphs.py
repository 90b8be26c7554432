"""Work on a graph that is being uploaded or drawn."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

from gnnviz import spectral
from gnnviz.files import Arrays, json_array
from gnnviz.graphs import uploads
from gnnviz.graphs.readers import Roles
from gnnviz.jobs.work import Progress
from gnnviz.runs import Store


def examine(progress: Progress, upload: dict[str, Any], roles: dict[str, Any], picks: list[list[Any]]) -> Arrays:
    progress(0.3, "Reading the files")
    staged = replace(uploads.Upload(**upload), names=tuple(upload["names"]))
    preview = uploads.examine(staged, Roles(**roles), tuple((name, wanted) for name, wanted in picks))
    return {"preview": json_array(asdict(preview))}


def lowest_eigenvalues(progress: Progress, dataset: str, count: int) -> Arrays:
    found = spectral.spectrum(Store().dataset(dataset).graph, lowest=count, progress=progress)
    return {"eigenvalues": found.eigenvalues}
