"""``gnnviz doctor``"""

from __future__ import annotations

import platform
import sys
from importlib import metadata

import click

from gnnviz.recipes import MODELS

_PACKAGES = ("gnnviz", "torch_geometric", "triton", "numpy", "scipy", "streamlit")


@click.command()
def doctor() -> None:
    """Report the PyTorch build and the devices, and try each model on each, as text for a bug report.

    Exits with 1 if a model fails, or computes something else than on the CPU.
    """
    import gnnviz
    from gnnviz.training import doctor as checks
    from gnnviz.training.device import choose_device, describe
    from gnnviz.training.probe import probe

    devices, dataset = checks.devices(), gnnviz.load(checks.GRAPH)
    _say("system", f"{platform.platform(terse=True)}, {platform.machine()}, Python {platform.python_version()}")
    _say("packages", ", ".join(f"{name} {found.version}" for name in _PACKAGES for found in _installed(name)))
    _say("torch", checks.build())
    for device in devices:
        _say(device.type, describe(device) + (f"; kernels: {checks.kernels()}" if device.type == "cuda" else ""))
    _say("auto", f"{choose_device('auto').type}. {probe().problem}".rstrip())
    click.echo(f"\nMilliseconds for an epoch on {checks.GRAPH}. On a GPU, each model is first checked against the CPU.")
    _say("", "".join(f"{device.type:>9}" for device in devices))
    findings, failed = [], False
    for model in MODELS:
        trials = {device.type: checks.try_model(dataset, model, device) for device in devices}
        _say(model, "".join(f"{'FAILED' if t.fault else f'{t.milliseconds:.2f}':>9}" for t in trials.values()))
        findings += [f"{model} on {name}: {t.fault or t.note}" for name, t in trials.items() if t.fault or t.note]
        failed |= any(trial.fault for trial in trials.values())
    click.echo("\n" + ("\n".join(findings) or "Every model works on every device."))
    sys.exit(int(failed))


def _installed(name: str) -> list[metadata.Distribution]:
    return list(metadata.distributions(name=name))[:1]


def _say(label: str, text: str) -> None:
    click.echo(f"{label:<10}{text}")
