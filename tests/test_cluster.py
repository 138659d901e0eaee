"""Builds and trials on a real Dask scheduler and its worker processes, on loopback."""

import importlib
import os
import signal
import threading
import time
from pathlib import Path

import pytest
import torch
from distributed import Client, LocalCluster

from haidlib.cli import main
from haidlib.cluster import WorkerDevice, connected, trial_resources
from haidlib.datasets import Store, build
from haidlib.study.trials import grid, predictions, run_trials

CELL = """
import os, time, torch
from pathlib import Path
from haidlib.study.training import Tensors
from haidlib.study.training import device
from haidlib.study.training import train
def trial(seed, fuse):
    start, steps = time.time(), []
    data = Tensors(torch.rand(32, 6).to(device()), (torch.arange(32) % 2).to(device()))
    def transform(batch):
        time.sleep(0.02)
        steps.append(1)
        if len(steps) == 6 and seed == 1 and Path(fuse).exists():
            Path(fuse).unlink()
            os.kill(os.getpid(), 9)
        return batch
    model = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(6, 2))
    loss = train(model, data, transform, torch.optim.Adam, epochs=3, batch_size=8)
    weights = model[1].weight.detach().cpu().numpy()
    return {"loss": loss, "weights": weights, "steps": len(steps), "pid": os.getpid(), "span": [start, time.time()]}
"""


@pytest.fixture(scope="module")
def client():
    """Two workers. Each has threads to spare, and declares one GPU."""
    options = {"host": "127.0.0.1", "resources": {"GPU": 1}, "silence_logs": 50}
    options |= {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.slow
def test_a_build_equals_the_local_one_although_a_worker_is_killed(client, make_images, tmp_path):
    images = make_images([f"{label}/{n}.png" for label in "ab" for n in range(40)])
    local = build(images, tmp_path / "local", 4000, split="9:1")
    killed = []

    def kill_a_busy_worker():
        processes, deadline = client.run(os.getpid), time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            busy = [worker for worker, tasks in client.processing().items() if tasks]
            if busy and any(client.run(lambda dask_worker: dask_worker.state.executed_count).values()):
                os.kill(processes[busy[0]], signal.SIGKILL)
                killed.append(busy[0])

    (killer := threading.Thread(target=kill_a_busy_worker)).start()
    options = ["--levels=4000", "--split=9:1", "--scheduler", client.scheduler.address]
    assert main(["build", str(images), str(tmp_path / "far"), *options]) == 0
    killer.join()
    assert killed and Store(tmp_path / "far").table.equals(local.table)


@pytest.mark.slow
def test_trials_equal_the_local_ones_and_resume_when_a_worker_is_killed(client, tmp_path, monkeypatch):
    exec(CELL, scope := {"__name__": "__main__"})
    monkeypatch.setenv("HAID_CORES", "2")  # as many threads as a worker has
    local = run_trials(scope["trial"], grid(seed=range(6)), workers=1, fuse=str(tmp_path / "absent"))
    (tmp_path / "fuse").touch()
    client.wait_for_workers(2)
    monkeypatch.setenv("HAID_SCHEDULER", client.scheduler.address)
    far = run_trials(scope["trial"], grid(seed=range(6)), fuse=str(tmp_path / "fuse"))
    assert far["loss"].equals(local["loss"]) and far["steps"].tolist() == [12, 8, 12, 12, 12, 12]
    assert (predictions(far["trial"][1])["weights"] == predictions(local["trial"][1])["weights"]).all()
    assert os.getpid() not in set(far["pid"])
    for _, rows in far.groupby("pid"):  # one at a time on each
        moments = [moment for span in sorted(rows["span"]) for moment in span]
        assert moments == sorted(moments)


@pytest.mark.slow
def test_a_folder_that_workers_cannot_see_is_refused(client, tmp_path):
    with pytest.raises(ValueError, match="shared storage"), connected(client.scheduler.address, tmp_path / "absent"):
        pass


@pytest.mark.slow
def test_haid_run_sends_a_notebooks_trials_to_the_cluster(client, tmp_path, monkeypatch, capsys):
    cell = "import os\nfrom haidlib.study.trials import *\nrows = run_trials(lambda: {'pid': os.getpid()}, [{}])\n"
    for name, text in {"notebooks/toy.py": f"{cell}rows.pid.to_csv('pid')", "profiles/demo.yml": ""}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    client.wait_for_workers(2)
    assert main(["run", "--scheduler", client.scheduler.address]) == 0
    assert int(Path("pid").read_text().split(",")[-1]) in client.run(os.getpid).values()
    assert "worker devices: " in capsys.readouterr().out
    if not torch.cuda.is_available():
        (tmp_path / "profiles/gpu.yml").touch()
        monkeypatch.setattr("haidlib.study.hardware.why_no_gpu", lambda: None)  # a GPU here does not count
        assert main(["run", "--profile", "gpu", "--scheduler", client.scheduler.address]) == 1
        assert "a worker of the cluster has none" in capsys.readouterr().err


def test_each_trial_gets_a_gpu_of_its_own():
    def resources(*workers):
        return trial_resources([WorkerDevice("a device", gpu, declared) for gpu, declared in workers])

    assert resources((None, False), (None, False)) is None
    assert resources(("first", True), ("second", True)) == {"GPU": 1}
    for workers in [("first", False)], [("first", True), ("first", True)]:
        with pytest.raises(ValueError, match="CUDA_VISIBLE_DEVICES"):
            resources(*workers)


@pytest.mark.slow
def test_a_trial_gets_the_threads_of_its_worker(client, monkeypatch):
    monkeypatch.setenv("HAID_SCHEDULER", client.scheduler.address)
    assert run_trials(lambda: {"threads": torch.get_num_threads()}, [{}])["threads"].tolist() == [2]


@pytest.mark.slow
def test_workers_that_hold_older_code_are_refused(client, tmp_path, monkeypatch):
    monkeypatch.setenv("HAID_SCHEDULER", client.scheduler.address)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "far_model.py").write_text("def trial():\n    return {'width': 1}\n")
    client.wait_for_workers(2)
    client.run(exec, f"import sys; sys.path.append({str(tmp_path)!r}); import far_model", {})
    module = importlib.import_module("far_model")
    assert run_trials(module.trial, [{}])["width"].tolist() == [1]
    (tmp_path / "far_model.py").write_text("def trial():\n    return {'width': 22}\n")
    with pytest.raises(ValueError, match="another version of far_model"):
        run_trials(importlib.reload(module).trial, [{}])
