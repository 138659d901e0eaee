"""What `haid run` says while a notebook runs."""

import os
import re
import subprocess
import sys
import threading
import time

import pytest
import torch
from filelock import FileLock

from haidlib import progress
from haidlib.cli import main
from haidlib.study.training import train
from haidlib.study.trials import history, run_trials

NOTEBOOK = """
# %%
import time
import torch
from haidlib.home import home
from haidlib.study.stores import drawn
from haidlib.study.training import train
from haidlib.study.trials import grid, run_trials

def slowly(seed):
    def pause(row):
        time.sleep(0.8)
        assert row["epoch"] < 2 or not (home() / "stop").exists()

    data = torch.rand(8, 3), torch.arange(8) % 2
    return {"loss": train(torch.nn.Linear(3, 2), data, None, torch.optim.Adam, epochs=6, on_epoch=pause)}

drawn("demo-photos", [2])
run_trials(slowly, grid(seed=[0]));
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    for name, text in {"notebooks/toy.py": NOTEBOOK, "profiles/demo.yml": ""}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_a_log_says_what_is_drawn_resumed_and_finished(project, haid_home, capsys):
    haid_home.mkdir()
    (haid_home / "stop").touch()
    assert main(["run"]) == 1 and "0 images drawn earlier, 200 to draw" in capsys.readouterr().out
    (haid_home / "stop").unlink()
    assert main(["run"]) == 0
    said = capsys.readouterr().out
    assert "one resumes after epoch 2 of 6" in said and "\r" not in said and len(said.splitlines()) < 7
    assert main(["run"]) == 0 and "1 finished earlier, 0 to run" in capsys.readouterr().out
    assert "finished epochs" not in (project / "book/toy.ipynb").read_text()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")
def test_a_terminal_shows_the_epochs_and_the_time_left(project):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))
    subprocess.run([sys.executable, "-m", "haidlib", "run"], stdout=theirs, check=True)
    os.set_blocking(ours, False)
    assert re.search(r"\rtoy: trials: .* 00:0\d left.*finished epochs: \d of 6", os.read(ours, 100_000).decode())


def test_waiting_for_another_process_is_said(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(progress.PROGRESS, str(tmp_path / "messages"))
    taken = threading.Event()

    def hold():
        with FileLock(tmp_path / "lock"):
            taken.set()
            time.sleep(1)

    threading.Thread(target=hold).start()
    taken.wait()
    with progress.showing(tmp_path / "messages", "toy"), progress.waiting_for(FileLock(tmp_path / "lock"), "a store"):
        pass
    assert capsys.readouterr().out == "toy: waiting for a store, which another process is making\n"


def test_each_epoch_is_kept_and_handed_to_the_users_function():
    def experiment():
        seen, scores, data = [], iter([5, 7, 6]), (torch.rand(8, 3), torch.arange(8) % 2)
        options = {"epochs": 3, "validate": lambda: next(scores), "on_epoch": seen.append}
        return {"last": train(torch.nn.Linear(3, 2), data, None, torch.optim.Adam, **options), "seen": seen}

    row = run_trials(experiment, [{}]).iloc[0]
    kept = history(row["trial"])
    assert kept.drop(columns="training").to_dict("records") == row["seen"] and kept["loss"].iloc[-1] == row["last"]
    assert kept[["epoch", "validation"]].to_numpy().tolist() == [[1, 5], [2, 7], [3, 6]]
