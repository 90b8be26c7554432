"""What a command shows while it works, on a terminal and in a log, and in the code pages of Windows."""

import io
import json
import re
import signal
import sys
import time

import pytest

import gnnviz
from gnnviz import cli
from gnnviz.__main__ import main
from gnnviz.cli import options, progress
from gnnviz.runs import Store
from gnnviz.training.learner import Learner
from tests.waiting import wait_for


@pytest.fixture
def command(monkeypatch):
    """Gives the exit code or message, and the text of both streams."""

    def run(*arguments, encoding="utf-8", terminal=False):
        class Stream(io.TextIOWrapper):
            def isatty(self):
                return terminal

        streams = [Stream(io.BytesIO(), encoding, write_through=True) for _ in range(2)]
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            for name, value in zip(("argv", "stdout", "stderr"), (["gnnviz", *arguments], *streams), strict=True):
                patch.setattr(sys, name, value)
            main()
        return ended.value.code, *(stream.buffer.getvalue().decode(encoding) for stream in streams)

    return run


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_help_and_names_come_through_any_code_page(command, encoding, home):
    for name in cli.gnnviz.commands:
        code, out, _ = command(name, "--help", encoding=encoding)
        assert code == 0 and out.startswith(f"Usage: gnnviz {name}")
    gnnviz.train("karate", epochs=1).rename("Zoé 图 ش")
    assert {"cp1252": r"Zoé \u56fe \u0634", "gbk": r"Zoé 图 \u0634"}[encoding] in command("runs", encoding=encoding)[1]


@pytest.mark.parametrize("terminal", [False, True])
def test_a_slow_file_is_not_read_in_silence(command, terminal, monkeypatch):
    def slowly(*arguments, **flags):
        wait_for(sys.stderr.buffer.getvalue)
        return gnnviz.load("karate")

    monkeypatch.setattr(options, "load_any", slowly)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0.01)
    _, out, err = command("info", "calls.csv", "--json", terminal=terminal)
    assert json.loads(out)["nodes"] == 34 and re.match(r"\r?Reading calls\.csv \[00:0\d\]", err)
    assert ("\r" in err) == terminal


def test_a_log_gets_ever_fewer_lines_and_no_bar(command, monkeypatch):
    epoch = Learner.epoch
    monkeypatch.setattr(Learner, "epoch", lambda *arguments: (time.sleep(0.01), epoch(*arguments))[1])
    monkeypatch.setattr(progress, "LOG_SECONDS", (0.1, 300))
    _, *lines, rest = command("train", "karate", "--epochs", "60", "--device", "cpu")[2].split("\n")
    epochs = [line for line in lines if re.match(r"GCN, seed 0: epoch \d+/60 \[", line)]  # slow baselines add theirs
    assert 2 < len(epochs) < 12 and rest == "" and not re.search(r"[\r|]", "".join(lines))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --epochs many", "'epochs' can't be 'many'"),
        ("train --dropout 7", "'dropout' can't be '7'"),
        ("train --heads 2", "'heads' is not a setting of the model gcn"),
        ("train --task node --folds 3", "'folds' is not a setting of the model gcn or gin, or of the task node"),
        ("train --device cuda", "no CUDA device"),
        ("compare --models gcn,gta", "no model called 'gta'"),
        ("compare --models gcn --heads 2", "'heads' is not a setting of the model gcn or mlp"),
        ("sweep --setting dept", "'dept' is not a setting"),
        ("sweep --values 1,two", "'depth' can't be 'two'"),
        ("sweep --search --setting width,heads", "'heads' is not a setting"),
    ],
)
def test_a_bad_flag_is_reported_before_the_graph_is_read(command, arguments, message, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert message in command(*arguments.split(), "not-even-there.csv")[0]


def test_a_command_that_is_told_to_end_keeps_its_run(command, home, monkeypatch):
    epoch = Learner.epoch
    monkeypatch.setattr(
        Learner, "epoch", lambda self, n: epoch(self, n) if n < 4 else signal.raise_signal(signal.SIGTERM)
    )
    before = signal.signal(signal.SIGTERM, signal.SIG_IGN)
    try:
        assert command("train", "karate", "--device", "cpu")[0] == 1
    finally:
        signal.signal(signal.SIGTERM, before)
    (run,) = Store().runs()
    assert (run.status.state, run.status.epochs) == ("stopped", 3) and run.test is not None
