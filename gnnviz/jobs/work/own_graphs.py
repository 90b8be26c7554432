"""Work on a graph that is being uploaded or drawn."""

from __future__ import annotations

import numpy as np

from gnnviz import spectral
from gnnviz.graphs import uploads
from gnnviz.graphs.readers import Roles
from gnnviz.jobs.codecs import ARRAY, as_json
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Store


@job(as_json(uploads.Preview))
def examine(progress: JobProgress, upload: uploads.Upload, roles: Roles, picks: uploads.Picks) -> uploads.Preview:
    progress(0.3, "Reading the files")
    return uploads.examine(upload, roles, picks)


@job(ARRAY)
def lowest_eigenvalues(progress: JobProgress, dataset: str, count: int) -> np.ndarray:
    return spectral.spectrum(Store().dataset(dataset).graph, lowest=count, progress=progress).eigenvalues
