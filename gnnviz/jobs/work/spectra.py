"""Work for the spectral lab, beyond a graph's own spectrum."""

from __future__ import annotations

import numpy as np

from gnnviz import spectral
from gnnviz.analysis import frequency_response
from gnnviz.exceptions import StoreError
from gnnviz.files import Arrays
from gnnviz.jobs.codecs import ARRAY, ARRAYS, Codec, by_field
from gnnviz.jobs.request import JobProgress, job
from gnnviz.runs import Store

_FACTORS = Codec(spectral.Factors.to_arrays, spectral.Factors.from_arrays)


@job(_FACTORS)
def propagation(
    progress: JobProgress, dataset: str, kind: spectral.PropagationKind, self_loops: bool
) -> spectral.Factors:
    adjacency = spectral.undirected(Store().dataset(dataset).graph)[0]
    return spectral.propagation_spectrum(adjacency, kind, self_loops=self_loops, progress=progress)


@job(ARRAY)
def label_energy(progress: JobProgress, dataset: str, kind: spectral.LaplacianKind, lambda_max: float) -> np.ndarray:
    graph = Store().dataset(dataset).graph
    assert graph.target is not None
    basis = spectral.scaled_laplacian(spectral.undirected(graph)[0], kind, lambda_max=lambda_max)
    return spectral.band_energy(basis, spectral.label_signal(graph.target), progress=progress).shares


@job(_FACTORS)
def operator(progress: JobProgress, run: str) -> spectral.Factors:
    snapshot = Store().open(run).snapshot(0)
    if snapshot is None:
        raise StoreError(f"The run {run} has no snapshots.")
    if snapshot.rows is not None:
        progress(0, "Rebuilding the model's operator")
        from gnnviz.inspection.checkpoint import untrimmed

        snapshot = untrimmed(Store().open(run), snapshot)
    return frequency_response.operator_factors(snapshot, progress)


@job(by_field(spectral.Response))
def response(progress: JobProgress, run: str, epoch: int, layer: int) -> spectral.Response:
    snapshot = Store().open(run).snapshot(epoch)
    assert snapshot is not None
    return frequency_response.Probe.from_arrays(probe(run).compute(progress)).measure(snapshot, layer)


@job(ARRAYS)
def probe(progress: JobProgress, run: str) -> Arrays:
    """The run's task is set up again, as only it knows which edges were visible and how the features were scaled."""
    progress(0.1, "Rebuilding the model's input")
    from gnnviz.inspection.checkpoint import task_of  # here, since the other jobs need not wait for torch

    shown = task_of(Store().open(run)).shown
    return frequency_response.Probe.arrays(shown.structure.adjacency, shown.features)
