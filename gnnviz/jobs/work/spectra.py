"""Work for the spectral lab, beyond a graph's own spectrum."""

from __future__ import annotations

import numpy as np

from gnnviz import spectral
from gnnviz.analysis import responses
from gnnviz.errors import StoreError
from gnnviz.files import Arrays
from gnnviz.jobs.work import Progress, obtain
from gnnviz.runs import Store


def propagation(progress: Progress, dataset: str, kind: spectral.PropagationKind, self_loops: bool) -> Arrays:
    adjacency = spectral.undirected(Store().dataset(dataset).graph)[0]
    return spectral.propagation_spectrum(adjacency, kind, self_loops=self_loops, progress=progress).to_arrays()


def label_energy(progress: Progress, dataset: str, kind: spectral.LaplacianKind, lambda_max: float) -> Arrays:
    graph = Store().dataset(dataset).graph
    assert graph.target is not None
    basis = spectral.scaled_laplacian(spectral.undirected(graph)[0], kind, lambda_max=lambda_max)
    return {"shares": spectral.band_energy(basis, spectral.label_signal(graph.target), progress=progress).shares}


def operator(progress: Progress, run: str) -> Arrays:
    snapshot = Store().open(run).snapshot(0)
    if snapshot is None:
        raise StoreError(f"The run {run} has no snapshots.")
    if snapshot.rows is not None:
        progress(0, "Rebuilding the model's operator")
        from gnnviz.inspection.checkpoint import untrimmed

        snapshot = untrimmed(Store().open(run), snapshot)
    return responses.operator_factors(snapshot, progress).to_arrays()


def response(progress: Progress, run: str, epoch: int, layer: int) -> Arrays:
    """The fields of a ``spectral.Response`` that are there."""
    snapshot = Store().open(run).snapshot(epoch)
    assert snapshot is not None
    found = responses.Probe.from_arrays(obtain("spectra.probe", progress, run=run)).measure(snapshot, layer)
    return {name: np.asarray(value) for name, value in vars(found).items() if value is not None}


def probe(progress: Progress, run: str) -> Arrays:
    """The run's task is set up again, as only it knows which edges were visible and how the features were scaled."""
    progress(0.1, "Rebuilding the model's input")
    from gnnviz.inspection.checkpoint import task_of  # here, since the other jobs need not wait for torch

    shown = task_of(Store().open(run)).shown
    return responses.Probe.arrays(shown.structure.adjacency, shown.features)
