"""The choice of device and threads, with the GPU that each case needs made up."""

import os
import subprocess
import sys

import pytest
import torch
from click.testing import CliRunner

import gnnviz
from gnnviz import hardware
from gnnviz.cli import gnnviz as command
from gnnviz.exceptions import TrainingError
from gnnviz.hardware import Gpu
from gnnviz.memory import GB, huge_pages
from gnnviz.recipes import make_recipe, sizes
from gnnviz.recipes.footprint import gpu_bytes, memory_refusal
from gnnviz.training import device, doctor, probe
from gnnviz.training.learner import Learner
from tests.samples import sample

CARD = "NVIDIA GeForce GTX 1060"


@pytest.fixture
def machine(monkeypatch):
    """An NVIDIA card, and a torch that was built for a CUDA version or not, and that sees the card or not."""

    def make(*, built_for, available):
        monkeypatch.setattr(probe, "nvidia_card", lambda: CARD)
        monkeypatch.setattr(torch.version, "cuda", built_for)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
        probe.probe.cache_clear()

    yield make
    probe.probe.cache_clear()


@pytest.fixture
def card(monkeypatch):
    def make(memory):
        for module in (probe, device):
            monkeypatch.setattr(module, "probe", lambda: Gpu(CARD, memory))

    return make


@pytest.mark.parametrize(("built_for", "reason"), [(None, "built for the CPU alone"), ("13.0", "driver .* CUDA 13.0")])
def test_a_card_that_torch_does_not_see_is_named(machine, built_for, reason):
    machine(built_for=built_for, available=False)
    status = gnnviz.train("karate", epochs=2).status
    assert status.device == "cpu" and CARD in status.device_note
    with pytest.raises(TrainingError, match=reason):
        device.choose_device("cuda")


def test_auto_passes_over_a_card_that_torch_has_no_kernels_for(machine, monkeypatch):
    def fail(_):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nFor debugging…")

    machine(built_for="13.0", available=True)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: None)
    monkeypatch.setattr(probe, "check", fail)
    chosen, note = device.place("auto", sample(), make_recipe(sample()))
    assert chosen.type == "cpu" and "no kernel image is available for execution on the device. Install" in note


def test_an_apple_gpu_is_used_only_when_asked_for(monkeypatch, card):
    card(0)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [device.choose_device(name).type for name in ("auto", "mps")] == ["cpu", "mps"]


def test_a_large_graph_trains_whole_only_on_a_card_that_holds_it(card, monkeypatch):
    monkeypatch.setattr(sizes, "LARGE", 50)
    card(8 * GB)
    batches = [make_recipe(sample(), "gat", device=name).model.batch_size for name in ("auto", "cuda", "cpu", "mps")]
    assert batches == [0, 0, 500, 500]
    card(GB)
    assert make_recipe(sample(), "gat", device="auto").model.batch_size == 500


def test_what_the_card_cannot_hold_goes_to_the_cpu_or_is_refused(card, monkeypatch):
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", "16")
    dataset = gnnviz.load("ring:nodes=30000")
    recipe = make_recipe(dataset, width=4096)
    card(2 * GB)
    assert gpu_bytes(dataset, recipe) > 2 * GB and memory_refusal(dataset, recipe, "auto") is None
    chosen, note = device.place("auto", dataset, recipe)
    assert chosen.type == "cpu" and f"more than the {CARD} has" in note
    assert "the GPU has only 2.0 GB. It would fit with the device 'cpu'" in memory_refusal(dataset, recipe, "cuda")


def test_the_app_asks_another_process_about_the_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(hardware, "nvidia_card", lambda: CARD)
    assert hardware._ask_torch() == Gpu()
    monkeypatch.setattr(hardware.files, "module_command", lambda _: [sys.executable, "-c", "import os; os._exit(3)"])
    assert f"crashed or hung when it tried the {CARD}" in hardware._ask_torch().problem


@pytest.mark.parametrize(("width", "threads"), [(16, 1), (512, 2)])
def test_only_heavy_work_gets_more_than_one_thread(width, threads):
    dataset, before = gnnviz.load("ring:nodes=5000"), torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        with device.computing(torch.device("cpu"), dataset.graph, make_recipe(dataset, width=width)):
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)


def test_the_command_loads_torch_with_threads_that_sleep_while_they_wait(home):
    """OpenMP prints its settings when it is loaded."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    train = [sys.executable, "-m", "gnnviz", "train", "karate", "--epochs", "1"]
    shown = subprocess.run(train, env=env | {"OMP_DISPLAY_ENV": "verbose"}, capture_output=True, text=True, check=True)
    spins = [line.split("=")[1].strip(" '") for line in shown.stderr.splitlines() if "GOMP_SPINCOUNT" in line]
    assert set(spins) == {"0"} if sys.platform == "linux" else "PASSIVE" in shown.stderr


@pytest.mark.skipif(not huge_pages(), reason="this system has no huge pages")
def test_a_large_graph_asks_for_huge_pages_before_the_first_tensor(home):
    """torch then starts each big tensor on a page."""
    program = (
        "import gnnviz, torch; from gnnviz.recipes import sizes; sizes.LARGE = 10; gnnviz.train('karate', epochs=1);"
        "print({torch.empty(10**7 + n).data_ptr() % 4096 for n in range(3)})"
    )
    env = {name: value for name, value in os.environ.items() if name not in huge_pages()}
    assert subprocess.check_output([sys.executable, "-Wignore", "-c", program], env=env, text=True) == "{0}\n"


def test_the_doctor_times_each_model_and_names_one_that_fails(monkeypatch):
    monkeypatch.setattr(doctor, "GRAPH", "karate")
    well = CliRunner().invoke(command, ["doctor"])
    assert well.exit_code == 0 and torch.__version__ in well.output and "Every model works" in well.output
    assert 0 < float(next(line for line in well.output.splitlines() if line.startswith("gat")).split()[1]) < 1000

    epoch = Learner.epoch
    monkeypatch.setattr(Learner, "epoch", lambda it, n: 1 / 0 if it.task.recipe.model.name == "gin" else epoch(it, n))
    ill = CliRunner().invoke(command, ["doctor"])
    assert ill.exit_code == 1 and "gin on cpu: ZeroDivisionError" in ill.output and ill.output.count(" on cpu:") == 1
